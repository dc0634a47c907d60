/** Reading and writing a page or a subtitle file, and one of ten times its length, without a model. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { formatOf, loadFormat } from "../../src/formats/registry.ts";
import { millisecondsFor } from "../round-trip.ts";
import { DATA_FOLDER } from "../workloads.ts";
import { PROSE_FILES } from "./judge.ts";

const ROUNDS = Number(process.argv[2] ?? 5);

for (const name of PROSE_FILES) {
  const usual = readFileSync(join(DATA_FOLDER, "documents", name));
  // A header and an import may stand only once.
  const body = usual.toString().replace(/^(---\n.*?\n---|WEBVTT)|\nimport [^\n]*/gs, "");
  const [format, long] = [await loadFormat(formatOf(name, usual)), Buffer.from(usual + `\n\n${body}`.repeat(9))];
  millisecondsFor(format, long, 1);
  const [once, tenfold] = [millisecondsFor(format, usual, 10 * ROUNDS), millisecondsFor(format, long, ROUNDS)];
  console.log(`${name}: ${once.toFixed(1)} ms, and ${tenfold.toFixed(1)} ms: ${(tenfold / once).toFixed(1)} times`);
}
