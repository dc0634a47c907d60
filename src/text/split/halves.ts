import { isTag, isWord, type MarkedText, type Span } from "../marked.ts";
import { trimmed } from "./sentences.ts";

const CONJUNCTIONS =
  "and but or because which while when that und aber oder et mais ou qui que y pero porque e ma che mas en maar и но";

/** Where a sentence may be cut, best first: at a stop that was passed over, between clauses, between words. */
const BOUNDARIES = [
  /[.!?…;:]["'”“»«)\ufffc]{0,9}\s|[。！？；：]|\s(?=[–—-]\s)/g,
  new RegExp(`,\\ufffc{0,9}\\s(?=(?:${CONJUNCTIONS.replaceAll(" ", "|")}) )`, "g"),
  /,["”“»\ufffc]{0,9}\s|[，、]/g,
  new RegExp(`\\s(?=(?:${CONJUNCTIONS.replaceAll(" ", "|")}) )`, "g"),
  /\s/g,
];

let words: Intl.Segmenter | undefined;

function cutAt(marked: MarkedText, { start, end }: Span, at: number): Span[] {
  return [trimmed(marked, { start, end: at }), trimmed(marked, { start: at, end })].filter(
    (half) => half !== undefined,
  );
}

const nearest = (places: readonly number[], middle: number): number =>
  places.reduce((best, at) => (Math.abs(at - middle) < Math.abs(best - middle) ? at : best));

/**
 * Cuts a span of two or more characters at its best boundary. That lies in the middle three fifths, so that cutting
 * again and again ends after a logarithmic number of rounds. A half with no letter is left out.
 */
export function halves(marked: MarkedText, span: Span): Span[] {
  const text = marked.text.slice(span.start, span.end);
  const middle = text.length >> 1;
  const isCentral = (at: number): boolean => Math.abs(at - middle) <= 0.3 * text.length && at > 0 && at < text.length;
  for (const boundary of BOUNDARIES) {
    const places = Array.from(text.matchAll(boundary), (match) => match.index + match[0].length).filter(isCentral);
    if (places.length > 0) return cutAt(marked, span, span.start + nearest(places, middle));
  }
  // In scripts without spaces the segmenter finds words by its dictionary.
  words ??= new Intl.Segmenter("en", { granularity: "word" });
  const from = Math.max(0, middle - 50);
  const starts = Array.from(words.segment(text.slice(from, middle + 50)), ({ index }) => from + index).slice(1);
  const splitsPair = /[\udc00-\udfff]/.test(text[middle]);
  const places = starts.filter(isCentral);
  return cutAt(marked, span, span.start + (places.length > 0 ? nearest(places, middle) : middle + Number(splitsPair)));
}

/** Cuts a span beside the tag or placeholder nearest its middle. */
export function halvesAtMark(marked: MarkedText, span: Span): Span[] {
  const places: number[] = [];
  for (let at = span.start; at < span.end; at++) {
    const mark = marked.marks.get(at);
    if (isTag(mark) || isWord(mark)) places.push(mark?.kind === "open" ? at : at + 1);
  }
  const inner = places.filter((at) => at > span.start && at < span.end);
  return inner.length > 0 ? cutAt(marked, span, nearest(inner, (span.start + span.end) / 2)) : halves(marked, span);
}
