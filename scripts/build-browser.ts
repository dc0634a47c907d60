/** Bundles "dragoman/browser" into one folder that can be served as it is. It needs the WebAssembly kernels built. */
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { WASM_FILE } from "../src/backends/cpu/build-settings.ts";
import { PACKAGE_FOLDER } from "../src/backends/sources.ts";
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

// Node takes the same bundle of the zip library.
mkdirSync(join(outdir, "..", "files"), { recursive: true });
writeFileSync(
  join(outdir, "..", "files", "zip-library.js"),
  'import zip from "../bundle/zip.js";\nexport const { ERR_EOCDR_NOT_FOUND, Reader, ZipReader } = zip();\n',
);
copyFileSync(WASM_FILE, join(outdir, "kernels.wasm"));

function licenceOf(folder: string): string {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (file) return `${basename(folder)}\n\n${readFileSync(join(folder, file), "utf8")}`;
  const stated = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const { author, license = stated.licenses?.[0].type } = stated;
  if (!license) throw new Error(`${folder} has no licence`);
  return `${basename(folder)}\n\n${license} licence. By ${author?.name ?? author}.\n`;
}

const inputs = [...worker, helper.metafile, entries.metafile].flatMap((metafile) => Object.keys(metafile.inputs));
const packages = inputs.flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
const licences = Array.from(new Set(packages), (folder) => licenceOf(join(sources, folder)));
writeFileSync(join(outdir, "LICENSES.txt"), licences.join("\n\n"));

// Vite's dev server moves a dependency's script away from its worker, unless the entry is not a .js file.
for (const name of ENTRIES) writeFileSync(join(outdir, `${name}.jsx`), `export * from "./${name}.js";\n`);
