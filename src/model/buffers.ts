/** Work on whole buffers of parameters. Kernels count columns in 32 bits, so a long buffer goes a stretch at a time. */
import type { Backend } from "../backends/backend.ts";
import { columnsOf, type Matrix } from "../backends/matrix.ts";

export const LONGEST_STRETCH = 2 ** 30;

export function stretchesOf(buffer: Matrix, longest = LONGEST_STRETCH): Matrix[] {
  return Array.from({ length: Math.ceil(buffer.columns / longest) }, (_, i) => {
    const stretch = columnsOf(buffer, i * longest, Math.min(longest, buffer.columns - i * longest));
    return { ...stretch, stride: stretch.columns };
  });
}

export function clear({ kernels }: Backend, buffer: Matrix): void {
  for (const stretch of stretchesOf(buffer)) kernels.fill(stretch, 0);
}

/** out = keep * out + weight * x */
export function blendBuffers({ kernels }: Backend, out: Matrix, keep: number, x: Matrix, weight: number): void {
  const from = stretchesOf(x);
  for (const [i, stretch] of stretchesOf(out).entries()) kernels.blend(stretch, keep, from[i], weight);
}
