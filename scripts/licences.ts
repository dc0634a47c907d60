/** The licences of the packages that went into a bundle. */
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Metafile } from "esbuild";

function licenceOf(folder: string): string {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (file) return `${basename(folder)}\n\n${readFileSync(join(folder, file), "utf8")}`;
  const stated = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const { author, license = stated.licenses?.[0].type } = stated;
  if (!license) throw new Error(`${folder} has no licence`);
  return `${basename(folder)}\n\n${license} licence. By ${author?.name ?? author}.\n`;
}

/** `workingFolder` is that of the builds. */
export function licencesIn(builds: readonly Metafile[], workingFolder: string): string {
  const inputs = builds.flatMap((metafile) => Object.keys(metafile.inputs));
  const packages = inputs.flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
  return Array.from(new Set(packages), (folder) => licenceOf(join(workingFolder, folder))).join("\n\n");
}
