import { type Backend, read, write } from "../backends/backend.ts";
import { columnsOf, type Matrix } from "../backends/matrix.ts";
import type { Mpi } from "./mpi.ts";

/** The processes that train one model together. All make the same calls, in the same order. */
export interface Collective {
  /** From 0. */
  readonly rank: number;
  readonly size: number;
  /** For people: "NCCL 2.27". */
  readonly transport: string;
  /** The fewest numbers worth a sum of their own. Infinity, unless a sum runs beside the work that is queued after it. */
  readonly bucketNumbers: number;
  /** Replaces a vector, once the work queued so far is done, by its sum over all ranks. */
  startSum(vector: Matrix): void;
  /** Work that is queued from now on sees every sum. */
  finishSums(): void;
}

/** Bounds the host's copy. */
const NUMBERS_AT_A_TIME = 2 ** 20;

/** Calls `change` on a copy of each stretch of a float32 vector, and writes that back. */
export function throughHost(backend: Backend, vector: Matrix, change: (numbers: Float32Array) => void): void {
  for (let first = 0; first < vector.columns; first += NUMBERS_AT_A_TIME) {
    const stretch = columnsOf(vector, first, Math.min(NUMBERS_AT_A_TIME, vector.columns - first));
    const numbers = read(backend, stretch);
    if (!(numbers instanceof Float32Array)) throw new RangeError(`Ranks exchange float32, not ${vector.type}`);
    change(numbers);
    write(backend, stretch, numbers);
  }
}

/** Sums pass through the host, so this serves any device. */
export function mpiCollective(mpi: Mpi, backend: Backend): Collective {
  return {
    rank: mpi.rank,
    size: mpi.size,
    transport: mpi.name,
    bucketNumbers: Infinity,
    startSum: (vector) => throughHost(backend, vector, (numbers) => mpi.sum(numbers)),
    finishSums() {},
  };
}
