/** Bundles the part of eld that the server detects languages with. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { PACKAGE_FOLDER } from "../src/backends/sources.ts";

const licence = readFileSync(join(PACKAGE_FOLDER, "node_modules", "eld", "LICENSE"), "utf8");

await build({
  entryPoints: [join(PACKAGE_FOLDER, "src", "serve", "eld-library.ts")],
  outfile: join(PACKAGE_FOLDER, "dist", "serve", "eld-library.js"),
  bundle: true,
  minify: true,
  format: "esm",
  charset: "utf8",
  banner: { js: `/*! eld, by Nito T.M., minified. ${licence.replace(/\s+/g, " ")}*/` },
});
