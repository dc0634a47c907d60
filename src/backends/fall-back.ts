/** What becomes of a model that does not fit on a GPU. */
import { DragomanError } from "../base/errors.ts";
import { type Backend, OutOfMemory } from "./backend.ts";

/** Beside the weights, for the search of one long sentence. Larger batches are split. */
const SEARCH_BYTES = 256 * 2 ** 20;

/** A GPU that `auto` has picked. */
export interface Replaceable extends Backend {
  /** Says why the GPU is not used, and opens the next device. */
  openNext(reason: unknown): Promise<Backend>;
}

/** Calls `load` with the backend, or else with the next one, and returns that which took it. Any other is disposed of. */
export async function loadWhereItFits(
  backend: Backend | Replaceable,
  load: (backend: Backend) => Promise<void>,
): Promise<Backend> {
  try {
    await load(backend);
    if ("openNext" in backend) backend.free(backend.allocate(SEARCH_BYTES));
    return backend;
  } catch (error) {
    backend.dispose();
    if (!(error instanceof OutOfMemory && backend.downloadLater)) throw error;
    const cause = "the model does not fit in the GPU's free memory";
    if ("openNext" in backend) return loadWhereItFits(await backend.openNext(cause), load);
    throw new DragomanError(`The device cuda is too small: ${cause}. Use --device cpu, or a smaller model.`);
  }
}
