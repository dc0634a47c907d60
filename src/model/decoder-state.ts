import type { Pass } from "../ops/pass.ts";
import type { Attend } from "./transformer.ts";

/** The past of a hypothesis that has no token yet. */
export const NO_PAST = -1;

/** One step's new pasts, and how each layer sees and records them. */
export interface Extension {
  readonly pasts: Int32Array;
  attend(layer: number): Attend;
}

/**
 * What the decoder's layers remember of the hypotheses' tokens so far. A past is a number that stays valid, whatever
 * other steps are taken, until it is released. Several rows may continue the same one.
 */
export interface DecoderState {
  /** Starts a step in which row r adds a token to `parents[r]`. */
  extend(pass: Pass, parents: Int32Array): Extension;
  release(past: number): void;
  /** Ends every past, and returns the memory. It can be used again. */
  dispose(): void;
}
