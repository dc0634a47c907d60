/** Numbers in words. Intl cannot spell them, so n2words does, and reading is a search among its spellings. */

interface Speller {
  toCardinal(value: number): string;
  toOrdinal(value: number): string;
}

const SPELLERS: Record<string, () => Promise<Speller>> = {
  ...{ cs: () => import("n2words/cs-CZ"), da: () => import("n2words/da-DK"), de: () => import("n2words/de-DE") },
  ...{ en: () => import("n2words/en-US"), es: () => import("n2words/es-ES"), fr: () => import("n2words/fr-FR") },
  ...{ it: () => import("n2words/it-IT"), nb: () => import("n2words/nb-NO"), nl: () => import("n2words/nl-NL") },
  ...{ pl: () => import("n2words/pl-PL"), pt: () => import("n2words/pt-PT"), ro: () => import("n2words/ro-RO") },
  ...{ ru: () => import("n2words/ru-RU"), sv: () => import("n2words/sv-SE"), tr: () => import("n2words/tr-TR") },
  uk: () => import("n2words/uk-UA"),
};

/** Ahead of their first use. A language that has none is passed over. */
export const loadSpellers = (languages: ReadonlySet<string | undefined>): Promise<unknown> =>
  Promise.all(Object.entries(SPELLERS).map(([language, load]) => languages.has(language) && load()));

/** Forms that no stem of the dictionary's form gives. Those after "~" are also ordinary words. */
const OTHER_FORMS: Record<string, string> = {
  de: "1 ~ein, 2 ~beide, 2 ~doppel, 2 ~zweit, 3 ~dritt, 8 ~acht, 100 hundert, 1000 tausend",
  en: "1 ~one, 1 ~once, 1 ~single, 2 ~twice, 2 ~both, 2 ~double, 2 ~couple, 100 hundred, 1000 thousand",
  es: "1 ~un, 1 ~primer, 3 ~tercer, 11 ~once",
  fr: "1 ~un, 1 ~premi, 2 ~second, 9 ~neuf, 80 quatrevingt",
  it: "1 ~un, 6 ~sei, 20 ~venti",
  nl: "1 ~een, 8 ~acht",
  pt: "1 ~um, 2 duas",
  ro: "1 ~un, 1 ~prim, 2 două, 9 ~nouă, 12 douăsprezece",
  ru: "1 ~одн, 1 ~перв, 2 две, 2 двух, 3 трех, 3 трёх",
};

const MOST_WORDS = 7;
const SHORTEST_STEM = 3;

export interface NumberInWords {
  readonly start: number;
  readonly end: number;
  readonly value: number;
  /** The words are a number and nothing else, unlike "third", "threefold" or German "ein". */
  readonly isPlain: boolean;
}

const squashed = (words: string): string => words.toLowerCase().replace(/[\s-]+/g, "");

export class NumberWords {
  private readonly plain = new Map<string, number>();
  /** How words that are made from a number start. */
  private readonly stems = new Map<string, number>();
  /** The first two letters of each stem, and the first three. */
  private readonly openings = new Set<string>();

  private constructor(
    private readonly speller: Speller,
    language: string,
  ) {
    for (let value = 0; value < 1000; value++) this.learn(value);
    for (let value = 1; value <= 100; value++) {
      // Romanian has an article before it.
      const ordinal = squashed(speller.toOrdinal(value).replace(/^al /, ""));
      this.addStem(ordinal.length > 5 ? ordinal.slice(0, -1) : ordinal, value);
      this.learn(1000 * value);
    }
    for (const [, value, isWord, form] of (OTHER_FORMS[language] ?? "").matchAll(/(\d+) (~?)([^,]+)/g)) {
      this.addStem(form, Number(value));
      if (isWord) this.plain.delete(form);
      else this.plain.set(form, Number(value));
    }
  }

  /** Undefined for a language whose numbers cannot be spelt. */
  static async of(language: string): Promise<NumberWords | undefined> {
    return Object.hasOwn(SPELLERS, language) ? new NumberWords(await SPELLERS[language](), language) : undefined;
  }

  private learn(value: number): void {
    const form = squashed(this.speller.toCardinal(value));
    this.plain.set(form, value);
    this.addStem(form, value);
    // Slavic numbers are declined, and Romance ones lose their last vowel to a suffix.
    if (form.length > 4 && /[aeioаьćť]$/.test(form)) this.addStem(form.slice(0, -1), value);
  }

  private addStem(stem: string, value: number): void {
    if (!this.stems.has(stem)) this.stems.set(stem, value);
    this.openings.add(stem.slice(0, 2)).add(stem.slice(0, SHORTEST_STEM));
  }

  /** In order. Each is the longest that starts at its word. */
  find(text: string): NumberInWords[] {
    const words = Array.from(text.matchAll(/[\p{L}\p{M}]+/gu), ({ index, 0: word }) => ({
      ...{ start: index, end: index + word.length, small: word.toLowerCase() },
    }));
    const found: NumberInWords[] = [];
    for (let first = 0; first < words.length; first++) {
      if (!this.mayOpen(words[first].small)) continue;
      const { start } = words[first];
      let best: NumberInWords | undefined;
      let form = "";
      for (let last = first, from = first; last < Math.min(words.length, from + MOST_WORDS); last++) {
        const { small, end } = words[last];
        if (last > from && !/^[ \u00a0-]$/.test(text.slice(words[last - 1].end, words[last].start))) break;
        // English may say "and" after hundreds.
        if (small === "and" && /(hundred|thousand)$/.test(form)) continue;
        form += small;
        const value = this.plain.get(form) ?? this.valueOfDerived(form, form.length - small.length);
        const isPlain = this.plain.has(form);
        // "deux millions" is not made from "deux mille".
        if (value === undefined || (value >= 1000 && last > from && !isPlain)) continue;
        [best, first] = [{ start, end, value, isPlain }, last];
      }
      if (best) found.push(best);
    }
    return withThousands(found, text);
  }

  /** Spares most words the search. */
  private mayOpen(word: string): boolean {
    const isShortForm = word.length === SHORTEST_STEM && this.stems.has(word.slice(0, 2));
    return isShortForm || this.openings.has(word.slice(0, SHORTEST_STEM));
  }

  /** By the longest stem that reaches past `least`. */
  private valueOfDerived(form: string, least: number): number | undefined {
    for (let length = form.length; length > least && length >= 2; length--) {
      const value = this.stems.get(form.slice(0, length));
      if (value !== undefined && (length >= SHORTEST_STEM || form.length - length <= 1)) return value;
    }
    return undefined;
  }
}

/** "two thousand" and "five hundred" are one number. */
function withThousands(numbers: readonly NumberInWords[], text: string): NumberInWords[] {
  const joined: NumberInWords[] = [];
  for (const number of numbers) {
    const last = joined.at(-1);
    const goesOn = last?.isPlain && last.value >= 1000 && last.value % 1000 === 0 && number.value < 1000;
    if (goesOn && number.isPlain && /^( and)? $/.test(text.slice(last.end, number.start))) {
      joined[joined.length - 1] = { ...last, end: number.end, value: last.value + number.value };
    } else joined.push(number);
  }
  return joined;
}
