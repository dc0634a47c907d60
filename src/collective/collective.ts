import type { Backend } from "../backends/backend.ts";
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

/** The host's copy is reused, and small enough to stay in the cache. */
const STRETCH = 2 ** 17;
let copy: Float32Array | undefined;

/** Calls `change` on a copy of each stretch of a float32 vector, and writes that back. */
export function throughHost(backend: Backend, vector: Matrix, change: (numbers: Float32Array) => void): void {
  if (vector.type !== "float32") throw new RangeError(`Ranks exchange float32, not ${vector.type}`);
  copy ??= new Float32Array(STRETCH);
  for (let first = 0; first < vector.columns; first += STRETCH) {
    const { address, columns } = columnsOf(vector, first, Math.min(STRETCH, vector.columns - first));
    const numbers = copy.subarray(0, columns);
    backend.download(address, numbers);
    change(numbers);
    backend.upload(address, numbers);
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
