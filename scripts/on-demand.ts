/**
 * Libraries that the browser's worker fetches when it first needs them. Vite refuses a worker of several chunks, so each
 * is one file that imports nothing, and is an asset to a bundler, as the WebAssembly is. None holds any of our own code,
 * so a class such as DragomanError exists once.
 */
import { fileURLToPath } from "node:url";
import type { Plugin } from "esbuild";

const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

/** Those of languages/number-words.ts. A translation needs two. */
const SPELLERS = "cs-CZ da-DK de-DE en-US es-ES fr-FR it-IT nb-NO nl-NL pl-PL pt-PT ro-RO ru-RU sv-SE tr-TR uk-UA";

/** By the name of the file that each becomes. */
export const LIBRARIES = {
  html: "parse5",
  entities: "entities/decode",
  icu: "@formatjs/icu-messageformat-parser",
  zip: pathOf("../src/files/zip-library.ts"),
  ...Object.fromEntries(SPELLERS.split(" ").map((tag) => [`numbers-${tag.slice(0, 2)}`, `n2words/${tag}`])),
};

/**
 * Outside the worker, bundlers follow an `import()` themselves, so there each format is a part, and what they share is in
 * parts of its own. A package's build for workers is taken, since it needs no DOM.
 */
export const IN_PARTS = { splitting: true, chunkNames: "parts/[name]-[hash]", conditions: ["worker", "module"] };

const [ASSET, STAND_IN] = ["dragoman-asset:", "on-demand"];

/** A module with the library's exports, which waits for its file. Only an `import()` may lead to it. */
function standIn(name: string, exports: readonly string[]): string {
  return `import { notFetched } from "./not-fetched.ts";
    export const { ${exports.join(", ")} } = await import("${ASSET}${name}").catch(notFetched("${name}.js"));`;
}

/** `exportsOf` gives the names in a library's file. */
export const onDemand = (exportsOf: (name: string) => readonly string[]): Plugin => ({
  name: STAND_IN,
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /./ }, ({ path }) => {
      if (path.startsWith(ASSET)) return { path, external: true };
      const wanted = path.endsWith("/zip-library.ts") ? LIBRARIES.zip : path;
      const name = Object.entries(LIBRARIES).find(([, library]) => library === wanted)?.[0];
      return name === undefined ? undefined : { path: name, namespace: STAND_IN };
    });
    onLoad({ filter: /./, namespace: STAND_IN }, ({ path }) => ({
      contents: standIn(path, exportsOf(path)),
      resolveDir: pathOf("../src/browser"),
    }));
  },
});

/** Bundlers know an asset by this very form of words, whose comments would not outlast minifying. */
export const withAssets = (script: string): string =>
  script.replace(
    new RegExp(`import\\("${ASSET}([\\w-]+)"\\)`, "g"),
    'import(/* @vite-ignore */ /* webpackIgnore: true */ new URL("./$1.js", import.meta.url).href)',
  );
