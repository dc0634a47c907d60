/** Translating beside CTranslate2, with the same weights. docs/benchmarks.md has the method and the figures. */

import { mkdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import { formatNumber } from "../../src/base/wording.ts";
import { readAllLines } from "../../src/files/lines.ts";
import { bleu } from "../../src/metrics/bleu.ts";
import { folderOf } from "../published.ts";
import { median } from "../quantile.ts";
import { DATA_FOLDER } from "../workloads.ts";
import { convert, ctranslate2, dragoman, type Precision, type Setup } from "./contenders.ts";
import { type Filter, type Measures, measure } from "./filter.ts";
import { profile } from "./profile.ts";

/** Random weights never end a sentence, so both sides write this many tokens: newstest2014's mean. */
const FIXED_LENGTH = 28;
const SINGLE_ROUNDS = 3;
const PROFILED_LINES = 600;
const BATCHES = [8, 16, 32, 64];

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    /** A Marian or T5 model, as a folder or a Hugging Face name. By default, a Marian one with random weights. */
    model: { type: "string" },
    target: { type: "string" },
    /** Gives both sides' BLEU. */
    reference: { type: "string" },
    "no-split": { type: "boolean" },
    source: { type: "string", default: join(DATA_FOLDER, "newstest/en-fr/newstest2014.fr") },
    threads: { type: "string", default: "2" },
    beam: { type: "string", default: "4" },
    /** Also times Dragoman with this one. */
    shortlist: { type: "string" },
    /** Of `single`, `bulk` and `profile`. */
    only: { type: "string", default: "single,bulk,profile" },
    /** Takes every nth line. */
    every: { type: "string", default: "1" },
    /** Sentences on which CTranslate2's settings are tried. */
    trial: { type: "string", default: "128" },
    /** Skips those trials, for oneDNN with a batch of this size on each core. */
    batch: { type: "string" },
    rounds: { type: "string", default: "1" },
  },
});

const folder = join(PACKAGE_FOLDER, "build/bench", basename(flags.model ?? "random-base"));
const setup: Setup = {
  folder,
  model: resolve(flags.model ? await folderOf(flags.model) : join(folder, "marian")),
  target: flags.target,
  split: flags.model !== undefined && !flags["no-split"],
  threads: Number(flags.threads),
  beam: Number(flags.beam),
  maxLength: flags.model ? undefined : FIXED_LENGTH,
};
const chosenLines = async (path: string): Promise<string[]> =>
  (await readAllLines(path)).filter((_, i) => i % Number(flags.every) === 0);
const lines = await chosenLines(flags.source);
const references = flags.reference && (await chosenLines(flags.reference));
const spread = (count: number): string[] => lines.filter((_, i) => i % Math.ceil(lines.length / count) === 0);

const parts = flags.only.split(",");

type Result = Measures & { readonly filter: Filter };

async function run(filter: Filter, singles: readonly string[], bulk: readonly string[]): Promise<Result> {
  const result = await measure(filter, singles, bulk);
  const figures = [
    bulk.length > 0 && `${(bulk.length / result.bulkSeconds).toFixed(1)} sentences/s`,
    `${(1000 * result.latencySeconds).toFixed(1)} ms alone`,
    bulk.length > 0 && `${(result.translations.join("").length / bulk.length).toFixed(0)} characters each`,
    bulk === lines && references && `BLEU ${bleu(result.translations, references).score.toFixed(2)}`,
    `first in ${result.firstSeconds.toFixed(2)} s`,
    `${formatNumber(result.peakBytes / 2 ** 20)} MiB`,
  ];
  console.log(`    ${filter.name}: ${figures.filter(Boolean).join(", ")}`);
  return { ...result, filter };
}

const least = (results: readonly Result[], key: "bulkSeconds" | "latencySeconds"): Result =>
  results.reduce((best, result) => (result[key] < best[key] ? result : best));

