/** The files that a run translates. */
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import ignore from "ignore";
import { DragomanError, messageOf } from "../base/errors.ts";
import { statOf } from "../files/output.ts";
import { hasKnownEnding } from "../formats/registry.ts";

export interface SourceFile {
  readonly name: string;
  /** Within the folder that was given, with slashes. For a file that was given, its last part. */
  readonly path: string;
  readonly folder?: string;
}

/** Tools' own files, which hold no text for readers. A pattern such as "!_category_.json" takes one in again. */
const PASSED_OVER = [
  ...[".*", "node_modules/", "package.json", "package-lock.json", "tsconfig*.json", "robots.txt", "requirements*.txt"],
  ...["_category_.*", "_config.yml", "mkdocs.yml"],
];

async function walk(folder: string, within: string, isIgnored: (path: string) => boolean): Promise<SourceFile[]> {
  const entries = await readdir(join(folder, within), { withFileTypes: true }).catch((error: unknown) => {
    throw new DragomanError(`${join(folder, within)} could not be read: ${messageOf(error)}. Check its permissions.`);
  });
  const files: SourceFile[][] = [];
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const [path, name] = [within + entry.name, join(folder, within, entry.name)];
    if (isIgnored(entry.isDirectory() ? `${path}/` : path)) continue;
    // A link to a folder is not followed, since it may lead in a circle.
    if (entry.isDirectory()) files.push(await walk(folder, `${path}/`, isIgnored));
    else if (entry.isFile() || (await statOf(name))?.isFile()) files.push([{ name, path, folder }]);
  }
  return files.flat();
}

/** `others` are the files in folders that have no format, such as pictures. */
export async function findSources(
  given: readonly string[],
  exclude: readonly string[] = [],
): Promise<{ sources: SourceFile[]; others: SourceFile[] }> {
  const patterns = ignore({ allowRelativePaths: true }).add([...PASSED_OVER, ...exclude]);
  const found = new Map<string, SourceFile>();
  for (const name of given) {
    const stats = await statOf(name);
    if (!stats) throw new DragomanError(`${name} does not exist. Check the path.`);
    const files = stats.isDirectory()
      ? await walk(name, "", (path) => patterns.ignores(path))
      : [{ name, path: basename(name) }];
    for (const file of files) if (!found.has(join(file.name))) found.set(join(file.name), file);
  }
  const isSource = ({ name, folder }: SourceFile): boolean => !folder || (hasKnownEnding(name) && !/\.gz$/i.test(name));
  return {
    sources: [...found.values()].filter(isSource),
    others: [...found.values()].filter((file) => !isSource(file)),
  };
}
