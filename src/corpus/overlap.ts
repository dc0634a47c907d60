import { CleanCorpus, VALIDATION_CLEANING } from "./clean.ts";
import type { Corpus, CorpusOptions, Pair } from "./corpus.ts";

/** How many validation pairs there are, and how many have their source, or their target, in the training text. */
export interface OverlapCounts {
  readonly pairs: number;
  readonly sources: number;
  readonly targets: number;
}

/** Looks for validation sentences in training text as it streams past. */
export class Overlap {
  private readonly unseen: readonly Set<string>[];

  constructor(private readonly validation: readonly Pair[]) {
    this.unseen = [0, 1].map((side) => new Set(validation.map((pair) => pair[side])));
  }

  static async of(valid: Corpus, options: CorpusOptions, signal?: AbortSignal): Promise<Overlap> {
    return new Overlap(await new CleanCorpus([valid], { ...options, ...VALIDATION_CLEANING }, signal).all());
  }

  see([source, target]: Pair): void {
    this.unseen[0].delete(source);
    this.unseen[1].delete(target);
  }

  summary(): OverlapCounts {
    const seen = (side: number): number => this.validation.filter((pair) => !this.unseen[side].has(pair[side])).length;
    return { pairs: this.validation.length, sources: seen(0), targets: seen(1) };
  }
}
