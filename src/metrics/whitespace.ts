// Scores follow Python's idea of whitespace. Unlike JavaScript's \s, it has U+001C-001F and U+0085, and not U+FEFF.
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python counts these four separators as whitespace.
const SPACE = /[\p{White_Space}\x1c-\x1f]/u;

/** Python's `text.split()`. */
export function wordsOf(text: string): string[] {
  return text.split(SPACE).filter((word) => word !== "");
}

/** The code points that are not whitespace. */
export function charactersOf(text: string): string[] {
  return [...text].filter((character) => !SPACE.test(character));
}

/** Python's `text.lstrip()`. */
export function stripStart(text: string): string {
  let start = 0;
  while (start < text.length && SPACE.test(text[start])) start++;
  return text.slice(start);
}

/** Python's `text.rstrip()`. A loop, because a pattern ending in `+$` is quadratic in a run of inner spaces. */
export function stripEnd(text: string): string {
  let end = text.length;
  while (end > 0 && SPACE.test(text[end - 1])) end--;
  return text.slice(0, end);
}
