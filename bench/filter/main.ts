/**
 * How much made-up noise the filter finds, and how many good pairs it drops.
 *
 *   npm run bench:filter -- [CORPUS] [--pair en-de] [--noise 0.3] [--pairs N] [--stranger FILE] [--show N]
 *
 * A pair that is spoilt has one of four faults. Wrong-language pairs have, in equal shares, a target in the source's
 * language, or a target or a source from the stranger's file. Its line is the pair's own if it has as many, so that a
 * translation of the corpus into a third language will do. Half of the shifted pairs come alone, and half in runs.
 */
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Random } from "../../src/base/random.ts";
import { CleanCorpus } from "../../src/corpus/clean.ts";
import { type Pair, parseLanguages, readAllPairs } from "../../src/corpus/corpus.ts";
import { NOISES, type Noise } from "../../src/corpus/rules.ts";
import { readAllLines } from "../../src/files/lines.ts";
import { DATA_FOLDER } from "../workloads.ts";

const TARGETS = { found: 0.9, lost: 0.02 };
const RUN = 10;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    pair: { type: "string", default: "en-de" },
    noise: { type: "string", default: "0.3" },
    pairs: { type: "string", default: "Infinity" },
    stranger: { type: "string", default: join(DATA_FOLDER, "newstest/en-fr/newstest2013.fr") },
    show: { type: "string", default: "0" },
  },
});
const languages = parseLanguages(values.pair);
const all = await readAllPairs(positionals[0] ?? join(DATA_FOLDER, "multi30k/train"), { languages });
const strangers = await readAllLines(values.stranger);
const random = new Random(1);
const step = Math.max(1, Math.floor(all.length / Number(values.pairs)));
const places = [...all.keys()].filter((i) => i % step === 0);

/** In groups of RUN pairs, some of which are shifted whole. */
function kindsOfNoise(share: number): (Noise | undefined)[] {
  const alone = [...NOISES, ...NOISES].slice(0, -1);
  let inRun = false;
  return places.map((_, i) => {
    if (i % RUN === 0) inRun = random.next() < share / 8;
    if (inRun) return "shifted";
    return random.next() < (7 * share) / (8 - share) ? random.pick(alone) : undefined;
  });
}

function spoilt(place: number, kind: Noise | undefined): Pair {
  const [source, target] = all[place];
  if (kind === "copied") return random.next() < 0.5 ? [source, source] : [target, target];
  if (kind === "swapped") return [target, source];
  if (kind === "shifted") return [source, all[(place + step) % all.length][1]];
  if (kind === undefined) return [source, target];
  const stranger = strangers.length === all.length ? strangers[place] : random.pick(strangers);
  return random.pick<Pair>([
    [source, random.pick(all)[0]],
    [source, stranger],
    [stranger, target],
  ]);
}

const kinds = kindsOfNoise(Number(values.noise));
const pairs = places.map((place, i) => spoilt(place, kinds[i]));
const keyOf = (pair: Pair): string => pair.join("\t").replace(/[\s\p{Cc}]+/gu, "");
const keptBy = async (filter: boolean): Promise<Set<string>> =>
  new Set((await new CleanCorpus([pairs], { languages, filter, onNotice: console.log }).all()).map(keyOf));
const unfiltered = await keptBy(false);
const started = process.cpuUsage();
const kept = await keptBy(true);
const seconds = process.cpuUsage(started).user / 1e6;

// The usual cleaning's drops count neither way.
const judged = [...pairs.keys()].filter((i) => unfiltered.has(keyOf(pairs[i])));
const isDropped = (i: number): boolean => !kept.has(keyOf(pairs[i]));
function report(name: string, among: number[]): number {
  const share = among.filter(isDropped).length / among.length;
  if (among.length > 0)
    console.log(`${name.padEnd(14)}${(100 * share).toFixed(2).padStart(7)}% of ${among.length} dropped`);
  return share;
}
for (const kind of NOISES)
  report(
    kind,
    judged.filter((i) => kinds[i] === kind),
  );
const good = judged.filter((i) => !kinds[i]);
const [found, lost] = [
  report(
    "all noise",
    judged.filter((i) => kinds[i]),
  ),
  report("good pairs", good),
];
console.log(`${seconds.toFixed(1)} s of CPU, ${Math.round(process.resourceUsage().maxRSS / 1024)} MiB at most.`);
for (const i of random.shuffle(good.filter(isDropped)).slice(0, Number(values.show)))
  console.log(pairs[i].join("  |  "));
if (found < TARGETS.found || lost >= TARGETS.lost) process.exitCode = 1;
