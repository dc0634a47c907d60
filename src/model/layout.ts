/** Where each parameter lies in a flat buffer. Weights, gradients and Adam's moments each have one such buffer. */
import { allocateMatrix, type Backend } from "../backends/backend.ts";
import { type Matrix, matrixWithin } from "../backends/matrix.ts";
import { DragomanError } from "../base/errors.ts";
import { formatNumber } from "../base/wording.ts";
import type { Parameter } from "../ops/pass.ts";
import { blendBuffers, clear } from "./buffers.ts";
import type { ModelConfig } from "./config.ts";
import { type Declaration, type Weights, weightTree } from "./weights.ts";

/** Every parameter starts on a cache line. The gaps hold zeros. */
const ALIGNMENT = 16;
/** Kernels count columns in 32 bits. */
const MOST_IN_A_TENSOR = 2_000_000_000;
/** Of a packed product. The config bounds the other widths by itself. */
const MOST_INPUTS = 65_536;

const NOWHERE: Parameter = { value: { type: "float32", address: 0, rows: 0, columns: 0, stride: 0 } };

export interface Slot extends Declaration {
  readonly offset: number;
  readonly count: number;
}

export interface DeviceWeights extends Weights {
  /** Brings the working copy up to date. It is called once for each batch, so the weights may change between any two. */
  refresh(): void;
}

export class Layout {
  readonly slots: Slot[] = [];
  /** Of a buffer, gaps included. */
  private length = 0;

  constructor(private readonly config: ModelConfig) {
    if (config.heads * config.dV > MOST_INPUTS)
      throw new DragomanError(
        `heads times dV is ${config.heads * config.dV}, and the limit is ${MOST_INPUTS}. Lower one.`,
      );
    weightTree(config, (declaration) => {
      const count = declaration.shape.reduce((product, size) => product * size);
      if (count > MOST_IN_A_TENSOR) {
        const [held, most] = [count, MOST_IN_A_TENSOR].map(formatNumber);
        throw new DragomanError(
          `${declaration.name} would have ${held} parameters, and the limit for one tensor is ${most}. Make it smaller.`,
        );
      }
      this.slots.push({ ...declaration, offset: this.length, count });
      this.length += Math.ceil(count / ALIGNMENT) * ALIGNMENT;
      return NOWHERE;
    });
  }

  get parameterCount(): number {
    return this.slots.reduce((sum, slot) => sum + slot.count, 0);
  }

  /** Where each layer starts, the encoder's first. */
  get layerOffsets(): number[] {
    return this.slots.filter(({ name }) => name.endsWith(".self.input.weight")).map(({ offset }) => offset);
  }

  /** A buffer of zeros, which `backend.free(buffer.address)` returns. */
  allocate(backend: Backend): Matrix {
    const buffer = allocateMatrix(backend, 1, this.length);
    clear(backend, buffer);
    return buffer;
  }

  /** The parameters as views of these buffers, and of a working copy where the device needs one. */
  tree(backend: Backend, values: Matrix, gradients?: Matrix): DeviceWeights {
    const copy =
      backend.working === backend.real ? undefined : allocateMatrix(backend, 1, this.length, backend.working);
    let next = 0;
    const weights = weightTree(this.config, () => {
      const slot = this.slots[next++];
      return {
        value: viewOf(values, slot),
        gradient: gradients && viewOf(gradients, slot),
        working: copy && viewOf(copy, slot),
      };
    });
    return { ...weights, refresh: () => copy && blendBuffers(backend, copy, 0, values, 1) };
  }
}

export function viewOf(buffer: Matrix, { offset, count, shape }: Slot): Matrix {
  const columns = shape[shape.length - 1];
  return matrixWithin(buffer, offset, count / columns, columns);
}
