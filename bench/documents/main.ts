/** Real documents through `dragoman translate`: what the programs that open them say, and what a whole book costs. */
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { formatOf, loadFormat } from "../../src/formats/registry.ts";
import { FILE_FLAGS } from "../file-flags.ts";
import { report } from "../formats/judges.ts";
import { DATA_FOLDER } from "../workloads.ts";
import { epubcheck, libreOffice, markup } from "./judges.ts";
import { type Run, translate } from "./run.ts";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { ...FILE_FLAGS, "no-plain": { type: "boolean", default: false } },
});
const { model, target, beam, threads, out = mkdtempSync(join(tmpdir(), "dragoman-documents-")) } = flags;
const SETTINGS = ["--model", model, "--target", target, "--beam", beam, "--threads", threads];
const DOCUMENTS = ["example.docx", "autogen.pptx", "example.odt", "winter-sports.epub"];

/** Each passage without its markup. */
async function passagesIn(path: string): Promise<string[]> {
  const file = readFileSync(path);
  return (await loadFormat(formatOf(path, file))).spans(file).map(({ text }) => {
    const words = text.map((part) =>
      typeof part === "string" ? part : (part.reads ?? (part.kind === "pause" ? " " : "")),
    );
    return words.join("").replace(/\s+/g, " ").trim();
  });
}

async function reportShare(source: string, output: string): Promise<void> {
  const [before, after] = [await passagesIn(source), new Set(await passagesIn(output))];
  const kept = before.filter((passage) => after.has(passage));
  const share = (size: (passage: string) => number): string => {
    const [part, all] = [kept, before].map((passages) => passages.reduce((sum, each) => sum + size(each), 0));
    return `${(100 - (100 * part) / all).toFixed(1)}% of ${all}`;
  };
  console.log(`  Changed: ${share(() => 1)} passages, with ${share((each) => each.split(" ").length)} words.`);
  console.log(`  Not: ${[...new Set(kept)].join(" | ").slice(0, 1000)}`);
}

function asText(name: string, lines: readonly string[]): Run {
  writeFileSync(join(out, `${name}.en.txt`), lines.join("\n"));
  const run = translate(join(out, `${name}.en.txt`), join(out, `${name}.txt`), SETTINGS);
  if (run.faults.length > 0) throw new Error(run.faults.join("\n"));
  return run;
}

async function reportCost(source: string, book: Run): Promise<void> {
  const least = asText("sentence", ["The snow is deep."]);
  console.log(
    `  Peak: ${book.peakMiB.toFixed(0)} MiB, which is ${(book.peakMiB - least.peakMiB).toFixed(0)} more than for one sentence.`,
  );
  if (flags["no-plain"]) return;
  // A book's passages are translated once each, so its plain text does not repeat them either.
  const plain = asText("book", [...new Set(await passagesIn(source))]);
  const speed = (100 * (plain.seconds - least.seconds)) / (book.seconds - least.seconds);
  const times = [book, plain, least].map(({ seconds }) => `${seconds.toFixed(1)} s`);
  console.log(
    `  ${times[0]}, its plain text ${times[1]}, one sentence ${times[2]}: ${speed.toFixed(0)}% of the speed.`,
  );
}

mkdirSync(out, { recursive: true });
for (const source of positionals.length > 0
  ? positionals
  : DOCUMENTS.map((name) => join(DATA_FOLDER, "documents", name))) {
  const [output, isBook] = [join(out, basename(source)), source.endsWith(".epub")];
  console.log(basename(source));
  const run = translate(source, output, SETTINGS);
  report("dragoman translate", run.faults);
  if (run.faults.length > 0) continue;
  for (const judge of [markup, isBook ? epubcheck : libreOffice]) {
    const lacks = judge.lacks?.();
    if (lacks) console.log(`  ${judge.name}: SKIPPED. Install ${lacks}.`);
    else report(judge.name, await judge.faults({ source, output, target, scratch: mkdtempSync(join(out, "judge-")) }));
  }
  await reportShare(source, output);
  if (isBook) await reportCost(source, run);
}
console.log(`The translations are in ${out}.`);
