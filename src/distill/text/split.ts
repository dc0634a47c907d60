/** From a paragraph to its sentences, without the markup and the debris that dumps of real text are full of. */
import { decodeHTMLStrict } from "entities";
import { baseLanguage } from "../../languages/language.ts";
import { withMarks, writtenIn } from "../../text/marked.ts";
import { findPatterns } from "../../text/protect/patterns.ts";
import { sentencesOf } from "../../text/split/sentences.ts";
import { LIST_ITEM } from "./paragraphs.ts";

/** About the 128 tokens beyond which a sentence is translated in parts. */
export const MOST_CHARACTERS = 450;
const LEAST_SHARE_OF_LETTERS = 0.5;

/** Rows of a wiki's tables and templates, its categories and pictures, tags with no text, fences, and JSON. */
const ONLY_MARKUP = /^(?:\{\||[|!]|\}\}|\[\[\p{L}+:|#REDIRECT|__[A-Z]+__$|<[^<>]*>$|```|\{?\s*"[\w.-]+": ?["{[\d])/u;

/** Each is tried only if the paragraph has its sign. */
// biome-ignore format: a table
const TIDYING: readonly (readonly [sign: string, markup: RegExp, replacement: string])[] = [
  ["<ref", /<ref\b[^<>]{0,200}(?:\/>|>[^<]{0,2000}<\/ref>)/g, ""],
  ["<", /<\/?(?:br|p|div|li|td|h\d|title|text|poem|blockquote)\b[^<>]{0,200}>/gi, "\n"],
  ["<", /<\/?(?:nowiki|onlyinclude|noinclude)>/g, ""],
  ["[[", /\[\[(?:[^[\]|]{0,200}\|)?([^[\]|]{1,200})\]\]/g, "$1"],
  ["''", /'{2,5}/g, ""],
  ['""', /"{2,}/g, '"'],
  ["](", /!?\[([^[\]]{0,200})\]\([^\s()]{1,500}\)/g, "$1"],
  ["[", /(?<=[\p{L}\p{P}])\[(?:\d{1,3}|citation needed|edit)\]/gu, ""],
  ["::::", /^Section::::/, ""],
  // Where a template gave a pronunciation: "Albedo () is", "Ampère (; 1775–1836) was".
  [" (", / \([ ,;]{0,20}\)/g, ""],
  [" (", /(?<= \()[ ,;]{1,20}/g, ""],
  ["\u00ad", /\u00ad/g, ""],
  ["\u00a0", /\u00a0(?=\p{L})/gu, " "],
  ["\x1b", /\p{Cc}\[[\d;]{0,20}m/gu, ""],
];

/** What is left of templates, formulas and bad bytes. */
const REMAINS = /\{\{[^{}]*\||\]\]|\[\[|\b(?:formula|codice)_\d|\ufffd|<\/?(?:ref|math|doc)\b|=["']/;
/** Where a template was taken out of prose: "It is , or about long ." Or: "It is cold. falls often." */
const HOLE = /[\p{L},] [,.](?: |$)|\p{L} \)|\p{L} {2}\p{Ll}|\p{Ll}{4}\. \p{Ll}/u;

const count = (text: string, pattern: RegExp): number => text.length - text.replace(pattern, "").length;

function isDebris(sentence: string, hasHoles: boolean): boolean {
  const others = count(sentence, /[^\p{L}\p{M} ]+/gu);
  const letters = sentence.length - others - count(sentence, / /g);
  return (
    letters < Math.max(2, LEAST_SHARE_OF_LETTERS * (letters + others)) ||
    REMAINS.test(sentence) ||
    (hasHoles && HOLE.test(sentence)) ||
    count(sentence, /[(（]/g) !== count(sentence, /[)）]/g)
  );
}

/** Tokenized text has a space before every stop, and that is no sign of a hole. */
const isTokenized = (paragraph: string): boolean => / [.?!]$/.test(paragraph) && !/\p{L}[,.] /u.test(paragraph);

export class Splitter {
  readonly dropped = { debris: 0, tooLong: 0 };
  private readonly language: string;

  constructor(language: string) {
    this.language = baseLanguage(language);
  }

  /** They hold no control character, so no tab. */
  sentencesIn(paragraph: string): string[] {
    let text = paragraph.trim();
    if (text === "") return [];
    if (ONLY_MARKUP.test(text)) {
      this.dropped.debris++;
      return [];
    }
    if (text.includes("&")) text = decodeHTMLStrict(text);
    for (const [sign, markup, replacement] of TIDYING)
      if (text.includes(sign)) text = text.replace(markup, replacement);
    text = text.replace(LIST_ITEM, "").replaceAll("\ufffc", " ").normalize("NFC");
    const hasHoles = !isTokenized(text);
    // Tags and stress marks must not be taken for bullets, which are trimmed off.
    const marked = withMarks({ text, marks: new Map() }, /[<*~]/.test(text) ? findPatterns(text) : []);
    return sentencesOf(marked, this.language).flatMap((span) => {
      const sentence = writtenIn(marked, span);
      const fault = sentence.length > MOST_CHARACTERS ? "tooLong" : isDebris(sentence, hasHoles) ? "debris" : undefined;
      if (!fault) return sentence.replace(/\s{2,}/g, " ");
      this.dropped[fault]++;
      return [];
    });
  }
}
