/** Runs the functions of in-page.ts in Chromium, on an isolated page. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import { launchChromium } from "./chromium.ts";
import type * as InPage from "./in-page.ts";
import { ISOLATION, serveSite } from "./site.ts";

export const BUNDLE_FOLDER = join(PACKAGE_FOLDER, "dist", "bundle");

/** The files that plain text from English to German does not need. */
export function isOnDemand(path: string): boolean {
  if (path.startsWith("parts/")) return !readFileSync(join(BUNDLE_FOLDER, "index.js"), "utf8").includes(path);
  return (
    path === "LICENSES.txt" ||
    /^(html|icu|shortlist|sampling|zip|bergamot|files|numbers-(?!en|de)\w+)\.jsx?$/.test(path)
  );
}

export const gzippedBytes = (folder: string, isCounted = (path: string): boolean => !isOnDemand(path)): number =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => isCounted(path) && statSync(join(folder, path)).isFile())
    .reduce((sum, path) => sum + gzipSync(readFileSync(join(folder, path))).length, 0);

export type Run = <Name extends keyof typeof InPage>(
  name: Name,
  job: Parameters<(typeof InPage)[Name]>[0],
) => Promise<Awaited<ReturnType<(typeof InPage)[Name]>>>;

export async function onStage(folders: Record<string, string>, work: (run: Run) => Promise<void>): Promise<void> {
  const bench = join(PACKAGE_FOLDER, "build", "bench", "browser");
  await build({ entryPoints: [fileURLToPath(new URL("in-page.ts", import.meta.url))], outdir: bench });
  const site = await serveSite({ ...folders, bench, dragoman: BUNDLE_FOLDER }, ISOLATION);
  const browser = await launchChromium();
  console.log(`Chromium ${browser.version()}`);
  try {
    await work(async (name, job) => {
      const page = await browser.newPage();
      await page.goto(site.url);
      const call = `import("/bench/in-page.js").then((module) => module.${name}(${JSON.stringify(job)}))`;
      return page.evaluate<never>(call).finally(() => page.close());
    });
  } finally {
    await browser.close();
    site.close();
  }
}
