import type { LibraryHandle } from "koffi";
import { DragomanError } from "../../base/errors.ts";

/** A call into CUDA that did not succeed. */
export class CudaError extends DragomanError {
  constructor(
    readonly call: string,
    readonly status: number,
    readonly explanation: string,
  ) {
    super(`${call} failed: ${explanation} (status ${status}).`);
  }
}

/** A library's functions. Each throws a CudaError unless its status is 0, so no status can go unchecked. */
export type Calls<Functions> = { readonly [Name in keyof Functions]: (...values: unknown[]) => void };

export function bindCalls<Functions extends Record<string, string>>(
  library: LibraryHandle,
  functions: Functions,
  explain: (status: number) => string,
): Calls<Functions> {
  const entries = Object.entries(functions).map(([name, parameters]) => {
    const call: (...values: unknown[]) => number = library.func(`int ${name}(${parameters})`);
    const checkedCall = (...values: unknown[]): void => {
      const status = call(...values);
      if (status !== 0) throw new CudaError(name, status, explain(status));
    };
    return [name, checkedCall];
  });
  return Object.fromEntries(entries);
}

export const hasStatus = (error: unknown, status: number): boolean =>
  error instanceof CudaError && error.status === status;

/** Text that C wrote into a buffer. */
export const textIn = (bytes: Uint8Array): string => new TextDecoder().decode(bytes).split("\0")[0];
