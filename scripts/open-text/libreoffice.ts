/** English-German pairs from LibreOffice's packages. */
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeHTML } from "entities";
import { type Pair, readAllPairs } from "../../src/corpus/corpus.ts";
import { sentencesOf } from "../../src/text/split/sentences.ts";

const tidy = (text: string): string => text.replace(/\s+/g, " ").trim();
export const withoutTags = (markup: string): string =>
  tidy(decodeHTML(markup.replace(/<br>/g, " ").replace(/<[^>]*>/g, "")));

export const filesIn = (folder: string, name: RegExp): string[] =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => name.test(path))
    .sort();

/** A paragraph and its translation, sentence by sentence. If their sentences do not match up, it gives none. */
export function bySentence([english, german]: Pair): Pair[] {
  const split = (text: string, language: string): string[] =>
    sentencesOf({ text, marks: new Map() }, language).map(({ start, end }) => text.slice(start, end));
  const [sources, targets] = [split(english, "en"), split(german, "de")];
  const pairs = sources.map((source, i): Pair => [source, targets[i] ?? ""]);
  const fits = ([source, target]: Pair): boolean =>
    target.length < 2 * source.length + 20 && source.length < 1.5 * target.length + 10;
  return sources.length === targets.length && pairs.every(fits) ? pairs : [];
}

/** A page in either language has the same ids for its paragraphs and headings. */
export function* helpPairs(unpacked: string): Generator<Pair> {
  const folder = join(unpacked, "usr/share/libreoffice/help");
  const paragraphsOf = (path: string): Map<string, string> => {
    // Text that the page's script shows only on a Mac or in one program stands beside its default.
    const page = readFileSync(path, "utf8").replace(
      /<span hidden="true" id="(?!default)[^>]*>(?:<span[^>]*>[^<]*<\/span>|[^<])*<\/span>/g,
      "",
    );
    const found = page.matchAll(/<(p|h\d) id="((?:par|hd)_id\w+)"(?! class="\w*code)[^>]*>(.*?)<\/\1>/gs);
    return new Map(Array.from(found, ([, , id, markup]) => [id, withoutTags(markup)]));
  };
  for (const page of filesIn(join(folder, "en-US"), /^text.*\.html$/)) {
    if (!existsSync(join(folder, "de", page))) continue;
    const german = paragraphsOf(join(folder, "de", page));
    for (const [id, english] of paragraphsOf(join(folder, "en-US", page))) yield [english, german.get(id) ?? ""];
  }
}

/** The sign of a menu's access key is ~ or _ before a letter. A translator takes it off before its model reads a label. */
const withoutAccessKey = (label: string): string =>
  label.replace(/ ?\([~_]\w\)/g, "").replace(/^([^~_]*)[~_](?=[\p{L}\d][^~_]*$)/u, "$1");

/** gettext's msgunfmt turns each compiled catalogue back into a PO file, in `scratch`. */
export async function interfacePairs(unpacked: string, scratch: string): Promise<Pair[]> {
  const [folder, po] = [join(unpacked, "usr/lib/libreoffice/program/resource/de"), join(scratch, "de.po")];
  const catalogues: Pair[][] = [];
  for (const name of filesIn(folder, /\.mo$/)) {
    execFileSync("msgunfmt", [join(folder, name), "--output-file", po], { stdio: "ignore" });
    catalogues.push(await readAllPairs(po, { languages: { source: "en", target: "de" } }));
  }
  return catalogues
    .flat()
    .map(([english, german]) => [tidy(withoutAccessKey(english)), tidy(withoutAccessKey(german))]);
}
