/** Bundles the part of Hugging Face's client that is used, over what tsc made of src/store/hub/hub-library.ts. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build, type Plugin } from "esbuild";
import { PACKAGE_FOLDER } from "../src/backends/sources.ts";

const licence = readFileSync(join(PACKAGE_FOLDER, "node_modules/@huggingface/hub/LICENSE"), "utf8");

/** Its own dependencies serve other functions, but would be kept for the sake of their side effects. */
const alone: Plugin = {
  name: "alone",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^@huggingface\/(tasks|xetchunk)|-jit$/ }, () => ({
      external: true,
      sideEffects: false,
    })),
};

await build({
  absWorkingDir: PACKAGE_FOLDER,
  entryPoints: ["src/store/hub/hub-library.ts"],
  outfile: "dist/store/hub/hub-library.js",
  bundle: true,
  format: "esm",
  platform: "node",
  plugins: [alone],
  banner: { js: `/* From @huggingface/hub.\n\n${licence}*/` },
});