/** CTranslate2's best settings: first the library and the threads, then the size of the batches. */
async function tune(precision: Precision): Promise<{ bulk: Filter; single: Filter }> {
  const trial = Number(flags.trial);
  const [libraries, sizes]: Result[][] = [[], []];
  const filters = ctranslate2(setup, precision, BATCHES[1]);
  for (const filter of filters) {
    // MKL's int8 is some thirty times slower on AMD's processors, and two sentences are enough to show that.
    const { latencySeconds } = await measure(filter, spread(2), []);
    if (libraries.some((other) => latencySeconds > 10 * other.latencySeconds))
      console.log(`    ${filter.name}: far slower`);
    else libraries.push(await run(filter, spread(10), spread(trial)));
  }
  const leader = filters.indexOf(least(libraries, "bulkSeconds").filter);
  // Large batches need more sentences, or a core would be left idle at the end.
  for (const batch of parts.includes("bulk") ? BATCHES : BATCHES.slice(0, 1))
    sizes.push(await run(ctranslate2(setup, precision, batch)[leader], spread(2), spread(4 * trial)));
  return { bulk: least(sizes, "bulkSeconds").filter, single: least(libraries, "latencySeconds").filter };
}

type Figure = "bulkSeconds" | "latencySeconds" | "firstSeconds" | "peakBytes";

/** They take turns, since the machine's speed drifts. Gives the median of one's figure over the first one's. */
async function race(
  filters: readonly Filter[],
  singles: readonly string[],
  bulk: readonly string[],
  count: number,
): Promise<(figure: Figure, of: number) => number> {
  const rounds: Result[][] = Array.from({ length: count }, () => []);
  for (const round of rounds) for (const filter of filters) round.push(await run(filter, singles, bulk));
  return (figure, of) => median(rounds.map((round) => round[of][figure] / round[0][figure]));
}

const times = (ratio: number): string => `${ratio.toFixed(2)}x`;

async function compare(precision: Precision): Promise<void> {
  console.log(`${precision}, beam ${setup.beam}, ${setup.threads} threads`);
  const ours = dragoman(setup, precision);
  await measure(ours, spread(1), []); // its first start quantises the weights, as converting did for the peer
  // One sentence has no batch to give each core, so the peer's threads then share each op.
  const [bulk, single] = ctranslate2(setup, precision, Number(flags.batch));
  const peer = flags.batch ? { bulk, single } : await tune(precision);
  if (parts.includes("single")) {
    const ratio = await race([ours, peer.single], spread(41), [], SINGLE_ROUNDS);
    console.log(
      `  One sentence at a time: ${times(ratio("latencySeconds", 1))} CTranslate2's speed, in ` +
        `${times(1 / ratio("peakBytes", 1))} its memory. The first comes in ${times(1 / ratio("firstSeconds", 1))} its time.`,
    );
  }
  if (parts.includes("bulk")) {
    const listed = flags.shortlist ? [dragoman(setup, precision, flags.shortlist)] : [];
    const ratio = await race([...listed, ours, peer.bulk], spread(2), lines, Number(flags.rounds));
    const [own, peers] = [listed.length, listed.length + 1];
    const against = (figure: Figure): number => ratio(figure, peers) / ratio(figure, own);
    console.log(
      `  ${formatNumber(lines.length)} sentences: ${times(against("bulkSeconds"))} CTranslate2's speed, in ${times(1 / against("peakBytes"))} its memory.`,
    );
    if (flags.shortlist) console.log(`  With the shortlist: ${times(ratio("bulkSeconds", own))} that again.`);
  }
  if (parts.includes("profile") && precision === "int8") await profile(setup, spread(PROFILED_LINES));
}

mkdirSync(folder, { recursive: true });
convert(setup);
for (const precision of ["int8", "float32"] as const) {
  if (positionals.length === 0 || positionals.includes(precision)) await compare(precision);
}
