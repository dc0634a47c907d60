import { allocateMatrix, type Backend } from "../backends/backend.ts";
import type { FloatType, Matrix } from "../backends/matrix.ts";
import type { Arena } from "./arena.ts";

const FEWEST_ROWS = 64;

/** A matrix for each layer, whose rows are lent one by one. A number stands for that row in every layer. */
export class RowPool {
  private readonly matrices: Matrix[] = [];
  /** The last row returned is the likeliest to be in the processor's cache still. */
  private readonly returned: number[] = [];
  private everLent = 0;

  constructor(
    private readonly backend: Backend,
    private readonly layers: number,
    private readonly columns: number,
    private readonly type: FloatType = backend.working,
  ) {}

  /** Their contents are undefined. The matrices may move. */
  take(count: number, arena: Arena): Int32Array {
    const rows = new Int32Array(count);
    for (let i = 0; i < count; i++) rows[i] = this.returned.pop() ?? this.everLent++;
    if (this.everLent > (this.matrices[0]?.rows ?? 0)) this.grow(arena);
    return rows;
  }

  giveBack(row: number): void {
    this.returned.push(row);
  }

  layer(index: number): Matrix {
    return this.matrices[index];
  }

  /** Ends every loan, and returns the memory. The pool can be used again. */
  dispose(): void {
    for (const { address } of this.matrices.splice(0)) this.backend.free(address);
    this.returned.length = this.everLent = 0;
  }

  /** A layer at a time, so that little is held twice. */
  private grow(arena: Arena): void {
    const { backend, matrices } = this;
    const inPlace = matrices[0] && arena.indices(new Int32Array(matrices[0].rows).map((_, row) => row));
    for (let layer = 0; layer < this.layers; layer++) {
      const larger = allocateMatrix(
        backend,
        Math.max(FEWEST_ROWS, Math.ceil(1.5 * this.everLent)),
        this.columns,
        this.type,
      );
      if (inPlace) {
        backend.kernels.scatterRows(larger, inPlace, matrices[layer]);
        backend.free(matrices[layer].address);
      }
      matrices[layer] = larger;
    }
  }
}
