/** Sums a gradient over all ranks, a few layers at a time, while the backward pass is still at work on earlier ones. */
import { bytesOf, columnsOf, type Matrix } from "../../backends/matrix.ts";
import type { Collective } from "../../collective/collective.ts";
import { stretchesOf } from "../../model/buffers.ts";
import type { Layout } from "../../model/layout.ts";

export class GradientSums {
  /** Where each bucket starts in the buffer. The first holds the embeddings, whose gradient is the last to be whole. */
  private readonly starts = [0];
  /** The buckets before this one have yet to be sent. */
  private unsent: number;

  constructor(
    private readonly collective: Collective,
    layout: Layout,
    private readonly gradients: Matrix,
  ) {
    for (const offset of layout.layerOffsets) {
      const sizes = [offset - this.starts[this.starts.length - 1], gradients.columns - offset];
      if (Math.min(...sizes) >= collective.bucketNumbers) this.starts.push(offset);
    }
    this.unsent = this.starts.length;
  }

  get overlaps(): boolean {
    return this.starts.length > 1;
  }

  /** From then on the step cannot be started again. */
  get hasBegun(): boolean {
    return this.unsent < this.starts.length;
  }

  /** A batch's last backward pass has reached this gradient. Layers lie in the buffer in order, so later ones are whole. */
  reached({ address }: Matrix): void {
    const offset = (address - this.gradients.address) / bytesOf(this.gradients.type, 1);
    while (this.starts[this.unsent - 1] > offset) this.sendNext();
  }

  /** Sends the rest, with the losses. Every rank sends the same buckets, even one that had no rows. */
  finish(losses: Matrix): void {
    while (this.unsent > 0) this.sendNext();
    this.collective.startSum(losses);
    this.collective.finishSums();
    this.unsent = this.starts.length;
  }

  private sendNext(): void {
    const end = this.starts[this.unsent] ?? this.gradients.columns;
    const start = this.starts[--this.unsent];
    for (const stretch of stretchesOf(columnsOf(this.gradients, start, end - start))) this.collective.startSum(stretch);
  }
}
