import { DragomanError } from "../errors.ts";
import { matcher, standardCode } from "../languages/language.ts";
import type { ModelDescription } from "../translate/protocol.ts";

/** One pass through a model. */
export interface Hop {
  readonly model: number;
  /** The tag that picks the language, if the model has several. */
  readonly target?: string;
}

/** Which languages the models know, and how to get from one to another. All codes here are standard ones. */
export class Directions {
  /** The first is the first model's source. */
  readonly languages: readonly string[];
  private readonly hops = new Map<string, Map<string, Hop>>();
  private readonly match: (wanted: string) => string | undefined;

  constructor(models: readonly ModelDescription[]) {
    for (const [model, { name, languages, languageTags }] of models.entries()) {
      if (!languages) {
        throw new DragomanError(
          `The model ${name} does not name its languages, which clients ask by. Train it with --pair, or add ` +
            '"languages": { "source": "en", "target": "de" } to its config.json. A Marian folder has "source_lang" and "target_lang" in tokenizer_config.json.',
        );
      }
      const tags = languageTags.length > 0 ? languageTags : [undefined];
      // OPUS-MT joins several sources, as in "de+nl".
      for (const source of languages.source.split("+")) {
        for (const tag of tags) this.add(source, tag ?? languages.target, { model, target: tag });
      }
    }
    this.languages = [...this.hops.keys()];
    this.match = matcher(this.languages);
  }

  /** The language that a client means, if there is one. Failing the same code, another region's will do. */
  find(given: string): string | undefined {
    return this.hops.has(given) ? given : this.match(given);
  }

  /** No hops from a language to itself. Without a direct model, two: through English if possible. */
  route(source: string, target: string): Hop[] | undefined {
    if (source === target) return [];
    const direct = this.hop(source, target);
    if (direct) return [direct];
    for (const pivot of ["en", ...(this.hops.get(source)?.keys() ?? [])]) {
      const [first, second] = [this.hop(source, pivot), this.hop(pivot, target)];
      if (first && second) return [first, second];
    }
    return undefined;
  }

  /** With the source itself, as in LibreTranslate. */
  targetsOf(source: string): string[] {
    return this.languages.filter((target) => this.route(source, target));
  }

  private hop(source: string, target: string): Hop | undefined {
    return this.hops.get(source)?.get(target);
  }

  private add(from: string, to: string, hop: Hop): void {
    const [source, target] = [from, to].map(standardCode);
    for (const code of [source, target]) if (!this.hops.has(code)) this.hops.set(code, new Map());
    if (!this.hop(source, target)) this.hops.get(source)?.set(target, hop);
  }
}
