import type { KernelTime } from "../job.ts";

/** "multiply 16.2, addNorm 2.1, ...", with products of all shapes as one. results.jsonl has them apart. */
export function describeKernels(kernels: readonly KernelTime[]): string {
  const totals = new Map<string, number>();
  for (const { name, ms } of kernels) {
    const [kernel] = name.split(" ");
    totals.set(kernel, (totals.get(kernel) ?? 0) + ms);
  }
  const slowestFirst = [...totals].sort(([, a], [, b]) => b - a);
  return slowestFirst.map(([name, ms]) => `${name} ${ms.toFixed(2)}`).join(", ");
}
