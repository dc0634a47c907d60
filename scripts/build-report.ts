/** Bundles the script and the style that go into every report.html. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { BUNDLE_FOLDER } from "../src/report/html.ts";

const uplotLicence = readFileSync(createRequire(import.meta.url).resolve("uplot/LICENSE"), "utf8");

await build({
  absWorkingDir: fileURLToPath(new URL("../src/report/page", import.meta.url)),
  entryPoints: ["main.ts", "style.css"],
  outdir: BUNDLE_FOLDER,
  bundle: true,
  minify: true,
  // A browser reads CRLF as LF, and the script would then not match its hash.
  banner: { js: `/*! The charts are drawn by uPlot. ${uplotLicence.replace(/\s+/g, " ")}*/` },
});
