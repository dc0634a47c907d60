/**
 * `npm run open-text -- DOWNLOADS TATOEBA OUT [TEST_FILE...]`: turns openly licensed sources into English text and
 * English-German pairs to distill from. docs/distilling.md says how to download them.
 */
import { createWriteStream, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { inScratchFolder } from "../../bench/scratch.ts";
import { DragomanError } from "../../src/base/errors.ts";
import { counted } from "../../src/base/wording.ts";
import { type Pair, readAllPairs } from "../../src/corpus/corpus.ts";
import { readAllLines } from "../../src/files/lines.ts";
import { chromiumPairs } from "./chromium.ts";
import { helpPairs, interfacePairs } from "./libreoffice.ts";
import { manualPairs } from "./manuals.ts";
import { mozillaPairs } from "./mozilla.ts";
import { bySentence, filesIn, withoutTags } from "./text.ts";

/** Whole, Europarl would outweigh Wikipedia, though its language is far narrower. */
const ONE_SPEECH_IN = 4;

const [downloads, tatoeba, out, ...testFiles] = process.argv.slice(2);

const wordsOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\d]+/gu, "");

/** Knows the sentences of the test and validation sets, whatever their case and punctuation. */
class HeldOut {
  private constructor(private readonly known: ReadonlySet<string>) {}

  static async read(): Promise<HeldOut> {
    const sets = await Promise.all(["test.tsv", "valid.tsv"].map((name) => readAllPairs(join(tatoeba, name), {})));
    const others = await Promise.all(testFiles.map((path) => readAllLines(path)));
    return new HeldOut(new Set([...sets.flat(2), ...others.flat()].map(wordsOf)));
  }

  has = (sentence: string): boolean => this.known.has(wordsOf(sentence));

  /** Every stop is tried as the end of a sentence, and as that of an abbreviation. */
  isIn(paragraph: string): boolean {
    const pieces = paragraph.split(/[.!?]["'”’)]* /).map(wordsOf);
    return pieces.some((piece, i) => this.known.has(piece) || this.known.has(piece + pieces[i + 1]));
  }
}

async function write(name: string, batches: AsyncIterable<string[]> | Iterable<string[]>): Promise<void> {
  let count = 0;
  async function* text(): AsyncGenerator<string> {
    for await (const lines of batches) {
      count += lines.length;
      yield lines.map((line) => `${line}\n`).join("");
    }
  }
  await pipeline(text, createGzip({ level: 1 }), createWriteStream(join(out, name)));
  console.log(`${name}: ${counted(count, "line")}`);
}

async function* wikipedia(heldOut: HeldOut): AsyncGenerator<string[]> {
  const folder = join(downloads, "wikipedia/Data/Dataset1");
  for (const name of filesIn(folder, /wiki_\d+$/)) {
    const lines = await readAllLines(join(folder, name));
    yield lines.filter((line) => line !== "" && !/^<\/?doc\b/.test(line) && !heldOut.isIn(line));
  }
}

function* europarl(heldOut: HeldOut): Generator<string[]> {
  const folder = join(downloads, "europarl/xml-files");
  let speeches = 0;
  for (const name of filesIn(folder, /\.xml$/)) {
    // WMT keeps the last quarter of 2000 for testing.
    if (/^ep-00-1[0-2]-/.test(name)) continue;
    yield readFileSync(join(folder, name), "utf8")
      .split("<Speaker ")
      .filter(() => speeches++ % ONE_SPEECH_IN === 0)
      .flatMap((speech) => Array.from(speech.matchAll(/<en>(.*?)<\/en>/gs), ([, markup]) => withoutTags(markup)))
      // What is left of a speaker's name, party and language: ". – (DE) Mr President".
      .map((line) =>
        line.replace(
          /^(?:(?:on behalf of|in writing|rapporteur|author|member of)[^.]{0,60}\.)?[\s.,–-]*(?:\([A-Z]{2}\) ?)?/,
          "",
        ),
      )
      .filter((line) => line !== "" && !heldOut.isIn(line));
  }
}

await inScratchFolder(async (scratch) => {
  if (out === undefined) throw new DragomanError("Name three folders: the downloads, Tatoeba's files, and the output.");
  mkdirSync(out, { recursive: true });
  const heldOut = await HeldOut.read();
  const writePairs = (name: string, pairs: readonly Pair[]): Promise<void> => {
    const usable = pairs.filter((pair) => pair[0] !== pair[1] && !pair.some(heldOut.has));
    return write(`${name}.en-de.tsv.gz`, [[...new Set(usable.map((pair) => pair.join("\t")))]]);
  };

  const debian = join(downloads, "debian");
  await writePairs("tatoeba", await readAllPairs(join(tatoeba, "train.tsv.gz"), {}));
  await writePairs("interface", (await interfacePairs(debian, scratch)).flatMap(bySentence));
  await writePairs("help", [...helpPairs(debian)].flatMap(bySentence));
  await writePairs("apps", [...chromiumPairs(debian), ...mozillaPairs(debian)].flatMap(bySentence));
  await writePairs("manuals", [...manualPairs(debian)].flatMap(bySentence));
  await write("europarl.en.txt.gz", europarl(heldOut));
  await write("wikipedia.en.txt.gz", wikipedia(heldOut));
});
