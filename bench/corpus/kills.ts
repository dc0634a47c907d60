/** Kills runs at random moments and resumes them. Each must end with the bytes of a run that was left alone. */
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { generatePairs } from "../../demo/grammar.ts";
import { DragomanError } from "../../src/base/errors.ts";
import { Random } from "../../src/base/random.ts";
import { UNFINISHED } from "../../src/files/atomic.ts";
import { compileKernels, type Setup, secondsSince, startTraining } from "./setup.ts";

const KILLS = 50;
/** With dropout, validation and averaging, and with so many checkpoints that many kills land in one. */
const RECIPE = "--steps 60 --checkpoint-every 2 --batch-tokens 128 --vocab-size 400 --threads 1 --preset tiny";
const SETTINGS = ["layers=1", "dModel=32", "dropout=0.1", "attentionDropout=0.1", "validateEvery=15"];

/** Whether the run came to its end before `seconds` had passed. */
async function finishes(corpus: string, out: string, seconds?: number): Promise<boolean> {
  const child = startTraining([corpus, "--out", out, ...RECIPE.split(" "), ...SETTINGS.map((each) => `--set=${each}`)]);
  const timer = seconds === undefined ? undefined : setTimeout(() => child.kill("SIGKILL"), 1000 * seconds);
  const [said, [status]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  clearTimeout(timer);
  if (status) throw new DragomanError(`A run failed:\n${said}`);
  return status === 0;
}

const unfinishedIn = (out: string): string[] =>
  existsSync(out)
    ? readdirSync(out, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(UNFINISHED))
    : [];

export async function kills({ folder }: Setup): Promise<void> {
  compileKernels();
  const corpus = join(folder, "pairs.tsv");
  writeFileSync(
    corpus,
    generatePairs(300, 1)
      .map((pair) => `${pair.join("\t")}\n`)
      .join(""),
  );
  const weightsOf = (run: string): Buffer => readFileSync(join(folder, run, "model.safetensors"));
  const started = performance.now();
  await finishes(corpus, join(folder, "whole"));
  const seconds = secondsSince(started);

  const random = new Random(1);
  const counts = { kills: 0, inSaves: 0, runs: 0 };
  while (counts.kills < KILLS) {
    const run = `run-${++counts.runs}`;
    const out = join(folder, run);
    for (
      let left: string[] = [];
      !(await finishes(corpus, out, counts.kills < KILLS ? random.next() * seconds : undefined));
    ) {
      counts.kills++;
      if (unfinishedIn(out).some((name) => !left.includes(name))) counts.inSaves++;
      left = unfinishedIn(out);
    }
    if (!weightsOf(run).equals(weightsOf("whole"))) throw new DragomanError(`${run} ended with other weights.`);
  }
  console.log(
    `${counts.kills} kills, ${counts.inSaves} of them in a save, over ${counts.runs} runs: all ended with the same bytes.`,
  );
}
