/** Translations that people have made, found again for the same strings and for nearly the same. */
import { localeOf } from "../languages/language.ts";
import { changesPlural, withCase, withEnding, withVariables } from "./adapt.ts";
import { type Shape, shapeOf } from "./shape.ts";

export interface MemoryMatch {
  readonly text: string;
  /**
   * - `exact`: the translation of this very string.
   * - `adapted`: that of one with other numbers, placeholders, end punctuation or capitals, changed to fit.
   * - `similar`: that of one with other words. It needs a review.
   */
  readonly kind: "exact" | "adapted" | "similar";
  /** From 0 to 1, as a model's is. */
  readonly confidence: number;
  /** What a reviewer should know. */
  readonly warning?: string;
}

type Pairs = Iterable<readonly [source: string, target: string]>;

/** Of the sources with one wording, only the latest are tried, so that a lookup's time is bounded. */
const MOST_OF_A_WORDING = 8;

export class TranslationMemory {
  private readonly translations = new Map<string, string>();
  private readonly byWording = new Map<string, string[]>();
  private readonly language?: string;

  /** `target` is the language of the translations, whose punctuation and plurals an adapted one follows. */
  constructor(pairs: Pairs = [], target?: string) {
    this.language = localeOf(target)?.language;
    this.add(pairs);
  }

  get size(): number {
    return this.translations.size;
  }

  /** A later translation of a string takes the place of an earlier one. */
  add(pairs: Pairs): this {
    for (const pair of pairs) {
      const [source, target] = pair.map((text) => text.normalize("NFC").trim());
      if (source === "" || target === "") continue;
      this.translations.set(source, target);
      const { wording } = shapeOf(source);
      const others = (this.byWording.get(wording) ?? []).filter((other) => other !== source);
      this.byWording.set(wording, [source, ...others].slice(0, MOST_OF_A_WORDING));
    }
    return this;
  }

  /** The match keeps the space at the ends of `source`. */
  match(source: string): MemoryMatch | undefined {
    const trimmed = source.trim();
    const found = this.find(trimmed.normalize("NFC"));
    const start = source.indexOf(trimmed);
    return found && { ...found, text: source.slice(0, start) + found.text + source.slice(start + trimmed.length) };
  }

  private find(source: string): MemoryMatch | undefined {
    const text = this.translations.get(source);
    if (text !== undefined) return { text, kind: "exact", confidence: 1 };
    const wanted = shapeOf(source);
    for (const other of this.byWording.get(wanted.wording) ?? []) {
      const known = shapeOf(other);
      const text = this.fitted(known, wanted);
      if (text !== undefined && !changesPlural(known, wanted, this.language)) {
        return { text, kind: "adapted", confidence: 0.9 };
      }
    }
    return undefined;
  }

  private fitted(known: Shape, wanted: Shape): string | undefined {
    const filled = withVariables(this.translations.get(known.text) as string, known, wanted);
    const cased = filled && withCase(filled, known, wanted, this.language);
    return cased && withEnding(cased, known.text, wanted.text, this.language);
  }
}
