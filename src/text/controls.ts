/** Turns control characters and line separators into spaces. One in a translation would shift every later line. */
export function withoutControls(sentence: string): string {
  return sentence.replace(/[\p{Cc}\u2028\u2029]/gu, " ").trim();
}

/**
 * A source sentence as the model reads it, in training and in translating. A no-break space, as pasted from a web page,
 * would hide the start of a word.
 */
export const asModelInput = (text: string): string =>
  withoutControls(text.normalize("NFC").replace(/\u00a0(?=\p{L})/gu, " "));
