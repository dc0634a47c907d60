import type { Pair } from "../corpus/pair.ts";
import type { Example } from "../model/loss.ts";
import { giveWay } from "../pacing.ts";
import type { SubwordPair, Subwords } from "../subwords/subwords.ts";
import { asModelInput } from "../text/controls.ts";
import type { Examples } from "./batches.ts";

export function encodePair([source, target]: Pair, subwords: SubwordPair): Example {
  const idsOf = (text: string, side: Subwords): Int32Array => Int32Array.from([...side.encode(text), side.endToken]);
  return { source: idsOf(asModelInput(source), subwords.source), target: idsOf(target, subwords.target) };
}

/** A corpus as ids in one array, since an object for each sentence would take several times the memory. */
export class EncodedCorpus implements Examples {
  targetTokens = 0;
  private tokens = new Int32Array(1024);
  /** Pair i's source starts at starts[2i], and its target at starts[2i + 1]. */
  private readonly starts = [0];

  /** Leaves out the pairs that have more than `mostTokens` on either side. */
  static async of(
    pairs: readonly Pair[],
    subwords: SubwordPair,
    mostTokens: number,
    signal?: AbortSignal,
  ): Promise<EncodedCorpus> {
    const corpus = new EncodedCorpus();
    for (const pair of pairs) {
      await giveWay(signal);
      const { source, target } = encodePair(pair, subwords);
      if (Math.max(source.length, target.length) > mostTokens) continue;
      corpus.append(source);
      corpus.append(target);
      corpus.targetTokens += target.length;
    }
    return corpus;
  }

  get length(): number {
    return (this.starts.length - 1) / 2;
  }

  at(index: number): Example {
    const sentence = (i: number): Int32Array => this.tokens.subarray(this.starts[i], this.starts[i + 1]);
    return { source: sentence(2 * index), target: sentence(2 * index + 1) };
  }

  private append(sentence: Int32Array): void {
    const start = this.starts[this.starts.length - 1];
    const end = start + sentence.length;
    if (end > this.tokens.length) {
      const larger = new Int32Array(Math.ceil(1.5 * end));
      larger.set(this.tokens);
      this.tokens = larger;
    }
    this.tokens.set(sentence, start);
    this.starts.push(end);
  }
}
