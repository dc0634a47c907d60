/** A program that puts the kernels' case table through an installed package's native library, on any system. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { failuresOf } from "../kernels/agreement.ts";
import { CASE_TABLE } from "../kernels/cases/table.ts";
import { checkPackedKernels } from "../kernels/packed-checks.ts";

const installed = (file: string) =>
  import(pathToFileURL(join(import.meta.dirname, "node_modules/dragoman/dist/node", file)).href);
const { loadNativeLibrary } = await installed("native-library.js");
const { createNativeBackend } = await installed("native.js");

const library = await loadNativeLibrary();
const failures: Record<string, string[]> = {};
for (const set of library.instructionSets) {
  const backend = createNativeBackend(library, set, 2);
  failures[set] = failuresOf(Object.values(CASE_TABLE).flat(), backend);
  for (const type of ["float32", "int8"] as const) checkPackedKernels(backend, type);
  backend.dispose();
}
console.log(JSON.stringify({ origin: library.origin, path: library.path, failures }));
