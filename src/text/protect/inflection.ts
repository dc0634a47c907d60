/** From a word to its dictionary forms, and from a term to its plural, by the rules of endings.ts. */
import { type FormKind, GRAMMARS, type Grammar } from "./endings.ts";

/** A word that another may be a form of. */
export interface Base {
  readonly word: string;
  readonly kind: FormKind;
}

interface Form {
  readonly kind: FormKind;
  readonly stem: RegExp;
  readonly ending: string;
  readonly change?: "¨" | "+";
  readonly suffix: string;
}

const UMLAUTS: Readonly<Record<string, string>> = { a: "ä", o: "ö", u: "ü", A: "Ä", O: "Ö", U: "Ü" };
const withUmlaut = (stem: string): string =>
  stem.replace(/(a)(?=[au]?[^aouäöü]*$)|[ou](?=[^aouäöü]*$)/i, (vowel) => UMLAUTS[vowel]);
const withoutUmlaut = (stem: string): string =>
  stem.replace(/[äöü](?=u?[^aouäöü]*$)/, (vowel) => vowel.normalize("NFD")[0]);

export class Inflection {
  private static readonly known = new Map<string, Inflection>();
  private readonly forms: Form[];

  private constructor(readonly grammar: Grammar) {
    this.forms = grammar.rules.flatMap(([kind, stem, ending, forms]) =>
      forms.split(" ").map((form): Form => {
        const change = form[0] === "¨" || form[0] === "+" ? form[0] : undefined;
        return { kind, stem, ending, change, suffix: change ? form.slice(1) : form };
      }),
    );
  }

  /** A language without rules has no forms. */
  static of(language = ""): Inflection {
    const inflection = Inflection.known.get(language) ?? new Inflection(GRAMMARS[language] ?? { rules: [] });
    Inflection.known.set(language, inflection);
    return inflection;
  }

  /** Of a word in small letters. Most of the bases are no words, and are in no glossary. */
  basesOf(word: string): Base[] {
    if (word.length > 60 || this.grammar.unrelated?.test(word)) return [];
    const bases: Base[] = [];
    for (const { kind, stem: rule, ending, change, suffix } of this.forms) {
      if (!word.endsWith(suffix)) continue;
      const changed = word.slice(0, word.length - suffix.length);
      const stem = change === "¨" ? withoutUmlaut(changed) : change ? changed.replace(/(.)\1$/, "$1") : changed;
      if ((change && stem === changed) || stem + ending === word || !rule.test(stem)) continue;
      bases.push({ word: stem + ending, kind });
    }
    return bases;
  }

  /** Whether the rules give only the likeliest plural of a term. */
  guessesPluralOf(term: string): boolean {
    const plural = this.pluralOf(term)?.split(" ");
    const words = term.split(" ");
    const isUnsure = (word: string): boolean => this.grammar.unsure?.test(word.toLowerCase()) ?? false;
    return words.some((word, i) => (words.length === 1 || plural?.[i] !== word) && isUnsure(word));
  }

  /** Undefined where no rule fits. */
  pluralOf(term: string): string | undefined {
    const { linking, pluralOn } = this.grammar;
    const words = term.split(" ");
    if (words.length > 1 && !pluralOn) return undefined;
    const link = words.findIndex((word, i) => i > 0 && linking?.test(word.split(/['’]/)[0]));
    const head = link < 0 ? words.length : link;
    const plural = words.map((word, i) => {
      const isName = i > 0 && /^\p{Lu}/u.test(word);
      return i === head - 1 && pluralOn === "last"
        ? this.pluralOfWord(word)
        : i < head && pluralOn !== "last" && !isName
          ? this.pluralOfWord(word)
          : word;
    });
    return plural.includes(undefined) ? undefined : plural.join(" ");
  }

  private pluralOfWord(word: string): string | undefined {
    const small = word.toLowerCase();
    if (!/^[\p{L}-]+$/u.test(word) || small.length !== word.length) return undefined;
    const form = this.forms.find(
      ({ kind, stem, ending }) =>
        kind === "plural" && small.endsWith(ending) && stem.test(small.slice(0, small.length - ending.length)),
    );
    if (!form) return undefined;
    const stem = word.slice(0, word.length - form.ending.length);
    const plural = (form.change ? withUmlaut(stem) : stem) + form.suffix;
    return word[0] === small[0] ? plural : plural[0].toUpperCase() + plural.slice(1);
  }
}
