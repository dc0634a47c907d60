/** The bundled model's speed beside a published one's. Both search greedily, with all the handling of text. */

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import { readAllPairs } from "../../src/corpus/corpus.ts";
import { bleu } from "../../src/metrics/bleu.ts";
import { median } from "../quantile.ts";
import { DATA_FOLDER } from "../workloads.ts";

const WARM_UP_LINES = 300;

const { values: flags } = parseArgs({
  options: {
    /** In place of the bundled one. */
    model: { type: "string" },
    peer: { type: "string", default: "google-t5/t5-small" },
    corpus: { type: "string", default: join(DATA_FOLDER, "newstest/en-de/newstest2014") },
    /** Takes every nth line. */
    every: { type: "string", default: "1" },
    threads: { type: "string", default: "2" },
    rounds: { type: "string", default: "3" },
    "no-split": { type: "boolean" },
  },
});

const built = pathToFileURL(join(PACKAGE_FOLDER, "dist/index.js")).href;
const { Translator }: typeof import("../../src/index.ts") = await import(built);

const languages = { source: "en", target: "de" };
const pairs = (await readAllPairs(flags.corpus, { languages })).filter((_, i) => i % Number(flags.every) === 0);
const [sources, references] = [0, 1].map((side) => pairs.map((pair) => pair[side]));
const others = await readAllPairs(join(DATA_FOLDER, "news-commentary/sample"), { languages });
const warmUp = others.slice(0, WARM_UP_LINES).map(([source]) => source);

/** Each round loads the model anew, so that nothing is remembered of the sentences. */
async function secondsOf(model: string | undefined): Promise<number> {
  await using translator = await Translator.load(model, { ...languages, threads: Number(flags.threads) });
  const options = { beam: 1, split: !flags["no-split"] };
  await translator.translate(warmUp, options);
  const started = performance.now();
  const translations = await translator.translate(sources, options);
  const seconds = (performance.now() - started) / 1000;
  const { score } = bleu(
    translations.map(({ text }) => text),
    references,
  );
  console.log(
    `  ${model ?? "Bundled"}: ${(sources.length / seconds).toFixed(1)} sentences/s, BLEU ${score.toFixed(2)}`,
  );
  return seconds;
}

// The machine's speed drifts, so each of the peer's turns lies between two of the model's.
const ratios: number[] = [];
for (let before = await secondsOf(flags.model); ratios.length < Number(flags.rounds); ) {
  const [peer, after] = [await secondsOf(flags.peer), await secondsOf(flags.model)];
  ratios.push((2 * peer) / (before + after));
  before = after;
}
console.log(
  `${median(ratios).toFixed(2)}x the speed of ${flags.peer}, of ${ratios.map((ratio) => ratio.toFixed(2)).join(", ")}.`,
);
