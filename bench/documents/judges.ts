/** The programs that open documents, as judges of a translated one, and a comparison that uses none of our readers. */
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, parse } from "node:path";
import { pathToFileURL } from "node:url";
import { lacking as missing } from "../../src/formats/codes.ts";
import { unzipped } from "../../test/support/documents.ts";
import { complaintsOf, type Judge, lacking } from "../formats/judges.ts";

export const libreOffice: Judge = {
  name: "LibreOffice",
  lacks: () => lacking("soffice", "libreoffice-writer and libreoffice-impress"),
  faults({ output, scratch }) {
    const profile = `-env:UserInstallation=${pathToFileURL(scratch)}`;
    const complaints = complaintsOf(
      "soffice",
      profile,
      "--headless",
      "--convert-to",
      "pdf",
      "--outdir",
      scratch,
      output,
    );
    // It exits with 0 when it cannot load a file.
    return existsSync(join(scratch, `${parse(output).name}.pdf`)) ? complaints : ["It made no PDF."];
  },
};

const EPUBCHECK = "/usr/share/java/epubcheck.jar";

/** Without their lines and columns, which a translation moves. */
function errorsIn(book: string): string[] {
  const { stdout, stderr } = spawnSync("java", ["-jar", EPUBCHECK, book], { encoding: "utf8" });
  if (!/Messages: /.test(stdout + stderr)) throw new Error(`epubcheck did not finish:\n${stderr}`);
  const errors = stderr.split("\n").filter((line) => /^(FATAL|ERROR|WARNING)\(/.test(line));
  return errors.map((line) => line.replace(/: \S*\.epub/, ": ").replace(/\(-?\d+,-?\d+\)/, ""));
}

export const epubcheck: Judge = {
  name: "epubcheck, new errors and warnings",
  lacks: () => (existsSync(EPUBCHECK) ? undefined : "epubcheck"),
  faults: ({ source, output }) => missing(errorsIn(output), errorsIn(source)),
};

/** Runs are merged and cut anew, and with them their properties. Editors work the rest out again. */
const RUNS =
  /<(w|a):rPr\b[^>]*\/>|<(w|a):rPr\b.*?<\/\2:rPr>|<\/?([wa]:[rt]|text:(span|s|soft-page-break)|w:(proofErr|lastRenderedPageBreak))(?=[\s/>])[^>]*>/gs;
const LINKS_IN_RUNS = /<a:hlinkClick [^>]*>/g;
const TRANSLATED = /\s(\w+:)?(alt|title|descr|tooltip|lang|language|country|content|summary)=("[^"]*"|'[^']*')/g;

function tagsIn(xml: string): string[] {
  const tags = [...(xml.replace(RUNS, "").match(/<[^>]*>/g) ?? []), ...new Set(xml.match(LINKS_IN_RUNS))];
  return tags.map((tag) => tag.replace(TRANSLATED, ""));
}

export const markup: Judge = {
  name: "members, tags, links, pictures and fields",
  faults({ source, output }) {
    const [before, after] = [source, output].map((path) => unzipped(readFileSync(path)));
    return Object.keys({ ...before, ...after }).flatMap((name) => {
      if (before[name] === after[name]) return [];
      if (!before[name]?.includes("</") || !after[name]) return [`${name} has changed`];
      const [had, has] = [before[name], after[name]].map(tagsIn);
      return [
        ...missing(had, has).map((tag) => `${name} lost ${tag}`),
        ...missing(has, had).map((tag) => `${name} gained ${tag}`),
      ];
    });
  },
};
