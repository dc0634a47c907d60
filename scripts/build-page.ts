/** Bundles the page twice: for `dragoman serve`, and for `dragoman export --format web`. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, build } from "esbuild";
import { PACKAGE_FOLDER } from "../src/backends/sources.ts";
import { SERVED_PAGE_FOLDER } from "../src/serve/page.ts";
import { DEVICE_PAGE_FOLDER } from "../src/store/web.ts";
import { IN_PARTS } from "./on-demand.ts";

async function buildPage(script: string, outdir: string, more: BuildOptions = {}): Promise<void> {
  rmSync(outdir, { recursive: true, force: true });
  await build({
    absWorkingDir: join(PACKAGE_FOLDER, "web"),
    entryPoints: [{ in: script, out: "page" }, "page.css", "index.html", "icon.svg"],
    loader: { ".html": "copy", ".svg": "copy" },
    outdir,
    bundle: true,
    format: "esm",
    target: "es2022",
    minify: true,
    ...more,
  });
}

await buildPage("served.ts", SERVED_PAGE_FOLDER);
await buildPage("device.ts", DEVICE_PAGE_FOLDER, IN_PARTS);
