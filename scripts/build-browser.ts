/** Bundles "dragoman/browser" into one folder that can be served as it is. It needs the WebAssembly kernels built. */
import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { WASM_FILE } from "../src/backends/cpu/build-settings.ts";
import { PACKAGE_FOLDER } from "../src/backends/sources.ts";
import { licencesIn } from "./licences.ts";
import { buildWorker, IN_PARTS } from "./on-demand.ts";

const sources = join(PACKAGE_FOLDER, "src", "browser");
const outdir = join(PACKAGE_FOLDER, "dist", "bundle");

const ENTRIES = ["index", "bundled", "files"];
const settings = {
  absWorkingDir: sources,
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  metafile: true,
} as const;

rmSync(outdir, { recursive: true, force: true });
const worker = await buildWorker(settings);
const helper = await build({ ...settings, entryPoints: ["helper.ts"] });
const entries = await build({ ...settings, ...IN_PARTS, entryPoints: ENTRIES.map((name) => `${name}.ts`) });

copyFileSync(WASM_FILE, join(outdir, "kernels.wasm"));

writeFileSync(join(outdir, "LICENSES.txt"), licencesIn([...worker, helper.metafile, entries.metafile], sources));

// Vite's dev server moves a dependency's script away from its worker, unless the entry is not a .js file.
for (const name of ENTRIES) writeFileSync(join(outdir, `${name}.jsx`), `export * from "./${name}.js";\n`);
