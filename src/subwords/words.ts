/** "▁" stands for the space before a word, so that a piece can show that it starts one. */
export const WORD_MARK = "\u2581";

const SPACE = 0x20;
const MARK = WORD_MARK.charCodeAt(0);

/**
 * Visits each word as text[start .. end], by SentencePiece's rules: only U+0020 is a space, a run of them counts as
 * one, and those at either end count as none. A literal "▁" is a space too, but one that never joins a run, so a word
 * beside it can be empty.
 */
export function forEachWord(text: string, visit: (start: number, end: number) => void): void {
  let length = text.length;
  while (length > 0 && endsWord(text.charCodeAt(length - 1))) length--;

  let start = 0;
  while (start < length) {
    const followsMark = start > 0 && text.charCodeAt(start - 1) === MARK;
    if (!followsMark) while (text.charCodeAt(start) === SPACE) start++;
    let end = start;
    while (end < length && !endsWord(text.charCodeAt(end))) end++;
    visit(start, end);
    start = end + 1;
  }
}

function endsWord(unit: number): boolean {
  return unit === SPACE || unit === MARK;
}

/** A word as its pieces spell it. Half a surrogate pair has no UTF-8 form, and becomes U+FFFD as in `TextEncoder`. */
export function marked(word: string): string {
  return WORD_MARK + word.replace(/\p{Surrogate}/gu, "\ufffd");
}
