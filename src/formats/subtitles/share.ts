/** Shares the translation of a speech among its cues, and breaks each share into lines. */
import { needsNoSpaces } from "../../text/letters.ts";
import { type Code, type RichText, tidy } from "../../text/rich.ts";
import { bestCuts, type Ideal, PUNCTUATED, wordStarts } from "./cuts.ts";

/** The nth change of cue in a speech. Like a line's end, it comes back only if it stands between two sentences. */
export const cueChange = (nth: number): Code => ({ kind: "spelling", written: "\n\n", reads: " ", element: -nth });

const nthChange = (part: string | Code): number | undefined =>
  typeof part !== "string" && part.kind === "spelling" && part.element ? -part.element : undefined;
export const isWrap = (part: string | Code): part is Code & { kind: "spelling" } =>
  typeof part !== "string" && part.kind === "spelling" && /[\r\n]/.test(part.written);

const seenOf = (part: string | Code): string => (typeof part === "string" ? part : (part.reads ?? ""));
const seen = (text: RichText): string => text.map(seenOf).join("");
const isSpace = (part: string | Code): boolean => isWrap(part) || (typeof part === "string" && part.trim() === "");

function trimmed(given: RichText): RichText {
  const text = tidy(given);
  const inner = text.slice(
    text.findIndex((part) => !isSpace(part)),
    text.findLastIndex((part) => !isSpace(part)) + 1,
  );
  return inner.map((part, i) => {
    if (typeof part !== "string") return part;
    const words = i === 0 ? part.trimStart() : part;
    return i === inner.length - 1 ? words.trimEnd() : words;
  });
}

/** The parts between offsets of what is seen. A tag that opens at a cut goes with what follows. */
function cutAt(text: RichText, cuts: readonly number[]): RichText[] {
  const pieces: (string | Code)[][] = [[]];
  let at = 0;
  for (const part of text.flatMap((each): RichText => (typeof each === "string" ? each.split("") : [each]))) {
    if (at >= cuts[pieces.length - 1] && (typeof part === "string" || part.kind !== "close")) pieces.push([]);
    pieces[pieces.length - 1].push(part);
    at += seenOf(part).length;
  }
  return pieces.map(trimmed);
}

const sentenceStarts = (text: string): number[] =>
  Array.from(text.matchAll(/[.!?]["'”’»“]? +(?=\P{Ll})|[。！？](?=.)/gu), ({ index, 0: end }) => index + end.length);

/** In proportion to the sources, and within each sentence where the two have as many. */
function idealsFor(sources: readonly string[], translation: string): Ideal[] {
  const source = sources.join(" ");
  const [own, theirs] = [sentenceStarts(source), sentenceStarts(translation)];
  const from = [0, ...(own.length === theirs.length ? own : []), source.length + 1];
  const to = [0, ...(own.length === theirs.length ? theirs : []), translation.length + 1];
  let offset = 0;
  return sources.slice(0, -1).map((words) => {
    offset += words.length + 1;
    const i = from.findLastIndex((start) => start <= offset);
    const at = to[i] + ((offset - from[i]) / (from[i + 1] - from[i])) * (to[i + 1] - to[i]);
    return { at, isAtPunctuation: PUNCTUATED.test(words) };
  });
}

function divided(text: RichText, sources: readonly string[]): RichText[] {
  const words = seen(text);
  const starts = wordStarts(words);
  if (starts.length >= sources.length - 1) return cutAt(text, bestCuts(words, starts, idealsFor(sources, words)));
  // With fewer words than cues, a word stays on the screen for several.
  const pieces = cutAt(text, starts);
  const pieceOf = (cue: number): number => Math.floor((cue * pieces.length) / sources.length);
  return sources.map((_, cue) =>
    pieceOf(cue) === pieceOf(cue - 1) ? [seen(pieces[pieceOf(cue)]).trim()] : pieces[pieceOf(cue)],
  );
}

/** A tag does not reach from one cue into the next, so it is closed and opened again. */
function withClosedTags(shares: readonly RichText[]): RichText[] {
  const codes = shares.flat().filter((part) => typeof part !== "string");
  const closerOf = ({ element }: Code): Code[] =>
    codes.filter((code) => code.kind === "close" && code.element === element);
  let open: Code[] = [];
  return shares.map((share) => {
    const reopened = open;
    for (const part of share) {
      if (typeof part === "string") continue;
      if (part.kind === "open") open = [...open, part];
      if (part.kind === "close") open = open.filter(({ element }) => element !== part.element);
    }
    return [...reopened, ...share, ...open.toReversed().flatMap(closerOf)];
  });
}

/** A share for each source, and none without words. */
export function shared(translation: RichText, sourceTexts: readonly RichText[]): RichText[] {
  const sources = sourceTexts.map(seen);
  const shares: RichText[] = [];
  const changes = translation.flatMap((part) => nthChange(part) ?? []);
  const areSound = changes.every((nth, i) => nth > (changes[i - 1] ?? 0) && nth < sources.length);
  let waiting: (string | Code)[] = [];
  for (const [i, part] of translation.entries()) {
    const nth = nthChange(part);
    if (nth && areSound && seen(waiting).trim() !== "" && seen(translation.slice(i)).trim() !== "") {
      shares.push(...divided(trimmed(waiting), sources.slice(shares.length, nth)));
      waiting = [];
    } else waiting.push(nth ? " " : part);
  }
  return withClosedTags([...shares, ...divided(trimmed(waiting), sources.slice(shares.length))]);
}

/** A Chinese character is as wide as two letters. */
export const widthOf = (text: string): number =>
  text.length + (needsNoSpaces(text) ? (text.match(/[\u3000-\u9fff\uff01-\uff60]/g)?.length ?? 0) : 0);

/** The lines as the text has them. */
export function ownLines(text: RichText): RichText[] {
  const lines: (string | Code)[][] = [[]];
  for (const part of text) isWrap(part) ? lines.push([]) : lines[lines.length - 1].push(part);
  return lines.filter((line) => !line.every(isSpace));
}

/** As few lines as fit the width, within the bounds, and of like length. */
export function wrapped(text: RichText, width: number, least: number, most: number): RichText[] {
  const own = ownLines(text);
  if (own.length >= least && own.length <= most && own.every((line) => widthOf(seen(line)) <= width)) return own;
  const line = tidy(text.map((part) => (isWrap(part) ? " " : part)));
  const words = seen(line);
  const starts = wordStarts(words);
  const count = Math.min(Math.max(least, Math.ceil(widthOf(words) / width)), most, starts.length + 1);
  const ideals = Array.from({ length: count - 1 }, (_, i) => ({ at: ((i + 1) * words.length) / count }));
  const fits = (start: number): boolean =>
    [words.slice(0, start - 1), words.slice(start)].every((half) => widthOf(half) <= width);
  const fitting = count === 2 ? starts.filter(fits) : [];
  return cutAt(line, bestCuts(words, fitting.length > 0 ? fitting : starts, ideals));
}
