import { localeOf } from "../languages/language.ts";
import { paperTokensOf } from "./paper-tokenizer.ts";
import { charactersOf, stripEnd, stripStart, wordsOf } from "./whitespace.ts";

/** The ways in which BLEU can split a line into words: sacreBLEU's under its names, and the paper's for each target. */
export const TOKENIZERS = ["13a", "intl", "zh", "char", "none", "paper-de", "paper-fr"] as const;
export type Tokenizer = (typeof TOKENIZERS)[number];

export const isPaperStyle = (tokenizer: Tokenizer | undefined): boolean => tokenizer?.startsWith("paper-") ?? false;

/** ASCII punctuation other than ' - . and the comma. */
const ALWAYS_APART = /[!"#$%&()*+/:;<=>?@[\\\]^_`{|}~]/g;

/**
 * What `zh` treats as a Chinese character. sacreBLEU means to include U+20000-2A6D6, but Python reads four digits of
 * those escapes. In effect the range is U+2001-2A6D (quotes, dashes, symbols), and nothing past U+FFFF is split.
 */
const CHINESE =
  /[\u2001-\u2a6d\u2e80-\u2fdf\u2ff0-\u303f\u3100-\u312f\u31a0-\u31ef\u3200-\u4db5\u4e00-\u9fbb\uf900-\ufa2d\ufa30-\ufa6a\ufa70-\ufad9\ufe10-\ufe1f\ufe30-\ufe4f\uff00-\uffef]/g;

/** Each match consumes its neighbour, which decides how a run such as "1...2" splits. Lookarounds would differ. */
function spaceAsciiPunctuation(text: string): string {
  return text
    .replace(ALWAYS_APART, " $& ")
    .replace(/(\D)([.,])/g, "$1 $2 ")
    .replace(/([.,])(\D)/g, " $1 $2")
    .replace(/(\d)-/g, "$1 - ");
}

function spaceUnicodePunctuation(text: string): string {
  return text
    .replace(/(\P{N})(\p{P})/gu, "$1 $2 ")
    .replace(/(\p{P})(\P{N})/gu, " $1 $2")
    .replace(/\p{S}/gu, " $& ");
}

/** mteval-v13a read SGML. The order matters: "&amp;lt;" becomes "<", but "&amp;quot;" becomes "&quot;". */
function undoSgml(text: string): string {
  return text
    .replaceAll("<skipped>", "")
    .replaceAll("-\n", "")
    .replaceAll("&quot;", '"')
    .replaceAll("&amp;", "&")
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">");
}

// Only 13a pads the line, so only 13a splits the full stop from a closing "2024.".
const SPLITTERS: Record<Tokenizer, (line: string) => string[]> = {
  "13a": (line) => wordsOf(spaceAsciiPunctuation(` ${undoSgml(line)} `)),
  intl: (line) => wordsOf(spaceUnicodePunctuation(line)),
  zh: (line) => wordsOf(spaceAsciiPunctuation(stripStart(line).replace(CHINESE, " $& "))),
  char: charactersOf,
  none: wordsOf,
  "paper-de": (line) => paperTokensOf(line, "de"),
  "paper-fr": (line) => paperTokensOf(line, "fr"),
};

/** The words of a line, as BLEU counts them. */
export function tokensOf(line: string, tokenizer: Tokenizer): string[] {
  return SPLITTERS[tokenizer](stripEnd(line));
}

// ISO 15924 codes.
const HAN_SCRIPTS = new Set(["Hans", "Hant", "Hani"]);
const OTHER_UNSPACED_SCRIPTS = new Set(["Jpan", "Hira", "Kana", "Hrkt", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"]);

/** The tokenizer that suits a target language, given as a code such as "de", "zh-TW", "jpn" or "tha_Thai". */
export function tokenizerFor(language: string | undefined): Tokenizer {
  const locale = localeOf(language);
  if (locale?.script === undefined) return "13a";
  if (HAN_SCRIPTS.has(locale.script)) return locale.language === "ja" ? "char" : "zh";
  return OTHER_UNSPACED_SCRIPTS.has(locale.script) ? "char" : "13a";
}
