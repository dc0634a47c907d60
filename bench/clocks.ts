import type { Backend } from "../src/backends/backend.ts";
import type { Kernels } from "../src/backends/kernels.ts";

/** Tells `record` of each kernel call. On a device with a queue, `wait` must wait until that is empty. */
export function withClocks(
  backend: Backend,
  record: (name: string, seconds: number, given: readonly unknown[]) => void,
  wait?: () => void,
): Backend {
  const timed = Object.entries(backend.kernels).map(([name, kernel]: [string, (...given: unknown[]) => void]) => [
    name,
    (...given: unknown[]): void => {
      wait?.();
      const started = performance.now();
      kernel(...given);
      wait?.();
      record(name, (performance.now() - started) / 1000, given);
    },
  ]);
  return { ...backend, kernels: Object.fromEntries(timed) as Kernels };
}
