/** Classes of characters, as parts of regular expressions and as tests. */

/** The scripts that put no space between words, for use inside [...]. */
export const UNSPACED =
  "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\u30fc\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}\\p{sc=Tibetan}";

/** The punctuation of Chinese and Japanese, which brings its own space, for use inside [...]. */
export const WIDE_PUNCTUATION = "\\u3001-\\u3004\\u3008-\\u301f\\uff01\\uff08\\uff09\\uff0c\\uff1a\\uff1b\\uff1f";

/** A letter or digit that runs together with its neighbours into one word. */
export const JOINING = `(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])`;

const joining = new RegExp(JOINING, "u");
const unspaced = new RegExp(`[${UNSPACED}${WIDE_PUNCTUATION}]`, "u");

export const joins = (character = ""): boolean => joining.test(character);
export const needsNoSpaces = (text = ""): boolean => unspaced.test(text);
export const hasLetter = (text: string): boolean => /\p{L}/u.test(text);
export const isSpace = (character = ""): boolean => /\s/.test(character);

/** Whether text[start .. end] is more than a part of a word. */
export function standsAlone(text: string, start: number, end: number): boolean {
  return !(joins(text[start - 1]) && joins(text[start])) && !(joins(text[end - 1]) && joins(text[end]));
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A line ends at LF, at CRLF or at CR alone. */
export const endsLine = (text: string, at: number): boolean =>
  text[at] === "\n" || (text[at] === "\r" && text[at + 1] !== "\n");

export function lineBreaksIn(text: string): number {
  let count = 0;
  for (let at = 0; at < text.length; at++) if (endsLine(text, at)) count++;
  return count;
}
