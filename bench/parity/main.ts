import { Command } from "commander";
import { number } from "../../src/cli/flags.ts";
import { parseLanguages, readAllPairs } from "../../src/corpus/corpus.ts";
import { openModel } from "../../src/store/open.ts";
import { compareWithPeers } from "./compare.ts";

const command = new Command("parity")
  .description("compare a model's translations with those of transformers and CTranslate2, after a Marian export")
  .argument("<model>")
  .argument("<corpus>")
  .option("--pair <source-target>", "the corpus's languages (default: the model's)")
  .option("--lines <n>", "only the first pairs", number)
  .option("--threads <n>", "for each program", number, 1)
  .parse();
const [model, corpus] = command.args;
const { pair, lines, threads } = command.opts<{ pair?: string; lines?: number; threads: number }>();

const languages = pair ? parseLanguages(pair) : (await openModel(model)).languages;
const pairs = (await readAllPairs(corpus, { languages })).slice(0, lines);

console.log(`| Beam | Program | BLEU | Same lines, of ${pairs.length} |\n|---|---|---|---|`);
for (const row of (await compareWithPeers(model, pairs, threads)).sort((a, b) => a.beam - b.beam)) {
  console.log(`| ${row.beam} | ${row.name} | ${row.bleu.toFixed(2)} | ${row.sameLines} |`);
}
