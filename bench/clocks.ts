import type { Backend } from "../src/backends/backend.ts";
import type { NativeLibrary } from "../src/backends/cpu/native-library.ts";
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
  // Kernels that were held back would seem to take no time.
  return { ...backend, together: undefined, kernels: Object.fromEntries(timed) as Kernels };
}

/** The same for the native kernels, by their C++ names. It leaves the order of the backend's work as it is. */
export function withNativeClocks(
  library: NativeLibrary,
  record: (name: string, seconds: number, slots: Float64Array) => void,
): NativeLibrary {
  return {
    ...library,
    kernel(set, name) {
      const kernel = library.kernel(set, name);
      return (team, slots) => {
        const started = performance.now();
        kernel(team, slots);
        record(name, (performance.now() - started) / 1000, slots);
      };
    },
  };
}
