/** Bundles "dragoman/browser" into one folder that can be served as it is. It needs the WebAssembly kernels built. */
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { WASM_FILE } from "../src/backends/cpu/build-settings.ts";
import { PACKAGE_FOLDER } from "../src/backends/sources.ts";

const sources = join(PACKAGE_FOLDER, "src", "browser");
const outdir = join(PACKAGE_FOLDER, "dist", "bundle");

// No splitting: Vite refuses a worker of several chunks, unless it is configured for one.
const { metafile } = await build({
  absWorkingDir: sources,
  entryPoints: ["index.ts", "bundled.ts", "worker.ts", "helper.ts", { in: "../files/zip-library.ts", out: "zip" }],
  plugins: [
    {
      name: "zip-on-demand",
      setup: ({ onResolve }) =>
        onResolve({ filter: /zip-library\.ts$/ }, ({ kind }) =>
          kind === "dynamic-import" ? { path: "./zip.js", external: true } : undefined,
        ),
    },
  ],
  outdir,
  bundle: true,
  format: "esm",
  target: "es2022",
  minify: true,
  metafile: true,
});
// So the zip library, which only PyTorch's files need, is an asset to a bundler, as the WebAssembly is.
const worker = join(outdir, "worker.js");
const asAsset = 'import(/* @vite-ignore */ /* webpackIgnore: true */ new URL("./zip.js", import.meta.url).href)';
writeFileSync(worker, readFileSync(worker, "utf8").replaceAll('import("./zip.js")', asAsset));
// Node takes the same bundle.
mkdirSync(join(outdir, "..", "files"), { recursive: true });
writeFileSync(join(outdir, "..", "files", "zip-library.js"), 'export * from "../bundle/zip.js";\n');
copyFileSync(WASM_FILE, join(outdir, "kernels.wasm"));

function licenceOf(folder: string): string {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (!file) throw new Error(`${folder} has no licence`);
  return `${basename(folder)}\n\n${readFileSync(join(folder, file), "utf8")}`;
}

const packages = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const licences = Array.from(new Set(packages), (folder) => licenceOf(join(sources, folder)));
writeFileSync(join(outdir, "LICENSES.txt"), licences.join("\n\n"));

// Vite's dev server moves a dependency's script away from its worker, unless the entry is not a .js file.
for (const name of ["index", "bundled"]) writeFileSync(join(outdir, `${name}.jsx`), `export * from "./${name}.js";\n`);
