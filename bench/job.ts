import type { Precision } from "../src/backends/device-names.ts";
import type { Settings } from "../src/train/recipe/settings.ts";

/** What each contender reads from standard input, as JSON. */
export interface Job {
  readonly settings: Settings;
  readonly threads: number;
  /** On a CPU. PyTorch has no int16, and answers it in float32. */
  readonly precision?: Precision;
  /** The first `warmUp` batches are not timed. */
  readonly warmUp: number;
  /** Each pair is the source's ids and the target's, with their end tokens. */
  readonly batches: readonly (readonly [source: number[], target: number[]])[][];
  /** The GPU benchmark's method: no step waits for the one before, and the timed batches go round `laps` times. */
  readonly ahead?: { readonly device: BenchDevice; readonly laps: number };
}

export type BenchDevice = "cpu" | "cuda";

export const timedTokens = ({ batches, warmUp }: Job, side: "source" | "target"): number =>
  batches
    .slice(warmUp)
    .flat()
    .reduce((sum, pair) => sum + pair[side === "source" ? 0 : 1].length, 0);

/** What each contender prints, as JSON. */
export interface Timing {
  readonly version: string;
  /** For the timed batches. */
  readonly seconds: number;
  readonly lastLoss: number;
  /** On a CPU, the process's peak resident memory. On a GPU, all that is in use on the card after the last step. */
  readonly peakBytes: number;
  /** Dragoman's seconds in each kernel. */
  readonly kernelSeconds?: Readonly<Record<string, number>>;
}

/** What a job with `ahead` gives. Its `seconds` are the median lap's. */
export interface AheadTiming extends Timing {
  readonly lapSeconds: readonly number[];
  /** The peak of PyTorch's live tensors on a GPU: without its cache, its libraries and CUDA's context. */
  readonly tensorBytes?: number;
  /** Dragoman's, for one step. */
  readonly step?: {
    /** The time to queue it in the laps, where a full queue makes the host wait for the card. */
    readonly queueMs: number;
    /** The time to queue it on an idle card: the host's own work. */
    readonly hostMs: number;
    /** Those of cuBLASLt are not among them. */
    readonly driverCalls: Readonly<Record<string, number>>;
    readonly kernels: readonly KernelTime[];
  };
}

/** From a pass that waits for each kernel, so every call includes the latency of a launch and of a wait. */
export interface KernelTime {
  readonly name: string;
  readonly calls: number;
  readonly ms: number;
}
