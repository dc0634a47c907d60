/** The translations of pieces, kept so that an edit redoes only the pieces that it changed. */
import type { Pair, Result, Session } from "../provider.ts";

/** Of pieces that have left the text, and that an undo may bring back. */
const MOST_SPARE = 2000;
/** In characters. Batches start small so that the first sentences come soon, and grow while they come quickly. */
const BATCH = { first: 300, most: 10_000 };
const QUICK_MILLISECONDS = 700;

const keyOf = (text: string, { source, target }: Pair): string => `${source} ${target} ${text}`;

export class Results {
  private readonly known = new Map<string, Result>();

  constructor(private readonly session: Pick<Session, "translate" | "batchLimit">) {}

  get(text: string, pair: Pair): Result | undefined {
    return this.known.get(keyOf(text, pair));
  }

  /** Translates those of the texts that are not known, from first to last. `onMore` is called between the batches. */
  async complete(texts: readonly string[], pair: Pair, signal: AbortSignal, onMore: () => void): Promise<void> {
    this.forgetAllBut(texts, pair);
    const waiting = [...new Set(texts)].filter((text) => !this.get(text, pair));
    for (let characters = BATCH.first; waiting.length > 0; ) {
      const batch = waiting.splice(0, this.howManyFit(waiting, characters));
      const started = performance.now();
      const results = await this.session.translate(batch, pair, signal);
      for (const [i, text] of batch.entries()) this.known.set(keyOf(text, pair), results[i]);
      signal.throwIfAborted();
      if (performance.now() - started < QUICK_MILLISECONDS) characters = Math.min(2 * characters, BATCH.most);
      if (waiting.length > 0) onMore();
    }
  }

  private howManyFit(texts: readonly string[], characters: number): number {
    const most = Math.min(texts.length, this.session.batchLimit);
    let [taken, length] = [1, texts[0].length];
    while (taken < most && length + texts[taken].length <= characters) length += texts[taken++].length;
    return taken;
  }

  private forgetAllBut(texts: readonly string[], pair: Pair): void {
    const wanted = new Set(texts.map((text) => keyOf(text, pair)));
    const spare = [...this.known.keys()].filter((key) => !wanted.has(key));
    for (const key of spare.slice(0, -MOST_SPARE)) this.known.delete(key);
  }
}
