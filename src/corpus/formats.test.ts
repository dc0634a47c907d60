import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { PAIRS, read, rowsOf, zipOf } from "../../test/support/corpora.ts";
import { scratchFolder } from "../../test/support/folders.ts";
import { DragomanError } from "../base/errors.ts";
import type { Pair } from "./pair.ts";

const quoted = (cell: string): string => `"${cell.replaceAll('"', '""')}"`;
const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const each = (pairs: readonly Pair[], write: (pair: Pair) => string): string => `${pairs.map(write).join("\n")}\n`;
const csv = (delimiter: string) => (pairs: readonly Pair[]) => {
  const cell = (text: string): string => (text.includes(delimiter) || text.includes('"') ? quoted(text) : text);
  return { "a.csv": `de${delimiter}en\n${each(pairs, ([en, de]) => cell(de) + delimiter + cell(en))}` };
};
const tuv = (language: string, text: string): string => `<tuv xml:lang="${language}"><seg>${escaped(text)}</seg></tuv>`;
const sgml = (pairs: readonly Pair[], side: number): string =>
  `<srcset>\n${each(pairs, (pair) => `<seg id="1">${escaped(pair[side])}</seg>`)}</srcset>`;

const writers: Record<string, (pairs: readonly Pair[]) => Record<string, string>> = {
  parallel: (pairs) => ({ "a.en": each(pairs, ([en]) => en), "a.de": each(pairs, ([, de]) => de) }),
  "quoted TSV": (pairs) => ({ "a.tsv": rowsOf([["en", "de"], ...pairs].map((row) => row.map(quoted))) }),
  CSV: csv(","),
  "CSV with semicolons": csv(";"),
  "JSON Lines": (pairs) => ({ "a.jsonl": each(pairs, ([en, de]) => JSON.stringify({ translation: { de, en } })) }),
  TMX: (pairs) => ({
    "a.tmx": `<tmx><body>${each(pairs, ([en, de]) => `<tu>${tuv("en", en)}${tuv("de", de)}</tu>`)}</body></tmx>`,
  }),
  SGML: (pairs) => ({ "a-src.en.sgm": sgml(pairs, 0), "a-ref.de.sgm": sgml(pairs, 1) }),
};

const savings: ((text: string) => Buffer)[] = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text) => gzipSync(text),
];

const awkward = fc.constantFrom(...`"',;|&<>\\ e\u0308\u2028`, '""', "&amp;", "</seg>", "]]>", "__proto__", "</s>");
const sentence = fc
  .string({ unit: fc.oneof(awkward, fc.string({ unit: "grapheme", minLength: 1, maxLength: 1 })) })
  .map((text) => `${text}.`);

function written(folder: string, files: Record<string, Buffer>, zipped = false): string {
  const entries = Object.entries(zipped ? { "a.zip": zipOf(files) } : files);
  for (const [name, bytes] of entries) writeFileSync(join(folder, name), bytes);
  return join(folder, entries[0][0]);
}

test.for(Object.keys(writers))("any pairs survive as %s, however the file is saved", async (format) => {
  const folder = scratchFolder();
  const somePairs = fc.array(fc.tuple(sentence, sentence), { minLength: 1 });
  const property = fc.asyncProperty(somePairs, fc.constantFrom(...savings), fc.boolean(), async (pairs, save, zip) => {
    const files = Object.entries(writers[format](pairs)).map(([name, text]) => [name, save(text)]);
    const path = written(folder, Object.fromEntries(files), zip);
    expect(await read(path, "en-de")).toEqual(pairs.map((pair) => pair.map((text) => text.normalize("NFC").trim())));
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test.for([...Object.keys(writers), "zip"])("damaged %s is read or refused, and never crashes", async (format) => {
  const folder = scratchFolder();
  const files = format === "zip" ? { "a.zip": zipOf(writers.parallel(PAIRS)) } : writers[format](PAIRS);
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('"<>&,\n\t')));
  const property = fc.asyncProperty(fc.array(fc.tuple(fc.nat(1000), byte), { maxLength: 4 }), async (changes) => {
    const damaged = Object.entries(files).map(([name, content]) => {
      const bytes = Buffer.from(content);
      for (const [at, value] of changes) bytes[at % bytes.length] = value;
      return [name, bytes];
    });
    const outcome = await read(written(folder, Object.fromEntries(damaged)), "en-de").catch((error) => error);
    if (!Array.isArray(outcome)) expect(outcome).toBeInstanceOf(DragomanError);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});
