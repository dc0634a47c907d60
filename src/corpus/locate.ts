import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { codeOf, DragomanError } from "../errors.ts";
import { type Languages, pairFlag, sameCode } from "./languages.ts";

/** The files that a corpus's name stands for. */
export type CorpusFiles = { format: "tsv"; path: string } | { format: "parallel"; source: string; target: string };

/** A file named like `train.en` or `train.en.gz`. */
interface Side {
  path: string;
  stem: string;
  ending: string;
}

/** Resolves a file, one side of a parallel corpus, or the stem that both sides share. */
export async function locateCorpus(path: string, languages?: Languages): Promise<CorpusFiles> {
  const kind = await kindOf(path);
  const named = kind === "file" ? sideOf(path) : undefined;
  const codes = languages ? [languages.source, languages.target] : [];
  const namesOneSide = named !== undefined && codes.some((code) => sameCode(code, named.ending));
  if (kind === "file" && !namesOneSide) return { format: "tsv", path };

  // Completion in a shell stops after the dot.
  const stem = named?.stem ?? (kind === "missing" ? path.replace(/\.$/, "") : path);
  const sides = await sidesOf(stem);
  const [source, target] = codes.map((code) =>
    (named ? [named, ...sides] : sides).find((side) => sameCode(side.ending, code)),
  );
  if (source && target) return { format: "parallel", source: source.path, target: target.path };

  if (kind === "folder" && sides.length === 0) {
    throw new DragomanError(`${path} is a folder. Name a corpus inside it, such as ${join(path, "train.tsv")}.`);
  }
  const found = sides.length > 0 ? ` Found ${sides.map((side) => side.path).join(", ")}.` : "";
  if (!languages) throw new DragomanError(`${path} is not a file.${found} ${remedy(sides)}`);
  const missing = codes.filter((_, index) => ![source, target][index]).map((code) => `${stem}.${code}`);
  throw new DragomanError(
    `The corpus ${path} was not found for ${pairFlag(languages)}: ` +
      `looked for ${missing.join(" and ")}, with or without .gz.${found} ${remedy(sides)}`,
  );
}

function remedy(sides: readonly Side[]): string {
  const table = sides.find((side) => /^(tsv|txt)$/i.test(side.ending));
  if (table) return `For a tab-separated file give its whole name, ${table.path}.`;
  const [source, target] = new Set(sides.map((side) => side.ending));
  if (target === undefined) return "Check the path, and that both sides of a parallel corpus are in one folder.";
  const flags = [pairFlag({ source, target }), pairFlag({ source: target, target: source })];
  return `Give the source and target languages with --pair ${flags.join(" or --pair ")}.`;
}

async function kindOf(path: string): Promise<"file" | "folder" | "missing"> {
  try {
    return (await stat(path)).isDirectory() ? "folder" : "file";
  } catch (error) {
    // Reading the file explains any other failure.
    return codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR" ? "missing" : "file";
  }
}

function sideOf(path: string): Side | undefined {
  const match = /^(.+)\.([\w-]+)$/.exec(path.replace(/\.gz$/i, ""));
  return match ? { path, stem: match[1], ending: match[2] } : undefined;
}

/** The files that share a stem, in order of name, which puts a plain file before its gzipped copy. */
async function sidesOf(stem: string): Promise<Side[]> {
  const names = await readdir(dirname(stem)).catch(() => []);
  return names.sort().flatMap((name) => {
    const side = sideOf(name);
    return side?.stem === basename(stem) ? [{ ...side, stem, path: join(dirname(stem), name) }] : [];
  });
}
