/** SRT and WebVTT. A sentence is translated whole, and shared among the cues that it ran through. */
import { decodeHTML } from "entities/decode";
import { escapeText } from "entities/escape";
import { type Code, type RichText, tidy, writeRich } from "../../text/rich.ts";
import { hasWords } from "../codes.ts";
import { type Edit, TextFile } from "../edits.ts";
import type { Format, Replacement, Span } from "../format.ts";
import { saysTheSame } from "../reading.ts";
import { cuesOf, LONGEST_CUE } from "./cues.ts";
import { cueChange, ownLines, shared, widthOf, wrapped } from "./share.ts";
import { joinedAlong, speechesOf } from "./speeches.ts";
import { elementsIn, TAG, type Turn, turnsOf } from "./turns.ts";

/** The usual limit for a line. A file whose own lines are longer sets its own. */
const USUAL_WIDTH = 42;
const TAGS = new RegExp(TAG, "gi");

interface Speech {
  /** The number of its first cue, and of its turn there. */
  readonly key: string;
  readonly turns: readonly Turn[];
  readonly texts: readonly RichText[];
  readonly text: RichText;
}

/** `firstElement` is the number to give the first pair of tags. */
function textOf(source: string, { start, end, wraps }: Turn, isVtt: boolean, firstElement: number): RichText {
  const written = source.slice(start, end);
  const codes = new Map<number, Code>();
  const isTimed = /<\d/.test(written);
  // SRT that was made from WebVTT or HTML still has their references.
  for (const { index, 0: found } of written.matchAll(isVtt ? /&#?\w{1,32};|[&<>\t]/g : /&#?\w{1,32};|[<{\t]/g)) {
    codes.set(index, { kind: "spelling", written: found, reads: found === "\t" ? " " : decodeHTML(found) });
  }
  for (const { index, 0: tag } of written.matchAll(TAGS)) codes.set(index, { kind: "unseen", written: tag });
  // Tags round each timed word stay in their order, with the times.
  for (const [i, tags] of (isTimed ? [] : elementsIn(written)).entries()) {
    for (const [side, tag] of tags.entries()) {
      codes.set(tag.start, {
        kind: side ? "close" : "open",
        written: written.slice(tag.start, tag.end),
        element: firstElement + i,
      });
    }
  }
  for (const wrap of wraps) {
    codes.set(wrap.start - start, { kind: "spelling", written: source.slice(wrap.start, wrap.end), reads: " " });
  }
  const parts: (string | Code)[] = [];
  let taken = 0;
  for (const [at, code] of [...codes].sort((a, b) => a[0] - b[0])) {
    if (at < taken) continue;
    parts.push(written.slice(taken, at), code);
    taken = at + code.written.length;
  }
  return tidy([...parts, written.slice(taken)]);
}

function turnsIn(file: TextFile, isVtt: boolean): Turn[] {
  return cuesOf(file, isVtt).flatMap((cue) => turnsOf(file.text, cue));
}

function speechesIn(file: TextFile, isVtt: boolean, joined = speechesOf(file.text, turnsIn(file, isVtt))): Speech[] {
  const speeches = joined.map((turns): Speech => {
    const texts = turns.map((turn, i) => textOf(file.text, turn, isVtt, 1 + i * LONGEST_CUE));
    const text = texts.flatMap((each, i) => (i === 0 ? each : [cueChange(i), ...each]));
    const [{ cue, number }] = turns;
    return { key: number === 1 ? `cue ${cue.number}` : `cue ${cue.number}.${number}`, turns, texts, text };
  });
  return speeches.filter(({ text }) => hasWords(text));
}

const spansOf = (file: TextFile, speeches: readonly Speech[]): Span[] =>
  speeches.map(({ key, text, turns }) => ({
    ...{ key, text, line: file.placeOf(turns[0].start).line },
    lastLine: file.placeOf(turns[turns.length - 1].end).line,
  }));

function widthIn(file: TextFile, speeches: readonly Speech[]): number {
  const lines = speeches.flatMap(({ turns }) => turns.flatMap(({ cue }) => cue.lines));
  const widths = lines.map(({ start, end }) => widthOf(file.text.slice(start, end).replace(TAGS, "")));
  return widths.reduce((most, width) => Math.max(most, width), USUAL_WIDTH);
}

const escapeVtt = (words: string): string => escapeText(words).replaceAll("{\\", "&#123;\\");

/** SRT has no escapes, so what would be a tag or a cue's times is written with signs that look alike. */
const escapeSrt = (words: string): string =>
  words
    .replace(/[-–—]+ ?>/g, "→")
    .replace(/<(?![\s=])/g, "‹")
    .replace(/\{(?=\\|\w:|$)/g, "｛");

function editsOf(
  file: TextFile,
  speech: Speech,
  { text, isReviewed }: Replacement,
  width: number,
  isVtt: boolean,
): Edit[] {
  if (!text || saysTheSame(text, speech.text) || !text.some((part) => typeof part === "string" && part.trim() !== ""))
    return [];
  const oneLine = tidy(text).map((part) => (typeof part === "string" ? part.replace(/[ \t]*[\r\n\t]\s*/g, " ") : part));
  return shared(oneLine, speech.texts).map((share, i) => {
    const { start, end, wraps, cue } = speech.turns[i];
    // Line ends that hold tags are all kept.
    const tagged = wraps.map((wrap) => file.text.slice(wrap.start, wrap.end)).filter((wrap) => wrap.includes("<"));
    const endsOnlyLine =
      cue.lines.length === 1 && !hasWords([file.text.slice(end, cue.lines[0].end).replace(TAGS, "")]);
    const most = wraps.length + 1 + Number(endsOnlyLine && speech.turns[i].opening !== "sound");
    const lines = isReviewed ? ownLines(share) : wrapped(share, width, tagged.length + 1, most);
    const written = lines.map((line) => writeRich(line, isVtt ? escapeVtt : escapeSrt));
    return { start, end, text: written.reduce((all, line, n) => all + (tagged[n - 1] ?? file.lineEnd) + line) };
  });
}

const formatOf = (isVtt: boolean): Format => ({
  layout: "running",

  spans(bytes) {
    const file = new TextFile(bytes);
    return spansOf(file, speechesIn(file, isVtt));
  },

  spansAlong(translation, source) {
    const [file, original] = [new TextFile(translation), new TextFile(source)];
    const joined = joinedAlong(file.text, turnsIn(file, isVtt), speechesOf(original.text, turnsIn(original, isVtt)));
    return spansOf(file, speechesIn(file, isVtt, joined));
  },

  splice(bytes, replacements) {
    const file = new TextFile(bytes);
    const speeches = speechesIn(file, isVtt);
    const width = widthIn(file, speeches);
    const byKey = new Map(replacements.map((replacement) => [replacement.key, replacement]));
    return file.edited(
      speeches.flatMap((speech) => editsOf(file, speech, byKey.get(speech.key) ?? { key: "" }, width, isVtt)),
    );
  },
});

export const srt = formatOf(false);
export const vtt = formatOf(true);
