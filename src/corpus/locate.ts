/** From a corpus's name to its files, on disk or in a zip archive. */
import type { Stats } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import { codeOf, DragomanError } from "../base/errors.ts";
import { explained, nameOf, type Source } from "../files/bytes.ts";
import { isSystemClutter } from "../files/clutter.ts";
import { filesInZip, isZip } from "../files/zip.ts";
import { languageCalled } from "../languages/labels.ts";
import { type Languages, sameCode } from "../languages/language.ts";
import { pairFlag } from "../languages/pair.ts";
import type { CorpusOptions } from "./options.ts";
import { endingsOf, matchSides, pairRemedy, type Side, sideOf, statedLanguages } from "./sides.ts";
import { Unsettled } from "./unsettled.ts";

/** One file that holds both languages, or the source's file and the target's. */
type CorpusFiles = { file: Source } | { sides: Source[]; isSgml: boolean; languages?: Languages };

/** What archives hold beside a corpus. OPUS adds .ids, .scores and .xml files. */
const NOT_A_CORPUS = /^([._]|(readme|licen[cs]e|copying|citation)\b)|\.(ids|scores?|md|pdf|html?|ya?ml|dtd)$/i;

/** Resolves a file, one side of a parallel corpus, the stem that both sides share, a zip, or a name inside a zip. */
export async function locateCorpus(given: string, options: CorpusOptions): Promise<CorpusFiles> {
  // In order of name, which puts a plain file before its gzipped copy.
  const names = (await readdir(dirname(given)).catch((): string[] => [])).sort();
  const base = basename(given);
  const folder = given.slice(0, given.lastIndexOf(base));
  const path = folder + asSpeltAmong(names, base) + given.slice(folder.length + base.length);
  const found = await statOf(path);
  if (found?.isFile() && (await isZip(path))) return locateInZip(path, options);
  const zip = found ? undefined : await enclosingZip(path);
  if (zip) return locateAmong(await filesInZip(zip), zip + path.slice(zip.length).replaceAll(sep, "/"), options);

  const others = names.flatMap((name) => (folder + name === path ? [] : [folder + name]));
  if (!found?.isDirectory()) return locateAmong(found ? [path, ...others] : others, path, options);
  if (others.some((other) => sideOf(other)?.stem === path)) return locateAmong(others, path, options);
  throw new DragomanError(`${path} is a folder. Name a corpus inside it, such as ${join(path, "train.tsv")}.`);
}

/**
 * A name or a stem as the folder's listing has it. macOS stores "ö" as two characters where a keyboard gives one, and
 * it and Windows take a name in any case.
 */
function asSpeltAmong(names: readonly string[], start: string): string {
  if (names.some((name) => name.startsWith(start))) return start;
  const ignoresCase = process.platform === "win32" || process.platform === "darwin";
  const folded = (text: string): string => (ignoresCase ? text.toLowerCase() : text).normalize("NFC");
  const wanted = folded(start);
  const name = names.find((each) => folded(each).startsWith(wanted)) ?? "";
  for (let end = 1; end <= name.length; end++) if (folded(name.slice(0, end)) === wanted) return name.slice(0, end);
  return start;
}

/** Undefined if nothing is there. */
export function statOf(path: string): Promise<Stats | undefined> {
  return stat(path).catch((error) => {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw explained(error, path);
  });
}

async function enclosingZip(path: string): Promise<string | undefined> {
  const parent = dirname(path);
  const found = await statOf(parent);
  if (!found) return parent === path ? undefined : enclosingZip(parent);
  return found.isFile() && (await isZip(parent)) ? parent : undefined;
}

const sidesAmong = (files: readonly Source[], stem: string): Side[] =>
  files.flatMap((file) => sideOf(file) ?? []).filter((side) => side.stem === stem);

