import type { Pass } from "../ops/pass.ts";
import { RowPool } from "../ops/row-pool.ts";
import { ssruStep } from "../ops/ssru.ts";
import type { DecoderState, Extension } from "./decoder-state.ts";
import type { Transformer } from "./transformer.ts";
import { forgetBiasOf } from "./variants/ssru.ts";

/** An SSRU's past is one row of cells in each layer, however many tokens it has seen. */
export class SsruState implements DecoderState {
  private readonly pool: RowPool;

  constructor(private readonly model: Transformer) {
    const { backend, config } = model;
    this.pool = new RowPool(backend, config.decoderLayers, config.dModel, backend.real);
  }

  extend({ arena, kernels }: Pass, parents: Int32Array): Extension {
    const { pool, model } = this;
    const pasts = pool.take(parents.length, arena);
    // NO_PAST is also the kernel's number for a start from zero.
    const step = { parents: arena.indices(parents), cells: arena.reals(parents.length, model.config.dModel) };
    const rows = arena.indices(pasts);
    return {
      pasts,
      attend: (layer) => (projected) => {
        const y = ssruStep(projected, forgetBiasOf(model.weights, layer), { ...step, before: pool.layer(layer) });
        kernels.scatterRows(pool.layer(layer), rows, step.cells);
        return y;
      },
    };
  }

  release(past: number): void {
    this.pool.giveBack(past);
  }

  dispose(): void {
    this.pool.dispose();
  }
}
