/** What each speaker says in a cue, without the markers round it, which stay where they are. */
import type { Span } from "../../text/marked.ts";
import type { Cue } from "./cues.ts";

export interface Turn extends Span {
  readonly cue: Cue;
  /** Its place in the cue, from 1. */
  readonly number: number;
  /** Between its lines: a line end, perhaps with tags that close and open again. */
  readonly wraps: readonly Span[];
  /** `sound` is a description in brackets, and `dash` may mean a new speaker. */
  readonly opening?: "speaker" | "dash" | "sound";
}

const { raw } = String;
export const TAG = raw`</?(?:[ibusc]|font|span|ruby|rt|v|lang)(?:[. \t\u00a0][^<>\r\n]{0,200})?>|<\d[\d:.]{8,14}>|\{(?:\\|[a-zA-Z]:)[^{}\r\n]{0,200}\}`;
/** British subtitles mark a song with "#". */
const NOTE = raw`[♪♫]|(?<![\w&])#(?!\w)`;
export const SINGS = new RegExp(NOTE);
/** In captions that are all capitals, three words before a colon are more likely said than a name. */
const NAME = raw`(?:\p{Lu}[\p{Lu}\d .'-]{1,30}:(?=\s{1,9}[^\r\n]{0,200}\p{Ll})|\p{Lu}[\p{Lu}\d.'-]{1,30}(?: [\p{Lu}\d.'-]{1,30})?:(?=\s))`;
const LEAD = new RegExp(
  raw`(?:${TAG}|${NOTE}|[ \t\u00a0\u200e\u200f]|&(?:nbsp|lrm|rlm);|(?<dash>[-‐–—]{1,2}(?!\d))|(?<speaker>(?:>|&gt;){2,3}|${NAME}))`,
  "uy",
);
const CAPITAL_TAG = new RegExp(TAG, "iy");
const TAIL = new RegExp(raw`(?:${TAG}|${NOTE}|[ \t]){1,40}$`, "i");
const NEXT_SPEAKER = /(?<=[.!?…]) (?=[-‐–—] ?[\p{Lu}¿¡])/gu;
const SOUND = /^(?:\[[^[\]]{1,100}\]|\([^()]{1,100}\))/;
export const ENDS_SENTENCE = /[\p{Sentence_Terminal}…]["'”’»)\]」』]{0,3}$/u;

const nameOf = (tag: string): string => /^<\/?([a-z]+)/i.exec(tag)?.[1].toLowerCase() ?? "";

/** The tags in a text that open and close an element. */
export function elementsIn(text: string): [open: Span, close: Span][] {
  const elements: [Span, Span][] = [];
  const open: (Span & { name: string })[] = [];
  for (const { index, 0: tag } of text.matchAll(new RegExp(TAG, "gi"))) {
    const span = { start: index, end: index + tag.length, name: nameOf(tag) };
    if (!tag.startsWith("</")) {
      if (span.name !== "") open.push(span);
    } else if (open.at(-1)?.name === span.name) elements.push([open.pop() as Span, span]);
  }
  return elements;
}

type Line = Span & Pick<Turn, "opening">;

/** Two speakers may share a line: "- Ready? - Yes." */
function bySpeaker(text: string, { start, end }: Span): Span[] {
  const line = text.slice(start, end);
  if (!/^(?:<[^<>]*>)*[-‐–—]/.test(line)) return [{ start, end }];
  const cuts = [start, ...Array.from(line.matchAll(NEXT_SPEAKER), ({ index }) => start + index), end];
  return cuts.slice(1).map((cut, i) => ({ start: cuts[i], end: cut }));
}

function linesIn(text: string, { start: from, end: to }: Span): Line[] {
  let opening: Turn["opening"];
  let start = from;
  for (;;) {
    [LEAD.lastIndex, CAPITAL_TAG.lastIndex] = [start, start];
    const marker = LEAD.exec(text) ?? CAPITAL_TAG.exec(text);
    if (!marker || start >= to) break;
    if (marker.groups?.speaker || /^<v[.\s]/.test(marker[0])) opening = "speaker";
    else if (marker.groups?.dash) opening ??= "dash";
    start += marker[0].length;
  }
  const end = Math.max(start, to - (TAIL.exec(text.slice(Math.max(start, to - 500), to))?.[0].length ?? 0));
  const words = text.slice(start, end);
  const sound = SOUND.exec(words)?.[0];
  // Brackets before a small letter are part of a sentence.
  if (!sound || /^\s*[\p{Ll},.;]/u.test(words.slice(sound.length))) return [{ start, end, opening }];
  const after = start + sound.length + Number(words[sound.length] === ":");
  const rest = text.slice(after, end);
  const speech = { start: end - rest.trimStart().length, end, opening: "speaker" as const };
  return [{ start: start + 1, end: start + sound.length - 1, opening: "sound" }, speech];
}

/** An element that holds only some of the words must move with them, so its tag at an edge is taken back. */
function withOwnTags(text: string, turn: Turn, elements: readonly [Span, Span][]): Turn {
  let { start, end } = turn;
  const isInWords = (tag: Span): boolean =>
    tag.start >= turn.start &&
    tag.end <= turn.end &&
    !turn.wraps.some((wrap) => tag.start >= wrap.start && tag.end <= wrap.end);
  const onlyTags = (from: number, to: number): boolean =>
    text.slice(from, to).replace(new RegExp(TAG, "gi"), "").trim() === "";
  for (const [open, close] of elements) {
    if (isInWords(close) && open.end <= turn.start && onlyTags(open.end, turn.start))
      start = Math.min(start, open.start);
    if (isInWords(open) && close.start >= turn.end && onlyTags(turn.end, close.start)) end = Math.max(end, close.end);
  }
  return { ...turn, start, end };
}

/** The space between two lines. Only tags that close and open again alike belong to it, and others to the words. */
function wrapBetween(
  text: string,
  start: number,
  end: number,
  elements: readonly [Span, Span][],
  turnStart: number,
): Span {
  const between = text.slice(start, end);
  const reopens = elements.some(([open, close]) => open.end <= turnStart && close.start >= start && close.end <= end);
  if (reopens && /^\s*(<\/\w+>\s*)+[\r\n]\s*(<[^/][^<>]*>\s*)+$/.test(between)) return { start, end };
  const { index, 0: space } = /[ \t]*[\r\n]\s*/.exec(between) as RegExpExecArray;
  return { start: start + index, end: start + index + space.length };
}

export function turnsOf(text: string, cue: Cue): Turn[] {
  if (cue.lines.length === 0) return [];
  const offset = cue.lines[0].start;
  const elements = elementsIn(text.slice(offset, cue.lines[cue.lines.length - 1].end)).map(
    (tags) => tags.map(({ start, end }) => ({ start: start + offset, end: end + offset })) as [Span, Span],
  );
  const turns: Turn[] = [];
  let pending: Turn["opening"];
  for (const line of cue.lines.flatMap((each) => bySpeaker(text, each)).flatMap((each) => linesIn(text, each))) {
    const opening = line.opening ?? pending;
    pending = line.start === line.end ? opening : undefined;
    if (line.start === line.end) continue;
    const last = turns.at(-1);
    const goesOn = last && last.opening !== "sound" && !opening && !SINGS.test(text.slice(last.end, line.start));
    if (goesOn) {
      const wraps = [...last.wraps, wrapBetween(text, last.end, line.start, elements, last.start)];
      turns[turns.length - 1] = { ...last, end: line.end, wraps };
    } else turns.push({ start: line.start, end: line.end, cue, number: turns.length + 1, wraps: [], opening });
  }
  return turns.map((turn) => withOwnTags(text, turn, elements));
}
