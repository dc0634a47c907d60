import { hasLetter, isSpace } from "../letters.ts";
import { isSymbol, isTag, isWord, type MarkedText, type Span, spanOf, writtenIn } from "../marked.ts";
import { fullStopsOf } from "./abbreviations.ts";

/** Tabs and other control characters part cells and lines, and no sentence runs across one. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what parts the lines
const LINE = /[^\x00-\x1f\x7f-\x9f\u2028\u2029]+/g;
const LIST_NUMBER = /^(?:\d\.|\(?(?:[a-z]|[ivx]{2,4}|\d{1,3})\)|[-*] \[[ x]\])$/;
const LONGEST_LIST_NUMBER = 6;
const MAY_HOLD_TWO = /[\p{Sentence_Terminal}…\ufffc][^\p{L}]{0,200}[\p{L}\ufffc]/u;

/** In Node 20 each step of the segmenter takes time in proportion to its whole text, so it is shown a window at a time. */
const WINDOW = 1000;
const CONTEXT = 60;

// What the segmenter reads in place of each mark. Only a small number can be an ordinal.
const UNSEEN = "\u2060";
const PAUSE = "\u203c";
const NAME = "Ẋ";
const NUMBER = "0";
const SMALL_NUMBER = "1";

let segmenter: Intl.Segmenter | undefined;

/** The spans that hold something to translate, in order. What lies between them is copied. */
export function sentencesOf(marked: MarkedText, language: string | undefined): Span[] {
  const sentences: Span[] = [];
  for (const match of marked.text.matchAll(LINE)) {
    const line = spanOf(match);
    let start = pastListNumber(marked, line);
    const cuts = MAY_HOLD_TWO.test(match[0]) ? sentenceStarts(marked, { start, end: line.end }, language) : [];
    for (const end of [...cuts, line.end]) {
      const sentence = trimmed(marked, { start, end });
      if (sentence) sentences.push(sentence);
      start = end;
    }
  }
  return sentences;
}

/**
 * It is judged as it was written, since its digits, and brackets that the model does not know, are marks by now. Its
 * tags do not count: "(<i>a</i>)".
 */
function pastListNumber(marked: MarkedText, line: Span): number {
  let number = "";
  for (let at = line.start; at < line.end && number.length <= LONGEST_LIST_NUMBER; at++) {
    const isBlank = marked.text[at] === " ";
    if (isBlank && LIST_NUMBER.test(number)) return at + 1;
    if (!isTag(marked.marks.get(at)) && !(isBlank && number === ""))
      number += writtenIn(marked, { start: at, end: at + 1 });
  }
  return line.start;
}

