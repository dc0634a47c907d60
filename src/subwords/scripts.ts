/** Unicode scripts in wide use. JavaScript can test for a script by name but cannot name a character's script. */
const NAMED_SCRIPTS = `Common Inherited Latin Greek Cyrillic Armenian Georgian Hebrew Arabic Syriac Thaana Nko Adlam
  Tifinagh Ethiopic Devanagari Bengali Gurmukhi Gujarati Oriya Tamil Telugu Kannada Malayalam Sinhala Ol_Chiki
  Meetei_Mayek Thai Lao Khmer Myanmar Tibetan Mongolian Hangul Bopomofo Yi Cherokee Canadian_Aboriginal`
  .split(/\s+/)
  .map((name) => ({ name, pattern: new RegExp(`\\p{Script=${name}}`, "u") }));

/** Japanese mixes these within a word. U+30FC, which lengthens a vowel, belongs to no script of its own. */
const HAN_OR_KANA = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\u30fc]/u;

/** The script of combining marks and joiners, which go with the character before them. */
export const INHERITED = "Inherited";

/** The script of a character. Digits, punctuation and symbols are "Common". */
export function scriptOf(character: string): string {
  if (HAN_OR_KANA.test(character)) return "Han";
  return NAMED_SCRIPTS.find(({ pattern }) => pattern.test(character))?.name ?? "Other";
}
