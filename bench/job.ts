import type { Settings } from "../src/train/settings.ts";

/** What each contender reads from standard input, as JSON. */
export interface Job {
  readonly settings: Settings;
  readonly threads: number;
  /** The first `warmUp` batches are not timed. */
  readonly warmUp: number;
  /** Each pair is the source's ids and the target's, with their end tokens. */
  readonly batches: readonly (readonly [source: number[], target: number[]])[][];
}

/** What each contender prints, as JSON. */
export interface Timing {
  readonly version: string;
  /** For the timed batches. */
  readonly seconds: number;
  readonly lastLoss: number;
  /** The process's peak resident memory. */
  readonly peakBytes: number;
  /** Dragoman's seconds in each kernel. */
  readonly kernelSeconds?: Readonly<Record<string, number>>;
}
