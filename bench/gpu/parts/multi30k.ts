/** A whole run on Multi30k: 6,000 steps of 8,192 tokens, then beam 4 on test2016. */
import type { Choices } from "../../../src/train/recipe/settings.ts";
import { nodeCommand } from "../../programs.ts";
import { ask, Miss } from "../child.ts";
import { corpusPath } from "../data.ts";
import type { Options } from "../options.ts";
import type { RecipeJob, RecipeResult } from "../programs/multi30k.ts";
import type { Findings } from "../table.ts";
import { TOY_MODEL } from "../workloads.ts";

const LEAST_BLEU = 39.3;
const MOST_SECONDS = 60;

/** That of the PyTorch run behind the target. Clipping, the cooldown and checkpoint averaging are the preset's. */
const RECIPE: Choices = {
  ...{ preset: "tiny", norm: "post", vocabSize: 10_000, steps: 6000, batchTokens: 8192 },
  ...{ dropout: 0.3, attentionDropout: 0, learningRate: 0.005, warmupSteps: 2000, validation: false },
};

const TOY: Choices = { ...TOY_MODEL, steps: 4, batchTokens: 128, warmupSteps: 2 };

export function multi30k(options: Options): Findings {
  const { toy, data, device } = options;
  const job: RecipeJob = {
    options: { ...RECIPE, ...(toy ? TOY : {}), corpus: corpusPath("multi30k", data), pair: "en-de", device },
    test: corpusPath("multi30kTest", data),
    toy,
  };
  const result = ask<RecipeResult>("Dragoman", nodeCommand("gpu/programs/multi30k"), job, options);
  const quality = { name: "Multi30k: BLEU", target: `${LEAST_BLEU} or more` };
  const time = { name: "Multi30k: time", target: `under ${MOST_SECONDS} s` };
  if (result instanceof Miss) return { rows: [quality, time].map((row) => ({ ...row, met: result })) };

  const { scores, training, trainSeconds, wallSeconds } = result;
  const [all, run, steps] = [wallSeconds, trainSeconds, training.seconds].map((seconds) => `${seconds.toFixed(1)} s`);
  return {
    rows: [
      { ...quality, measured: scores.bleu.toFixed(2), met: scores.bleu >= LEAST_BLEU },
      { ...time, measured: all, met: wallSeconds < MOST_SECONDS },
    ],
    notes: [`multi30k: ${all} from text to score, of which ${run} in train() and ${steps} in its steps.`],
    details: result,
  };
}
