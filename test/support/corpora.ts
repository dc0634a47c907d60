import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { type Corpus, type Pair, parseLanguages, type ReadingOptions, readAllPairs } from "../../src/corpus/corpus.ts";
import { scratchFolder } from "./folders.ts";

type Files = Record<string, string | Buffer>;

export const PAIRS: Pair[] = [
  ["The ferry is late.", "Die Fähre hat Verspätung."],
  ["We wait, then.", "Dann warten wir."],
];
export const [ENGLISH, GERMAN] = [0, 1].map((side) => PAIRS.map((pair) => `${pair[side]}\n`).join(""));
export const rowsOf = (rows: readonly (readonly string[])[]): string =>
  rows.map((row) => `${row.join("\t")}\n`).join("");
export const ROWS = rowsOf(PAIRS);
export const SWAPPED = rowsOf(PAIRS.map((pair) => pair.toReversed()));

/** Writes the files into a scratch folder, and returns it. */
export function folderOf(files: Files): string {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

export const fileOf = (name: string, content: string | Buffer): string => join(folderOf({ [name]: content }), name);

export function read(corpus: Corpus, pair?: string, options: ReadingOptions = {}): Promise<Pair[]> {
  return readAllPairs(corpus, { ...options, languages: pair ? parseLanguages(pair) : undefined });
}

/** A zip archive of deflated files. `statedSize` replaces their real sizes, and `flags` is 1 for a password. */
export function zipOf(files: Files, { statedSize, flags = 0 }: { statedSize?: number; flags?: number } = {}): Buffer {
  const u16 = (...values: number[]): Buffer => Buffer.from(Uint16Array.from(values).buffer);
  const u32 = (...values: number[]): Buffer => Buffer.from(Uint32Array.from(values).buffer);
  const [bodies, directory]: Buffer[][] = [[], []];
  let offset = 0;
  for (const [fileName, content] of Object.entries(files)) {
    // A gzip file is ten bytes of header, the deflated data, the checksum and the size.
    const gzip = gzipSync(content);
    const [name, data] = [Buffer.from(fileName), gzip.subarray(10, -8)];
    const sizes = u32(gzip.readUInt32LE(gzip.length - 8), data.length, statedSize ?? Buffer.byteLength(content));
    const header = [u16(20, flags, 8, 0, 0), sizes, u16(name.length, 0)];
    bodies.push(Buffer.concat([u32(0x04034b50), ...header, name, data]));
    directory.push(Buffer.concat([u32(0x02014b50), u16(20), ...header, u16(0, 0, 0), u32(0, offset), name]));
    offset += bodies[bodies.length - 1].length;
  }
  const listing = Buffer.concat(directory);
  const end = [u32(0x06054b50), u16(0, 0, bodies.length, bodies.length), u32(listing.length, offset), u16(0)];
  return Buffer.concat([...bodies, listing, ...end]);
}
