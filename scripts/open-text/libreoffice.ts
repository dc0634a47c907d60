/** English-German pairs from LibreOffice's packages. */
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Pair, readAllPairs } from "../../src/corpus/corpus.ts";
import { byId, filesIn, tidy, withoutTags } from "./text.ts";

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
    yield* byId(paragraphsOf(join(folder, "en-US", page)), paragraphsOf(join(folder, "de", page)));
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
