/**
 * Bundles what runs in Node into dist/node, since loading hundreds of small modules was half of every start. What the
 * sources reach by `import()` stays in files of its own.
 */
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type BuildOptions, build, type Metafile, type OutputFile, type Plugin } from "esbuild";
import { PACKAGE_FOLDER } from "../src/backends/sources.ts";
import { licencesIn } from "./licences.ts";

/** As deep as src/backends, so PACKAGE_FOLDER holds there, and flat, so each worker lies beside what starts it. */
const outdir = join(PACKAGE_FOLDER, "dist", "node");

/** The entries of a group share their code. The more they are, the smaller its pieces, so the command stands alone. */
const GROUPS = [
  ["cli/main"],
  ["index", "serve/file-worker", "train/data/worker", "collective/heartbeat", "backends/cpu/node-helper"],
  // Not public. Tests and benchmarks reach them in a build, or in an installed package.
  ["backends/backend", "backends/devices", "backends/cpu/native", "backends/cpu/native-library", "train/data/preparer"],
];

/** The few parts of large packages that are used. Each is bundled once, for all groups. */
const LIBRARIES = ["files/zip-library", "languages/eld-library", "store/hub/hub-library"];

/** Dependencies that every start needs. The others are loaded from node_modules, where a user can update them. */
const BUNDLED = [
  "@exodus/bytes",
  "commander",
  "detect-libc",
  "env-paths",
  "fastest-levenshtein",
  "n2words",
  "pbf",
  "zod",
];

const { dependencies } = JSON.parse(readFileSync(join(PACKAGE_FOLDER, "package.json"), "utf8"));

/** These serve other functions of Hugging Face's client, but would be kept for the sake of their side effects. */
const withoutUnused: Plugin = {
  name: "without-unused",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^@huggingface\/(tasks|xetchunk)|-jit$/ }, () => ({
      external: true,
      sideEffects: false,
    })),
};

const librariesApart: Plugin = {
  name: "libraries-apart",
  setup: (bundler) =>
    bundler.onResolve({ filter: /-library\.ts$/ }, ({ path }) => {
      const name = basename(path, ".ts");
      return LIBRARIES.some((each) => basename(each) === name) ? { path: `./${name}.js`, external: true } : undefined;
    }),
};

async function bundle(
  entries: readonly string[],
  more: BuildOptions,
): Promise<{ metafile: Metafile; outputFiles: OutputFile[] }> {
  return build({
    absWorkingDir: PACKAGE_FOLDER,
    entryPoints: entries.map((entry) => `src/${entry}.ts`),
    outdir,
    entryNames: "[name]",
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
    ...more,
    metafile: true,
    write: false,
  });
}

/** A translator's worker is a plain script, since V8 can keep the bytecode of one. See worker/node-start.ts. */
const AS_SCRIPT: BuildOptions = {
  format: "cjs",
  outExtension: { ".js": ".cjs" },
  external: ["koffi", "undici"],
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "moduleUrl" },
  plugins: [withoutUnused],
  // V8 holds the source for good.
  ...{ minifyWhitespace: true, minifySyntax: true, lineLimit: 120 },
};

const builds = await Promise.all([
  bundle(LIBRARIES, { plugins: [withoutUnused], minify: true, charset: "utf8" }),
  bundle(["worker/node-worker"], {
    ...AS_SCRIPT,
    banner: { js: "(function (require, moduleUrl) {" },
    footer: { js: "})" },
  }),
  bundle(["worker/node-start"], {
    ...AS_SCRIPT,
    banner: { js: '"use strict"; const moduleUrl = require("node:url").pathToFileURL(__filename).href;' },
  }),
  ...GROUPS.map((entries, group) =>
    bundle(entries, {
      splitting: true,
      chunkNames: `[name]-${group}-[hash]`,
      plugins: [librariesApart],
      // For the bundled packages that are CommonJS.
      banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
    }),
  ),
]);

const files = new Map([
  ...builds.flatMap(({ outputFiles }) => outputFiles.map(({ path, text }) => [path, text] as const)),
  [
    join(outdir, "LICENSES.txt"),
    licencesIn(
      builds.map(({ metafile }) => metafile),
      PACKAGE_FOLDER,
    ),
  ],
  // Where earlier releases had them.
  [join(outdir, "..", "cli", "main.js"), '#!/usr/bin/env node\nimport "../node/main.js";\n'],
  [join(outdir, "..", "index.js"), 'export * from "./node/index.js";\n'],
]);
// Every run of the tests builds, so what has not changed is left alone: another program may be loading it.
for (const [path, text] of files) {
  mkdirSync(dirname(path), { recursive: true });
  if (!existsSync(path) || readFileSync(path, "utf8") !== text) writeFileSync(path, text);
}
for (const name of readdirSync(outdir)) if (!files.has(join(outdir, name))) rmSync(join(outdir, name));
