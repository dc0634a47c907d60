import { KeyValueCache } from "../ops/key-value-cache.ts";
import type { Pass } from "../ops/pass.ts";
import { type DecoderState, type Extension, NO_PAST } from "./decoder-state.ts";
import type { Transformer } from "./transformer.ts";

/** A cache for a model's decoder. */
export function cacheFor({ backend, config, weights }: Transformer): KeyValueCache {
  return new KeyValueCache(backend, config.decoderLayers, config, weights.embedding.packed?.type === "int8");
}

/**
 * Self-attention's keys and values. A past is the cache row of its last token, which names the row before it. So beams
 * share what they have in common, reordering them moves nothing, and a dead branch's rows are free at once.
 */
export class AttentionState implements DecoderState {
  private readonly cache: KeyValueCache;
  /** These three are by row. Its holders are the rows that follow it, and its hypothesis until that is released. */
  private readonly before: number[] = [];
  private readonly lengths: number[] = [];
  private readonly holders: number[] = [];

  constructor(private readonly model: Transformer) {
    this.cache = cacheFor(model);
  }

  extend({ arena }: Pass, parents: Int32Array): Extension {
    const { cache, before, lengths, holders } = this;
    const pasts = cache.pool.take(parents.length, arena);
    const lists = new Int32Array(2 * pasts.length);
    let total = 0;
    pasts.forEach((past, row) => {
      const parent = parents[row];
      before[past] = parent;
      lengths[past] = parent === NO_PAST ? 1 : lengths[parent] + 1;
      holders[past] = 1;
      if (parent !== NO_PAST) holders[parent]++;
      lists[2 * row] = total;
      lists[2 * row + 1] = lengths[past];
      total += lengths[past];
    });
    const keyRows = new Int32Array(total);
    for (let row = pasts.length - 1; row >= 0; row--) {
      for (let link = pasts[row]; link !== NO_PAST; link = before[link]) keyRows[--total] = link;
    }
    const [rows, seen] = [arena.indices(pasts), { keyRows: arena.indices(keyRows), lists: arena.indices(lists, 2) }];
    const scoring = this.model.blocks.scoring("decoder");
    return {
      pasts,
      attend: (layer) => (qkv) => {
        cache.store(layer, rows, qkv);
        return cache.attend(layer, qkv, scoring, seen);
      },
    };
  }

  release(past: number): void {
    for (let link = past; link !== NO_PAST && --this.holders[link] === 0; link = this.before[link]) {
      this.cache.pool.giveBack(link);
    }
  }

  dispose(): void {
    this.cache.pool.dispose();
  }
}