function sentenceStarts({ text, marks }: MarkedText, { start, end }: Span, language: string | undefined): number[] {
  const line = text.slice(start, end).replace(/[\ufffc…]/g, (character, at) => {
    const mark = marks.get(start + at);
    if (character === "…") return ".";
    if (mark?.kind === "number") return /^\d\d?(\.\d\d?)?$/.test(mark.written) ? SMALL_NUMBER : NUMBER;
    if (isWord(mark)) return NAME;
    return mark?.kind === "pause" ? PAUSE : UNSEEN;
  });
  const endsSentence = fullStopsOf(language);
  const isProse = /[.!?。！？]\P{L}*$/u.test(line.slice(-CONTEXT));
  const seen = (from: number, to: number): string => line.slice(Math.max(0, from), to).replaceAll(UNSEEN, "");
  const startsSmall = (at: number): boolean => /^[^\p{L}\d]*\p{Ll}/u.test(seen(at, at + CONTEXT));

  const starts: number[] = [];
  let last = 0;
  for (const at of candidates(line)) {
    const before = seen(Math.max(last, at - CONTEXT), at).trimEnd();
    // An initial keeps its stop, which tells it from a word: "J. A. Weber".
    const after = /^[^\p{L}\d]*(\p{L}\.|\p{L}+|\d)/u.exec(seen(at, at + CONTEXT))?.[1] ?? "";
    const word = /([\p{L}\p{M}\d][\p{L}\p{M}\d.-]*)(?<!\.)\.$/u.exec(before)?.[1];
    let ends: boolean;
    if (/(?<![.!?。！？\u203c][ "”»)]*)\u203c$/.test(before)) {
      // A pause parts the lines of an address or a chat, but may well stand inside a sentence of prose. There it counts
      // for as little as the stop after an initial.
      ends = !startsSmall(at) && (!isProse || endsSentence("X", after));
    } else if (startsSmall(at) && (!startsSmall(last) || /(\.\.|["'”’»)])$/.test(before))) {
      ends = false; // a small letter starts a sentence only where the one before started so too
    } else ends = word === undefined || word === NAME || word === NUMBER || endsSentence(word, after);
    if (!ends) continue;
    let cut = start + at;
    // The segmenter leaves opening tags with the sentence before.
    while (marks.get(cut - 1)?.kind === "open") cut--;
    starts.push(cut);
    last = at;
  }
  return starts;
}

/** Every place where Unicode's rules start a sentence, or would if its first letter were a capital. */
function* candidates(line: string): Generator<number> {
  segmenter ??= new Intl.Segmenter("en", { granularity: "sentence" });
  const probe = line
    .replace(/(\.[\s\u2060]*\s[\u2060"“„«(¿¡]*)[a-z\d\u00df-\u052f]/g, "$1X")
    .replace(/(?<=[.!?] )[-–—](?= ?\p{Lu})/gu, "X"); // the dash of another speaker
  for (let from = 0; from < line.length; from += WINDOW) {
    const offset = Math.max(0, from - CONTEXT);
    for (const { index } of segmenter.segment(probe.slice(offset, from + WINDOW + CONTEXT))) {
      if (offset + index > from && offset + index <= from + WINDOW) yield offset + index;
    }
  }
}

const ORNAMENT = /[\s*#>|=~_•·–—-]/;
const QUOTES = /["“”„«»]/g;

/** A span without the spaces, bullets, symbols and unpaired quotation marks round it. Undefined if it has no letter. */
export function trimmed(marked: MarkedText, span: Span): Span | undefined {
  const { text, marks } = marked;
  let { start, end } = span;
  if (!hasLetter(text.slice(start, end))) return undefined;
  const isOutside = (at: number): boolean =>
    (isTag(marks.get(at)) && !marks.get(at)?.accessKey) ||
    isSymbol(marks.get(at)) ||
    (ORNAMENT.test(text[at]) && !/^-\d/.test(text.slice(at, at + 2)));
  function trim(): void {
    while (isOutside(start)) start++;
    while (isOutside(end - 1)) end--;
  }

  // It goes on from another string, as ", and " does, and a model would drop the sign.
  if (/^[,;:] /.test(text.slice(start, start + 2))) start++;
  trim();
  const inner = text.slice(start, end);
  const quotes = inner.match(QUOTES) ?? [];
  if (/^\([^()]*\)?$/.test(inner) || (quotes.length === 1 && inner.startsWith(quotes[0]))) start++;
  if (/^\(?[^()]*\)$/.test(inner) || (quotes.length === 1 && inner.endsWith(quotes[0]))) end--;
  trim();
  return withOwnTags(marked, { start, end }, span);
}

/** Takes back the tags at the edges whose partners are inside, so that their elements can move with their words. */
function withOwnTags({ text, marks }: MarkedText, inner: Span, outer: Span): Span {
  if (marks.size === 0) return inner;
  const elements = new Set<number | undefined>();
  for (let at = inner.start; at < inner.end; at++) elements.add(marks.get(at)?.element);
  elements.delete(undefined);
  let { start, end } = inner;
  for (let at = start - 1; at >= outer.start && (isTag(marks.get(at)) || isSpace(text[at])); at--) {
    if (elements.has(marks.get(at)?.element)) start = at;
  }
  for (let at = end; at < outer.end && (isTag(marks.get(at)) || isSpace(text[at])); at++) {
    if (elements.has(marks.get(at)?.element)) end = at + 1;
  }
  return { start, end };
}
