/** Finds the locale files of two languages, from the name of either or from one with `{lang}` in it. */
import { existsSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { sep } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { peek, readBytes } from "../files/bytes.ts";
import { baseLanguage, bestMatch, type Languages } from "../languages/language.ts";
import { Unsettled } from "./unsettled.ts";

const LANG = "{lang}";
const KEYED = /\.(json|xml|ya?ml|arb|strings)$/i;
/** What may follow a language in a file's name. Android writes a region as "rBR". */
const REST_OF_CODE = String.raw`(?:[-_](?:Latn|Cyrl|Arab|Hans|Hant))?(?:[-_](?:r?[a-z]{2}|\d{3}))?`;

const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** By its ending, and for JSON and XML by its start, since those may be corpora of other kinds. */
async function isLocaleFile(path: string): Promise<boolean> {
  if (!KEYED.test(path) || !existsSync(path) || !statSync(path).isFile()) return false;
  if (!/\.(json|xml)$/i.test(path)) return true;
  const { head, chunks } = await peek(readBytes(path));
  await chunks.next();
  await chunks.return(undefined);
  return /^\s*(\{\s*[\r\n]|\/[/*])|<resources[\s>]/.test(new TextDecoder(getBOMEncoding(head) ?? "utf-8").decode(head));
}

/** The path with `{lang}` for the last code of either language in it. */
function patternOf(path: string, { source, target }: Languages): string | undefined {
  const codes = [source, target].flatMap((code) => [code.split(/[-_]/)[0], baseLanguage(code)]).map(literally);
  const parts = path.split(sep === "/" ? /(?<=\/)/ : /(?<=[\\/])/);
  const [folder, name] = [parts.slice(0, -3).join(""), parts.slice(-3).join("")];
  const code = new RegExp(String.raw`(?<![a-z\d])(?:${codes.join("|")})${REST_OF_CODE}(?![a-z\d])`, "gi");
  const last = name.match(code)?.at(-1);
  return last && folder + name.replace(code, (found) => (found === last ? LANG : found));
}

/** The files that fit a pattern, by their codes. One without a code, as Android's `values` is, goes by "". */
async function filesFitting(pattern: string): Promise<Map<string, string>> {
  const at = pattern.indexOf(LANG);
  const folder = pattern.slice(0, Math.max(pattern.lastIndexOf("/", at), pattern.lastIndexOf(sep, at)) + 1);
  const [before, after] = pattern.slice(folder.length).split(/[\\/]/)[0].split(LANG).map(literally);
  const fitting = new RegExp(`^${before}([A-Za-z][\\w-]*)${after}$`);
  const names = await readdir(folder || ".").catch((): string[] => []);
  const files = names.flatMap((name): [string, string][] => {
    const code = fitting.exec(name)?.[1];
    if (code === undefined) return [];
    return [[code === "Base" ? "" : code.replace(/-r(?=[A-Z]{2}$)/, "-"), pattern.replaceAll(LANG, code)]];
  });
  return new Map(
    [["", pattern.replace(/[-_.]\{lang\}/g, "")], ...files].filter(([, path]) => existsSync(path)) as typeof files,
  );
}

/**
 * The source's file and the target's, or only the target's if that holds both languages. Undefined if the name is no
 * locale file's and has no `{lang}`.
 */
export async function localeFilesOf(given: string, languages?: Languages): Promise<string[] | undefined> {
  const isPattern = given.includes(LANG) && !existsSync(given);
  if (!isPattern && !(await isLocaleFile(given))) return undefined;
  if (!languages) {
    throw new Unsettled(`${given} has the strings of one language.`, "Name the two to pair, as in --pair en-de.");
  }
  const pattern = isPattern ? given : patternOf(given, languages);
  const remedy = `Write ${LANG} where the names of the two languages' files differ, as in 'locales/${LANG}.json'.`;
  if (!pattern) {
    throw new Unsettled(`${given} is named for neither ${languages.source} nor ${languages.target}.`, remedy);
  }
  const files = await filesFitting(pattern);
  const codes = [...files.keys()].filter((code) => code !== "");
  const named = codes.filter((code) => files.get(code) === given);
  const sharesLanguage = baseLanguage(languages.source) === baseLanguage(languages.target);
  const [source, target] = [languages.source, languages.target].map((wanted, side) => {
    const code = (sharesLanguage ? undefined : bestMatch(wanted, named)) ?? bestMatch(wanted, codes);
    return code === undefined && side === 1 ? undefined : files.get(code ?? "");
  });
  const isKeyed = KEYED.test(pattern);
  if (source && target && (isKeyed || /\.(po|xlf|xliff)$/i.test(pattern))) return [source, target];
  if (target && !isKeyed) return [target];
  const found = codes.length > 0 ? ` It was found for ${codes.slice(0, 50).join(", ")}.` : "";
  const missing = target ? languages.source : languages.target;
  throw new Unsettled(`${pattern} was not found for ${missing}.${found}`, isPattern ? "Check the path." : remedy);
}
