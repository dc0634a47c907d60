/** Translations that people have made, found again for the same strings and for nearly the same. */
import { checkTexts, wrongArgument } from "../base/arguments.ts";
import { localeOf } from "../languages/language.ts";
import { hasLetter } from "../text/letters.ts";
import { changesPlural, withCase, withEnding, withVariables } from "./adapt.ts";
import { repaired } from "./repair.ts";
import { hasBranches, haveSameVariables, type Shape, shapeOf } from "./shape.ts";
import { WordingIndex } from "./similar.ts";
import { Vocabulary } from "./vocabulary.ts";

export interface MemoryMatch {
  readonly text: string;
  /**
   * - `exact`: the translation of this very string.
   * - `adapted`: that of one with other numbers, placeholders, end punctuation or capitals, changed to fit.
   * - `similar`: made from that of one with other words. It needs a review.
   */
  readonly kind: "exact" | "adapted" | "similar";
  /** From 0 to 1, as a model's is. That of a similar match is below 0.5. */
  readonly confidence: number;
  /** What a reviewer should know. */
  readonly warning?: string;
}

/** A string that is like the wanted one. Whether its translation helps depends on the model. */
export interface NearMatch {
  /** For the model to translate too. */
  readonly source: string;
  /** Given the model's translations of the wanted string and of `source`. Undefined if the first is best left alone. */
  improve(ofWanted: string, ofSource: string): MemoryMatch | undefined;
}

type Pairs = Iterable<readonly [source: string, target: string]>;

const WANTED_PAIRS = 'A TranslationMemory takes pairs of two strings, as in [["Yes", "Ja"]]';
const isPair = (pair: unknown): boolean =>
  Array.isArray(pair) && pair.length === 2 && pair.every((text) => typeof text === "string");

/** Of the sources with one wording, only the latest are tried, so that a lookup's time is bounded. */
const MOST_OF_A_WORDING = 8;
/** Repairing a translation takes time by the square of its length. */
const LONGEST_REPAIRED = 2000;

/** Below this, repairs spoilt more strings than they made right, on the German catalogues of four programs. */
const LEAST_SIMILARITY = 0.5;
/** Each costs the model a translation. */
const MOST_SIMILAR = 3;
/** So many strings show how a word is translated. */
const MOST_WITH_A_WORD = 40;

export class TranslationMemory {
  private readonly translations = new Map<string, string>();
  private readonly byWording = new Map<string, string[]>();
  private readonly index = new WordingIndex();
  /** Sources are indexed when a string first has no exact match. */
  private unindexed: string[] = [];
  private vocabulary?: Vocabulary;
  private readonly language?: string;

  /** `target` is the language of the translations, whose punctuation and plurals an adapted one follows. */
  constructor(pairs: Pairs = [], target?: string) {
    checkTexts({ target }, "TranslationMemory");
    this.language = localeOf(target)?.language;
    this.add(pairs);
  }

  get size(): number {
    return this.translations.size;
  }

  /** A later translation of a string takes the place of an earlier one. */
  add(pairs: Pairs): this {
    if (!(Symbol.iterator in Object(pairs))) throw wrongArgument(WANTED_PAIRS, pairs);
    for (const pair of pairs) {
      if (!isPair(pair)) throw wrongArgument(WANTED_PAIRS, pair);
      const [source, target] = pair.map(normal);
      if (source === "" || target === "") continue;
      this.translations.set(source, target);
      this.unindexed.push(source);
      this.vocabulary = undefined;
    }
    return this;
  }

  /** An exact or an adapted match, which needs no model. It keeps the space at the ends of `source`. */
  match(source: string): MemoryMatch | undefined {
    if (typeof source !== "string") throw wrongArgument("match() takes a string", source);
    const exact = this.translations.get(normal(source));
    if (exact !== undefined) return { text: spacedLike(source, exact), kind: "exact", confidence: 1 };
    const wanted = shapeOf(normal(source));
    for (const known of this.shapesWith(wanted.wording)) {
      const text = this.fitted(known, wanted);
      if (text === undefined || changesPlural(known, wanted, this.language)) continue;
      return { text: spacedLike(source, text), kind: "adapted", confidence: 0.9 };
    }
    return undefined;
  }

  /** For a string without a `match`: a few that are like it, the nearest first. */
  similar(source: string): NearMatch[] {
    if (typeof source !== "string") throw wrongArgument("similar() takes a string", source);
    const wanted = shapeOf(normal(source));
    this.indexAll();
    return this.index
      .nearest(wanted.wording)
      .filter(({ similarity }) => similarity >= LEAST_SIMILARITY)
      .slice(0, MOST_SIMILAR)
      .flatMap(
        ({ wording, similarity }) => this.nearMatch(source, wanted, this.shapesWith(wording)[0], similarity) ?? [],
      );
  }

  /** Tells how far each translation of `source` is worded as those in the memory are: from 0 to about 1. */
  familiarity(source: string): (translation: string) => number {
    if (typeof source !== "string") throw wrongArgument("familiarity() takes a string", source);
    this.indexAll();
    this.vocabulary ??= new Vocabulary((word) =>
      this.index
        .holding(word, MOST_WITH_A_WORD)
        .flatMap((wording) => this.translations.get(this.byWording.get(wording)?.[0] ?? "") ?? []),
    );
    return this.vocabulary.familiarity(normal(source));
  }

  private nearMatch(source: string, wanted: Shape, known: Shape, similarity: number): NearMatch | undefined {
    const translation = this.translations.get(known.text) as string;
    if (hasBranches(known.text) || hasBranches(source) || translation.length > LONGEST_REPAIRED) return undefined;

    // With the wanted string's own variables, the model's two translations differ only where the words do.
    const filled = withVariables(translation, known, wanted);
    const near = (filled && withVariables(known.text, known, wanted)) || known.text;
    const improve = (ofWanted: string, ofSource: string): MemoryMatch | undefined => {
      // A model that writes the same for both has not seen how they differ.
      if (ofWanted.trim() === ofSource.trim()) return undefined;
      const text = repaired(filled ?? translation, ofSource.trim(), ofWanted.trim());
      if (!text || text === ofWanted.trim() || !hasLetter(text) || !haveSameVariables(text, ofWanted)) return undefined;
      const warning = `Adapted from the translation of a similar string: "${known.text}"`;
      return { text: spacedLike(source, text), kind: "similar", confidence: 0.49 * similarity, warning };
    };
    return { source: near, improve };
  }

  private shapesWith(wording: string): Shape[] {
    this.indexAll();
    return (this.byWording.get(wording) ?? []).map(shapeOf);
  }

  private indexAll(): void {
    for (const source of this.unindexed) {
      const { wording } = shapeOf(source);
      const others = this.byWording.get(wording);
      if (!others) this.index.add(wording);
      const earlier = others?.filter((other) => other !== source) ?? [];
      this.byWording.set(wording, [source, ...earlier].slice(0, MOST_OF_A_WORDING));
    }
    this.unindexed = [];
  }

  private fitted(known: Shape, wanted: Shape): string | undefined {
    const filled = withVariables(this.translations.get(known.text) as string, known, wanted);
    const cased = filled && withCase(filled, known, wanted, this.language);
    return cased && withEnding(cased, known.text, wanted.text, this.language);
  }
}

const normal = (text: string): string => text.normalize("NFC").trim();

function spacedLike(source: string, text: string): string {
  return source.slice(0, source.length - source.trimStart().length) + text + source.slice(source.trimEnd().length);
}
