/** The terms of a do-not-translate list and a glossary: which words of a text are theirs, and what each becomes. */
import type { Languages } from "../../languages/language.ts";
import type { Find, Found } from "../marked.ts";
import type { Glossary } from "../options.ts";
import { Inflection } from "./inflection.ts";
import { type Match, TermIndex, type Token, tokensOf } from "./term-index.ts";

/** A worker gives the same lists to every call that has them, and never changes them. */
const indexes = new WeakMap<object, TermIndex>();

function indexOf(list: object, entries: () => Iterable<readonly [string, string?]>): TermIndex {
  const index = indexes.get(list) ?? new TermIndex(entries());
  indexes.set(list, index);
  return index;
}

/** Nothing in such a translation needs escaping, so the model's own spelling of it can stand. */
const ONLY_WORDS = /^\p{L}[\p{L}\p{M} '’-]*$/u;
/** After these, an English word in -s is a verb. */
const SUBJECT = /^(he|she|it|who)$/i;
/** These write no plural. */
const NUMBERLESS = /^(zh|ja|ko|vi|th|id|ms|km|lo|my)$/;

interface Wording {
  readonly form: string;
  readonly isSure: boolean;
}

const sure = (form: string): Wording => ({ form, isSure: true });
const isInflected = ({ forms }: Match): boolean => forms.some((kinds) => kinds.length > 0);
const distanceOf = (match: Match): number => 2 * Number(isInflected(match)) + Number(match.isRaised);
const stays = ({ entry: { term, translation = term } }: Match): boolean => translation === term;

export class Terms {
  private readonly indexes: TermIndex[];
  private readonly source: Inflection;
  private readonly target: Inflection;

  /** The languages are without script or region. */
  constructor(
    doNotTranslate: readonly string[],
    glossary: Glossary,
    private readonly languages: Partial<Languages> = {},
  ) {
    this.indexes = [
      indexOf(doNotTranslate, () => doNotTranslate.map((term) => [term])),
      indexOf(glossary, () => (glossary instanceof Map ? glossary : Object.entries(glossary))),
    ];
    this.source = Inflection.of(languages.source);
    this.target = Inflection.of(languages.target);
  }

  /** Every term that stands as whole words. They may overlap, and a form that is listed comes before a derived one. */
  find(text: string): Find[] {
    const tokens = tokensOf(text);
    return this.indexes
      .flatMap((index) => index.matches(tokens, this.source))
      .filter((match) => !match.isRaised || match.entry.translation !== undefined)
      .filter((match) => !isInflected(match) || this.isFormOfTerm(match, tokens))
      .sort((a, b) => distanceOf(a) - distanceOf(b))
      .map((match) => this.findOf(match, text.slice(match.start, match.end).replace(/\s+/g, " ")));
  }

  private isVerb({ entry: { translation = "" } }: Match): boolean {
    return this.target.grammar.infinitive?.test(translation) ?? false;
  }

  /** Endings alone would take "Windows" for windows, and "booking" for a book. */
  private isFormOfTerm(match: Match, tokens: readonly Token[]): boolean {
    const { first, forms, isRaised, entry } = match;
    const [word, before, after] = [tokens[first], tokens[first - 1], tokens[first + forms.length]];
    const opens = !before || word.gap === "\n" || /^[.!?:"“„«(•*>-]$/.test(before.text);
    if (forms.length === 1 && /^\p{Lu}\p{Ll}+$/u.test(word.text) && this.languages.source !== "de") {
      // The capital of a name shows only within a sentence, and that of a headline in its neighbours too.
      if (opens && stays(match) && !isRaised) return false;
      const near = tokens.slice(Math.max(0, first - 3), first + 4);
      if (!opens && isRaised && near.some(({ text }) => /^\p{Ll}{2}/u.test(text))) return false;
    }
    if (this.languages.source !== "en") {
      const isAlone = forms.length === 1 && !(this.languages.source === "de" && /^\p{Ll}/u.test(entry.term));
      const counts = (kind: string): boolean => kind !== "verb" && !(kind === "adjective" && isAlone);
      return forms.every((kinds) => kinds.length === 0 || kinds.some(counts));
    }
    const changed = forms.flatMap((kinds, i) => (kinds.length > 0 ? [i] : []));
    if (this.isVerb(match) && changed.join() === "0") return true;
    const link = forms.findIndex((_, i) => i > 0 && this.source.grammar.linking?.test(tokens[first + i].text));
    const head = link < 0 ? forms.length - 1 : link - (tokens[first + link].gap === "" ? 2 : 1);
    const isAction = SUBJECT.test(before?.text ?? "") && after !== undefined;
    return changed.join() === String(head) && forms[head].some((kind) => kind !== "verb") && !isAction;
  }

  private findOf(match: Match, source: string): Find {
    const { start, end, entry } = match;
    const { translation } = entry;
    if (translation === undefined) return { start, end, kind: "name", plain: { source, targets: [source] } };
    const { form, isSure } = isInflected(match) ? this.inflected(match, source, translation) : sure(translation);
    const find = ONLY_WORDS.test(translation) ? (output: string) => this.ownWordings(output, translation) : undefined;
    const doubt = isSure ? undefined : `Check the ending of "${form}", or add "${source}" to the glossary.`;
    const plain = { source, targets: [...new Set([translation, form])], find, doubt };
    return { start, end, kind: "name", plain, replacement: form };
  }

  /** What to write where the model did not use the translation itself. */
  private inflected(match: Match, source: string, translation: string): Wording {
    const { target = "" } = this.languages;
    if (NUMBERLESS.test(target)) return sure(translation);
    if (stays(match)) return sure(source);
    const unknown = { form: translation, isSure: false };
    if (this.isVerb(match)) return unknown;
    // The first rule that fits a word is the likeliest.
    const kinds = match.forms.map(([kind]) => kind);
    const isNoun = this.languages.source !== "de" || /\p{Lu}/u.test(match.entry.term);
    if (kinds.includes("anyNumber")) return unknown;
    const nouns = this.languages.source === "de" ? kinds.slice(-1) : kinds;
    const isPlural = isNoun && nouns.some((kind) => kind === "plural" || kind === "somePlural");
    if (!isPlural) return sure(translation);
    const form = this.target.pluralOf(translation);
    return form === undefined ? unknown : { form, isSure: !this.target.guessesPluralOf(translation) };
  }

  /** Where the model wrote a translation, in whichever form its sentence needs. */
  private ownWordings(output: string, translation: string): Found[] {
    const isVerb = this.target.grammar.infinitive?.test(translation);
    const isNoun = (kind: string): boolean =>
      kind !== "verb" && (kind !== "adjective" || !/^\p{Lu}\S*$/u.test(translation));
    return new TermIndex([[translation]])
      .matches(tokensOf(output), this.target)
      .filter(({ forms }) => isVerb || forms.every((kinds) => kinds.length === 0 || kinds.some(isNoun)))
      .map(({ start, end }) => ({ start, end, text: output.slice(start, end) }));
  }
}
