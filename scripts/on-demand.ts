/**
 * What the browser's worker fetches when it first needs it. Vite refuses a worker of several chunks, so each is one file
 * that imports nothing, and is an asset to a bundler, as the WebAssembly is. Its default export takes the modules that the
 * worker holds already, so a class such as DragomanError exists once, and gives the module's exports.
 */
import { writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type BuildOptions, build, type Metafile, type Plugin } from "esbuild";

const SOURCES = fileURLToPath(new URL("../src", import.meta.url));

/** Those of languages/number-words.ts. A translation needs two. */
const SPELLERS = "cs-CZ da-DK de-DE en-US es-ES fr-FR it-IT nb-NO nl-NL pl-PL pt-PT ro-RO ru-RU sv-SE tr-TR uk-UA";

/** By the name of the file that each becomes. The worker must reach them through `import()` alone. */
const ON_DEMAND: Readonly<Record<string, string>> = {
  html: join(SOURCES, "formats/html/translate-html.ts"),
  icu: join(SOURCES, "formats/icu/translate-icu.ts"),
  shortlist: join(SOURCES, "store/shortlist-file.ts"),
  sampling: join(SOURCES, "decode/general-searcher.ts"),
  zip: join(SOURCES, "files/zip-library.ts"),
  bergamot: join(SOURCES, "store/bergamot/read.ts"),
  ...Object.fromEntries(SPELLERS.split(" ").map((tag) => [`numbers-${tag.slice(0, 2)}`, `n2words/${tag}`])),
};

/**
 * Outside the worker, bundlers follow an `import()` themselves, so there each format is a part, and what they share is in
 * parts of its own. A package's build for workers is taken, since it needs no DOM.
 */
export const IN_PARTS = { splitting: true, chunkNames: "parts/[name]-[hash]", conditions: ["worker", "module"] };

const ASSET = "dragoman-asset:";

/** Leaves out of a bundle each import that `rename` gives a name. It is told a package's name, or a file's whole path. */
const leavingOut = (rename: (module: string) => string | undefined): Plugin => ({
  name: "leaving-out",
  setup: (bundler) =>
    bundler.onResolve({ filter: /./ }, ({ path, resolveDir, kind }) => {
      const name = kind === "entry-point" ? undefined : rename(path.startsWith(".") ? resolve(resolveDir, path) : path);
      return name === undefined ? undefined : { path: name, external: true };
    }),
});

const onDemand = leavingOut((module) => {
  const name = Object.keys(ON_DEMAND).find((each) => ON_DEMAND[each] === module);
  return name && ASSET + name;
});

/** Bundlers know an asset by this very form of words, whose comments would not outlast minifying. */
const withAssets = (script: string): string =>
  script.replace(
    new RegExp(`import\\("${ASSET}([\\w-]+)"\\)`, "g"),
    'whenFetched("$1.js", import(/* @vite-ignore */ /* webpackIgnore: true */ new URL("./$1.js", import.meta.url).href))',
  );

/** Writes worker.js and the files that it fetches. */
export async function buildWorker(
  settings: BuildOptions & { absWorkingDir: string; outdir: string; metafile: true },
): Promise<Metafile[]> {
  const { absWorkingDir, outdir } = settings;
  const core = await build({ ...settings, entryPoints: ["worker.ts"], plugins: [onDemand], write: false });
  // Of a shared module the worker keeps every export, which for a package such as zod is far too much.
  const held = Object.keys(core.metafile.inputs)
    .filter((path) => !path.includes("node_modules"))
    .map((path) => resolve(absWorkingDir, path));
  const idOf = (path: string): string => `./${relative(SOURCES, path).replaceAll("\\", "/")}`;
  const parts = await build({
    ...settings,
    entryPoints: ON_DEMAND,
    format: "cjs",
    banner: { js: "const module = {}; export default (require) => {" },
    footer: { js: "return module.exports; };" },
    plugins: [leavingOut((path) => (held.includes(path) ? idOf(path) : undefined))],
  });
  const asked = Object.values(parts.metafile.outputs).flatMap(({ imports }) => imports.map(({ path }) => path));
  const shared = [...new Set(asked)];
  const contents = `import "./browser/worker.ts";
    import { notFetched } from "./browser/not-fetched.ts";
    ${shared.map((id, i) => `import * as shared${i} from "${id}";`).join("\n")}
    const shared = { ${shared.map((id, i) => `"${id}": shared${i}`).join(", ")} };
    globalThis.whenFetched = (name, file) => file.then((part) => part.default((id) => shared[id]), notFetched(name));`;
  const worker = await build({
    ...settings,
    stdin: { contents, resolveDir: SOURCES },
    plugins: [onDemand],
    write: false,
  });
  const script = withAssets(worker.outputFiles[0].text);
  if (script.includes(ASSET)) throw new Error(`Only import() may reach ${Object.values(ON_DEMAND).join(", ")}`);
  writeFileSync(join(outdir, "worker.js"), script);
  return [worker.metafile, parts.metafile];
}
