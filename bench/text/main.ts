/**
 * What the handling of text costs and guarantees, with a real English-German model: BLEU against --no-split on each
 * corpus that is named, and then seeded mixes of sentences, placeholders and tags.
 */
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Random } from "../../src/base/random.ts";
import { counted } from "../../src/base/wording.ts";
import { readAllPairs } from "../../src/corpus/corpus.ts";
import { bleu } from "../../src/metrics/bleu.ts";
import { Translator } from "../../src/translate/translator.ts";
import { DATA_FOLDER } from "../workloads.ts";
import { drawMix, faultsOf, TERMS } from "./mixes.ts";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: "string" },
    beam: { type: "string", default: "4" },
    threads: { type: "string", default: "2" },
    mixes: { type: "string", default: "10000" },
  },
});
const translator = await Translator.load(flags.model, { threads: Number(flags.threads) });
const beam = Number(flags.beam);

async function compareWithNoSplit(corpus: string): Promise<void> {
  const pairs = await readAllPairs(corpus, { languages: translator.languages });
  const [sources, references] = [0, 1].map((side) => pairs.map((pair) => pair[side]));
  const figures: string[] = [];
  for (const split of [false, true]) {
    const started = process.cpuUsage();
    const translations = (await translator.translate(sources, { beam, split })).map(({ text }) => text);
    const seconds = process.cpuUsage(started).user / 1e6;
    figures.push(`BLEU ${bleu(translations, references).score.toFixed(2)} in ${seconds.toFixed(1)} CPU seconds`);
  }
  console.log(`${corpus}: ${figures[0]} with --no-split, and ${figures[1]} with the handling`);
}

async function checkMixes(count: number): Promise<void> {
  const pairs = await readAllPairs(join(DATA_FOLDER, "tatoeba/valid.tsv"), {});
  const [random, sentences] = [new Random(1), pairs.map(([source]) => source)];
  const all = Array.from({ length: count }, () => drawMix(random, sentences));
  let [faulty, guessed] = [0, 0];
  for (const format of ["text", "html"] as const) {
    const mixes = all.filter((mix) => mix.format === format);
    const texts = mixes.map(({ text }) => text);
    for (const [i, { text, warnings }] of (await translator.translate(texts, { beam, format, ...TERMS })).entries()) {
      const faults = faultsOf(mixes[i], text);
      if (faults.length > 0 && faulty++ < 10) console.log({ source: texts[i], translation: text, faults });
      if (warnings.some(({ kind }) => kind === "placed")) guessed++;
    }
  }
  console.log(`Of ${counted(count, "mixed text")}, ${faulty} had a fault, and ${guessed} a place that was guessed.`);
  if (faulty > 0) process.exitCode = 1;
}

for (const corpus of positionals) await compareWithNoSplit(corpus);
if (Number(flags.mixes) > 0) await checkMixes(Number(flags.mixes));
await translator.dispose();
