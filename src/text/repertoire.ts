import type { Subwords } from "../subwords/subwords.ts";
import { asModelInput } from "./controls.ts";
import { capitalised, hasLetter, JOINING } from "./letters.ts";
import { type Find, MARK, spanOf } from "./marked.ts";

/** Typography that a model may know less well than what a keyboard gives. */
const PLAINER: readonly (readonly [fancy: string, plain: string])[] = [
  ["’‘ʼ‚", "'"],
  ["“”„«»", '"'],
  ["…", "..."],
  ["‐‑", "-"],
];
/** A model has seen enough of these first pieces, and answers their typography with that of its target language. */
const COMMON_SHARE = 0.01;
const FANCY = new RegExp(`[${PLAINER.map(([fancy]) => fancy).join("")}]`, "g");

/** A word, or one character. */
const UNIT = new RegExp(`${JOINING}(?:${JOINING}|\\u00ad)*|[^\\s\\p{Cc}]\\p{M}{0,30}`, "gu");
const NOT_LATIN = /[^\P{L}\p{sc=Latin}\p{sc=Common}]/u;

const repertoires = new WeakMap<Subwords, Repertoire>();

/** What a vocabulary tells of the text that its model has seen. */
export class Repertoire {
  private readonly known = new Map<string, boolean>();

  private constructor(private readonly subwords: Subwords) {}

  static of(subwords: Subwords): Repertoire {
    const repertoire = repertoires.get(subwords) ?? new Repertoire(subwords);
    repertoires.set(subwords, repertoire);
    return repertoire;
  }

  /** Whether every character has a piece. A model can read bytes, but cannot copy what it never saw. */
  knows(text: string): boolean {
    for (const character of text) {
      let known = this.known.get(character);
      if (known === undefined) {
        const isGap = (token: number): boolean =>
          token === this.subwords.unknownToken || /^<0x..>$/.test(this.subwords.piece(token));
        known = /[\s\p{Cc}\ufffc]/u.test(character) || !this.subwords.encode(character).some(isGap);
        this.known.set(character, known);
      }
      if (!known) return false;
    }
    return true;
  }

  /** A text in the form that the model knows best. Spaces at its ends stay. */
  readable(text: string): string {
    if (!/[^ -~]/.test(text)) return text;
    const plain = text
      .replaceAll("\u00ad", "")
      .replace(/[^\S \u00a0]/g, " ")
      .replace(FANCY, (fancy) => this.plainer(fancy));
    return asModelInput(`${MARK}${plain}${MARK}`).slice(1, -1);
  }

  private plainer(fancy: string): string {
    const plain = PLAINER.find(([characters]) => characters.includes(fancy))?.[1] ?? fancy;
    const rarity = (text: string): number => this.ranksOf(text).at(-1) ?? 0;
    const isRare = rarity(fancy) > Math.max(rarity(plain), COMMON_SHARE * this.subwords.size);
    return this.knows(plain) && (!this.knows(fancy) || isRare) ? plain : fancy;
  }

  piecesOf(text: string): number {
    return this.subwords.encode(text).length;
  }

  private ranksOf(text: string): number[] {
    return this.subwords.encode(text).map((token) => this.subwords.rank(token));
  }

  /** A word in small letters, with a capital or as it is: whichever has the fewest or the commonest pieces. */
  usualCase(word: string): string {
    const small = word.toLowerCase();
    const isCommoner = (form: string, other: string): boolean => {
      const [own, others] = [this.ranksOf(form), this.ranksOf(other)];
      // "Tom" is a far earlier piece than the "tom" of "tomato", but "What" is near "what".
      return own.length < others.length || (others.length === 1 && own.length === 1 && 2 * own[0] < others[0]);
    };
    const forms = [small, capitalised(small), word].filter((form) => this.knows(form));
    return forms.reduce((best, form) => (isCommoner(form, best) ? form : best), forms[0] ?? small);
  }

  /** Whether a word with a capital is an ordinary one. A word of many pieces in either form may be a rare name. */
  isSmallAsARule(word: string): boolean {
    const [own, small] = [this.piecesOf(word), this.piecesOf(word.toLowerCase())];
    return small < own || (small === own && small <= 2 && this.usualCase(word) !== word);
  }

  /**
   * The words and symbols with a character that the model does not know. For a language in Latin letters that includes
   * words of other scripts, which a large vocabulary can spell though its model would drop them.
   */
  findUnknown(text: string, writtenInLatin: boolean): Find[] {
    const foreign = writtenInLatin && NOT_LATIN.test(text) && isMostlyLatin(text);
    const finds: Find[] = [];
    if (!foreign && this.knows(text)) return finds;
    for (const match of text.matchAll(UNIT)) {
      const [unit] = match;
      const read = this.readable(unit === unit.toUpperCase() && unit.length > 1 ? unit.toLowerCase() : unit);
      if (unit.startsWith(MARK) || (this.knows(read) && !(foreign && NOT_LATIN.test(unit)))) continue;
      const kind = hasLetter(unit) ? "name" : /\d/.test(unit) ? "number" : "symbol";
      const { start, end } = spanOf(match);
      const last = finds.at(-1);
      if (last?.kind === kind && (last.end === start || (last.end === start - 1 && text[last.end] === " "))) {
        const untranslated = kind === "name" ? "Some text is in characters that the model does not know" : undefined;
        finds[finds.length - 1] = { ...last, end, untranslated };
      } else finds.push({ start, end, kind, isUnknown: true });
    }
    return finds;
  }
}

function isMostlyLatin(text: string): boolean {
  let lead = 0;
  for (const [letter] of text.matchAll(/\p{L}/gu)) lead += NOT_LATIN.test(letter) ? -1 : 1;
  return lead > 0;
}
