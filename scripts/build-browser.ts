/** Bundles "dragoman/browser" into one folder that can be served as it is. It needs the WebAssembly kernels built. */
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { WASM_FILE } from "../src/backends/cpu/build-settings.ts";
import { PACKAGE_FOLDER } from "../src/backends/sources.ts";

const outdir = join(PACKAGE_FOLDER, "dist", "bundle");

// No splitting: Vite refuses a worker of several chunks, unless it is configured for one.
await build({
  absWorkingDir: join(PACKAGE_FOLDER, "src", "browser"),
  entryPoints: ["index.ts", "bundled.ts", "worker.ts", "helper.ts"],
  outdir,
  bundle: true,
  format: "esm",
  target: "es2022",
  minify: true,
});
copyFileSync(WASM_FILE, join(outdir, "kernels.wasm"));

// Vite's dev server moves a dependency's script away from its worker, unless the entry is not a .js file.
for (const name of ["index", "bundled"]) writeFileSync(join(outdir, `${name}.jsx`), `export * from "./${name}.js";\n`);
