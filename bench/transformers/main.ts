import { join } from "node:path";
import { Command } from "commander";
import { number } from "../../src/cli/flags.ts";
import { readAllPairs } from "../../src/corpus/corpus.ts";
import { parseLanguages } from "../../src/languages/pair.ts";
import { folderOf } from "../published.ts";
import { DATA_FOLDER } from "../workloads.ts";
import { compareWithTransformers, type Job } from "./compare.ts";

interface Flags extends Omit<Job, "pairs"> {
  readonly corpus: string;
  readonly pair: string;
  readonly lines: number;
  readonly ours?: string;
}

const command = new Command("transformers")
  .description("compare ids, logits, loss, gradients, scores and greedy output with those of transformers")
  .argument("<model...>", "folders in its format, or Hugging Face names")
  .option("--ours <model>", "what Dragoman runs instead, such as the run that the folder was exported from")
  .option("--corpus <path>", "sentence pairs", join(DATA_FOLDER, "newstest/en-de/newstest2013"))
  .option("--pair <source-target>", "its languages", "en-de")
  .option("--lines <n>", "only the first pairs", number, 200)
  .option("--forced-pairs <n>", "how many give logits and gradients", number, 4)
  .option("--new-tokens <n>", "most tokens in an output", number, 100)
  .option("--threads <n>", "for each program", number, 2)
  .parse();
const { corpus, pair, lines, ours, ...job } = command.opts<Flags>();

const languages = parseLanguages(pair);
const pairs = (await readAllPairs(corpus, { languages })).slice(0, lines);
for (const model of command.args) {
  const [found] = await compareWithTransformers([{ ...languages, folder: await folderOf(model), ours }], {
    ...job,
    pairs,
  });
  console.log(`${model}, ${pairs.length} lines: ${JSON.stringify(found)}`);
}