function locateAmong(files: readonly Source[], path: string, { languages, format }: CorpusOptions): CorpusFiles {
  const file = files.find((each) => nameOf(each) === path);
  const named = file === undefined ? undefined : sideOf(file);
  const wantsTwoFiles = format === "parallel" || format === "sgml";
  if (file !== undefined && (!named || (format && !wantsTwoFiles))) return { file };

  // Completion in a shell stops after the dot or the hyphen.
  const stem = named?.stem ?? path.replace(/[.-]$/, "");
  const sides = sidesAmong(file === undefined ? files : [file, ...files.filter((each) => each !== file)], stem);
  const stated = languages ? undefined : statedLanguages(sides);
  const direction = languages ?? stated;
  const codes = direction ? [direction.source, direction.target] : [];
  const matched = direction ? matchSides(sides, direction) : [];
  const [source, target] = matched;
  const namesOneSide = named?.role ? codes.includes(named.ending) : matched.some((side) => side?.file === file);
  if (source && target && (!named || namesOneSide)) {
    return { sides: [source.file, target.file], isSgml: source.isSgml || format === "sgml", languages: stated };
  }
  // A name like memory.en.xml or words.de.txt may be a whole corpus all the same.
  const mustBeSide = /\.sgml?(\.gz)?$/i.test(path) || codes.some((code) => sameCode(code, lastEnding(path)));
  if (file !== undefined && !mustBeSide && !wantsTwoFiles) return { file };
  throw notFound(files, path, stem, direction);
}

function notFound(files: readonly Source[], path: string, stem: string, direction?: Languages): DragomanError {
  const sides = sidesAmong(files, stem);
  const near = files.map(nameOf).filter((name) => name.startsWith(`${stem}.`) || sideOf(name)?.stem === stem);
  const found = near.length > 0 ? ` Found ${listOf(near.sort())}.` : "";
  const whole = near.find((name) => !sideOf(name));
  const remedy =
    pairRemedy(sides) ??
    (whole && `For a single file give its whole name, ${whole}.`) ??
    "Check the path, and that both sides of a parallel corpus are in one folder.";
  if (!direction) {
    const cause = sides.length > 0 ? "needs a file for each of two languages" : "does not exist";
    return new Unsettled(`${path} ${cause}.${found}`, remedy);
  }
  const matched = matchSides(sides, direction);
  const missing = [direction.source, direction.target].filter((_, index) => !matched[index]);
  const patterns = missing.map((code) => (sides[0]?.isSgml ? `${stem}-*.${code}.sgm` : `${stem}.${code}`));
  const sought = patterns.length > 0 ? `: looked for ${patterns.join(" and ")}, with or without .gz` : "";
  return new Unsettled(`The corpus ${path} was not found for ${pairFlag(direction)}${sought}.${found}`, remedy);
}

const lastEnding = (path: string): string => path.replace(/\.gz$/i, "").replace(/^.*\./, "");

const listOf = (names: readonly string[]): string => names.slice(0, 10).join(", ") + (names.length > 10 ? ", ..." : "");

/** A zip stands for the one corpus in it. */
async function locateInZip(zip: string, options: CorpusOptions): Promise<CorpusFiles> {
  const all = await filesInZip(zip);
  if (all.some((file) => [`${zip}/[Content_Types].xml`, `${zip}/mimetype`].includes(nameOf(file)))) {
    throw new DragomanError(`${zip} is a spreadsheet or another office document. Save it as CSV in UTF-8.`);
  }
  const mayBeCorpus = (name: string): boolean => !NOT_A_CORPUS.test(name) && !isSystemClutter(name);
  const files = all.filter((file) => mayBeCorpus(basename(nameOf(file))));
  const { languages } = options;
  const isLanguage = ({ ending }: Side): boolean =>
    languageCalled(ending) !== undefined || [languages?.source, languages?.target].includes(ending);
  const byStem = new Map<string, Side[]>();
  for (const side of files.flatMap((file) => sideOf(file) ?? [])) {
    if (isLanguage(side)) byStem.set(side.stem, [...(byStem.get(side.stem) ?? []), side]);
  }
  const stems = new Set([...byStem].filter(([, sides]) => endingsOf(sides).length >= 2).map(([stem]) => stem));
  const belongsToStem = (name: string): boolean =>
    stems.has(sideOf(name)?.stem ?? "") || stems.has(name.replace(/\.[\w-]+(\.gz)?$/, ""));
  const corpora = [...stems, ...files.map(nameOf).filter((name) => !belongsToStem(name))];
  if (corpora.length === 1) return locateAmong(files, corpora[0], options);
  if (corpora.length === 0) throw new DragomanError(`${zip} holds no corpus. Check that it is the right download.`);
  throw new DragomanError(`${zip} holds more than one corpus. Name one of ${listOf(corpora)}.`);
}
