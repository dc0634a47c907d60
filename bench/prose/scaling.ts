/** Reading and writing a page or a subtitle file, and one of ten times its length, without a model. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Format } from "../../src/formats/format.ts";
import { formatOf, loadFormat } from "../../src/formats/registry.ts";
import { DATA_FOLDER } from "../workloads.ts";
import { PROSE_FILES } from "./judge.ts";

const ROUNDS = Number(process.argv[2] ?? 5);

/** Of the processor, so that waiting does not count. */
function millisecondsFor(format: Format, file: Uint8Array, repeats: number): number {
  const started = process.cpuUsage();
  for (let i = 0; i < repeats; i++) {
    const replacements = format.spans(file).map(({ key, text }) => ({ key, text: [...text, " Ja."] }));
    format.splice(file, replacements, "de");
  }
  const { user, system } = process.cpuUsage(started);
  return (user + system) / 1000 / repeats;
}

for (const name of PROSE_FILES) {
  const usual = readFileSync(join(DATA_FOLDER, "documents", name));
  const body = usual.toString().replace(/^(---\n.*?\n---|WEBVTT)/s, "");
  const [format, long] = [await loadFormat(formatOf(name, usual)), Buffer.from(usual + `\n\n${body}`.repeat(9))];
  millisecondsFor(format, long, 1);
  const [once, tenfold] = [millisecondsFor(format, usual, 10 * ROUNDS), millisecondsFor(format, long, ROUNDS)];
  console.log(`${name}: ${once.toFixed(1)} ms, and ${tenfold.toFixed(1)} ms: ${(tenfold / once).toFixed(1)} times`);
}
