/** Characters that are shown on each side of a change. */
const CONTEXT = 60;

const isInWord = (text: string, at: number): boolean =>
  /^[\p{L}\p{M}\p{N}]$/u.test(text.charAt(at)) && !/[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}]/u.test(text[at]);
const isSecondHalf = (text: string, at: number): boolean => /[\udc00-\udfff]/.test(text.charAt(at));
const cutsWord = (text: string, at: number): boolean =>
  isSecondHalf(text, at) || (isInWord(text, at - 1) && isInWord(text, at));

/** The whole words in which `text` differs from `other`, between a little of their line on each side. */
export function differenceOf(text: string, other: string): [before: string, changed: string, after: string] {
  let [start, end, otherEnd] = [0, text.length, other.length];
  while (start < end && text[start] === other[start]) start++;
  while (cutsWord(text, start) || cutsWord(other, start)) start--;
  while (Math.min(end, otherEnd) > start && text[end - 1] === other[otherEnd - 1])
    [end, otherEnd] = [end - 1, otherEnd - 1];
  while (cutsWord(text, end) || cutsWord(other, otherEnd)) [end, otherEnd] = [end + 1, otherEnd + 1];

  const lineStart = text.slice(0, start).lastIndexOf("\n") + 1;
  const lineEnd = `${text}\n`.indexOf("\n", end);
  let [from, to] = [Math.max(lineStart, start - CONTEXT), Math.min(lineEnd, end + CONTEXT)];
  while (cutsWord(text, from)) from--;
  while (cutsWord(text, to)) to++;
  return [
    (from > lineStart ? "…" : "") + text.slice(from, start),
    text.slice(start, end),
    text.slice(end, to) + (to < lineEnd ? "…" : ""),
  ];
}
