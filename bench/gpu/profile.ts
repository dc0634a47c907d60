/** Where a piece of work spends its time and its calls. The instruments are put in place for that work alone. */
import type { Backend } from "../../src/backends/backend.ts";
import { cardOf } from "../../src/backends/cuda/backend.ts";
import type { Card } from "../../src/backends/cuda/card.ts";
import type { Product } from "../../src/backends/kernels.ts";
import { withClocks } from "../clocks.ts";
import type { KernelTime } from "../job.ts";

async function withReplaced(target: object, replacements: object, work: () => Promise<unknown>): Promise<void> {
  const original = { ...target };
  Object.assign(target, replacements);
  await work().finally(() => Object.assign(target, original));
}

export async function countDriverCalls(
  { driver }: Card,
  work: () => Promise<unknown>,
): Promise<Record<string, number>> {
  const counts: Record<string, number> = {};
  const counting = Object.entries(driver).map(([name, call]) => [
    name,
    (...values: unknown[]): void => {
      counts[name] = (counts[name] ?? 0) + 1;
      call(...values);
    },
  ]);
  await withReplaced(driver, Object.fromEntries(counting), work);
  return counts;
}

/** "NT 512x2048": which factors are transposed, and the two sizes that are not the number of tokens. */
const shapeOf = ({ a, out, transposeA, transposeB }: Product): string =>
  `${transposeA ? "T" : "N"}${transposeB ? "T" : "N"} ${a.columns}x${out.columns}`;

/** Waits for each kernel, and gives the means over `repeats`, slowest first. Products are told apart by shape. */
export async function profileKernels(
  backend: Backend,
  repeats: number,
  work: () => Promise<unknown>,
): Promise<KernelTime[]> {
  const totals = new Map<string, { calls: number; seconds: number }>();
  const record = (kernel: string, took: number, [first]: readonly unknown[]): void => {
    const name = kernel === "multiply" ? `${kernel} ${shapeOf(first as Product)}` : kernel;
    const { calls = 0, seconds = 0 } = totals.get(name) ?? {};
    totals.set(name, { calls: calls + 1, seconds: seconds + took });
  };
  const { kernels } = withClocks(backend, record, () => cardOf(backend)?.synchronize());
  // Kernels that are gathered for a graph would run only after their clocks had stopped.
  const asUnit = backend.asUnit && ((unit: () => void): void => unit());
  await withReplaced(backend, { asUnit }, () => withReplaced(backend.kernels, kernels, work));
  return [...totals]
    .map(([name, { calls, seconds }]) => ({ name, calls: calls / repeats, ms: (1000 * seconds) / repeats }))
    .sort((a, b) => b.ms - a.ms);
}
