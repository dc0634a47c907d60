/**
 * T5 (Raffel et al., 2020) adds nothing to its embeddings. Instead, each head of self-attention adds a learned number to
 * a score, by how far the key is from the query. All layers of a stack share those numbers.
 */
import { allocateMatrix, write } from "../../backends/backend.ts";
import type { Scoring } from "../../ops/attention.ts";
import type { StackName, Variant } from "../blocks.ts";

/** The first half of the buckets hold one distance each. The others grow geometrically, up to the farthest distance. */
function bucketAmong(count: number, distance: number, farthest: number): number {
  const exact = count >> 1;
  if (distance < exact) return distance;
  // Where a bucket begins at a whole distance, rounding must not leave that distance in the one before.
  const steps = ((count - exact) * Math.log(distance / exact)) / Math.log(farthest / exact) + 1e-9;
  return Math.min(count - 1, exact + Math.floor(steps));
}

/** For keys from `farthest` before the query to as far after it. The encoder has half of its buckets for each side. */
export function bucketsByDistance(stack: StackName, count: number, farthest: number): Int32Array {
  return Int32Array.from({ length: 2 * farthest + 1 }, (_, i) => {
    const after = i - farthest;
    if (stack === "decoder") return bucketAmong(count, Math.max(0, -after), farthest);
    return bucketAmong(count >> 1, Math.abs(after), farthest) + (after > 0 ? count >> 1 : 0);
  });
}

export const relativePositions: Variant = ({ backend, architecture, weights }, before) => {
  if (architecture.positions !== "relative") return undefined;
  const [encoder, decoder] = (["encoder", "decoder"] as const).map((stack): Scoring => {
    const values = bucketsByDistance(stack, architecture.distanceBuckets, architecture.farthestDistance);
    const buckets = { ...allocateMatrix(backend, 1, values.length, "int32"), values };
    write(backend, buckets, values);
    const table = weights[stack].distances;
    return { ...before.scoring(stack), relative: table && { table, buckets } };
  });
  const scorings = { encoder, decoder, cross: before.scoring("cross") };
  return { positions: () => undefined, scoring: (attention) => scorings[attention] };
};
