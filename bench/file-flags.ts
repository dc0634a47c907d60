import { join } from "node:path";
import { PACKAGE_FOLDER } from "../src/backends/sources.ts";

/** As users run it. From the sources, the compiler's time and memory would be measured too. */
export const BUILT_COMMAND = join(PACKAGE_FOLDER, "dist/cli/main.js");

/** The flags of the benchmarks that translate real files. */
export const FILE_FLAGS = {
  model: { type: "string", default: "google-t5/t5-small" },
  target: { type: "string", default: "de" },
  beam: { type: "string", default: "4" },
  threads: { type: "string", default: "2" },
  out: { type: "string" },
} as const;
