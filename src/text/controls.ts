/** Turns control characters and line separators into spaces. One in a translation would shift every later line. */
export function withoutControls(sentence: string): string {
  return sentence.replace(/[\p{Cc}\u2028\u2029]/gu, " ").trim();
}
