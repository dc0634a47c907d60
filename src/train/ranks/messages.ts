/**
 * Rank 0 runs as a single process does, and makes every decision. The others only follow its messages, so they need
 * neither the run's folder nor a clock, and a run resumes with any number of them.
 */
import { throughHost } from "../../collective/collective.ts";
import type { Mpi } from "../../collective/mpi.ts";
import { stretchesOf } from "../../model/buffers.ts";
import type { Example } from "../../model/loss.ts";
import type { Settings } from "../recipe/settings.ts";
import type { Learner } from "../step/learner.ts";

export type LeaderMessage<Result = unknown> =
  /** The weights and Adam's state follow it. */
  | { readonly kind: "start"; readonly settings: Settings }
  | { readonly kind: "step"; readonly step: number; readonly rate: number; readonly batch: Int32Array }
  | { readonly kind: "end"; readonly result: Result }
  | { readonly kind: "stop"; readonly message: string; readonly aborted: boolean };

/** All ranks call this. Rank 0 sends the message, and each of the others says whether it wants to stop. */
export async function exchange<Result>(
  mpi: Mpi,
  given: LeaderMessage<Result> | undefined,
  wantsToStop: boolean,
): Promise<{ message: LeaderMessage<Result>; stopWanted: boolean }> {
  await mpi.meet();
  const wishes = Float32Array.of(Number(wantsToStop));
  mpi.sum(wishes);
  return { message: mpi.share(given), stopWanted: wishes[0] > 0 };
}

export function shareState(mpi: Mpi, { backend, buffers: { gradients: _, ...state } }: Learner): void {
  for (const buffer of Object.values(state).flatMap((whole) => stretchesOf(whole)))
    throughHost(backend, buffer, (numbers) => mpi.broadcast(numbers));
}

/** Each sentence as its length and then its ids. */
export function packBatch(batch: readonly Example[]): Int32Array {
  const packed = new Int32Array(batch.reduce((sum, { source, target }) => sum + 2 + source.length + target.length, 0));
  let next = 0;
  const append = (sentence: Int32Array): void => {
    packed[next] = sentence.length;
    packed.set(sentence, next + 1);
    next += 1 + sentence.length;
  };
  for (const { source, target } of batch) {
    append(source);
    append(target);
  }
  return packed;
}

export function unpackBatch(packed: Int32Array): Example[] {
  let next = 0;
  const sentence = (): Int32Array => {
    const start = next + 1;
    next = start + packed[next];
    return packed.subarray(start, next);
  };
  const batch: Example[] = [];
  while (next < packed.length) batch.push({ source: sentence(), target: sentence() });
  return batch;
}
