import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { settingsFrom } from "../src/cli/config.ts";
import { Layout } from "../src/model/layout.ts";
import { PAPER_SEARCH } from "../src/search/beam.ts";
import { planModel, planTraining } from "../src/train/recipe/plan.ts";
import { learningRateAt } from "../src/train/recipe/schedule.ts";

const pathOf = (name: string) => fileURLToPath(new URL(`../recipes/${name}.yaml`, import.meta.url));

const BASE = { dModel: 512, dFF: 2048, heads: 8, dropout: 0.1, steps: 100_000, averageCheckpoints: 5 };
const BIG = { dModel: 1024, dFF: 4096, heads: 16, dropout: 0.3, steps: 300_000, averageCheckpoints: 20 };
const GERMAN = { subwords: "bpe", vocabSize: 37_000 };
const FRENCH = { subwords: "wordpiece", vocabSize: 32_000, dropout: 0.1 };

test.for([
  { name: "base-en-de", paper: { ...BASE, ...GERMAN }, parameters: 65e6, secondsEachStep: 0.4 },
  { name: "big-en-de", paper: { ...BIG, ...GERMAN }, parameters: 213e6, secondsEachStep: 1 },
  { name: "big-en-fr", paper: { ...BIG, ...FRENCH }, parameters: 213e6, secondsEachStep: 1 },
])("$name is the paper's, whatever the corpus and the device", async ({ name, paper, parameters, secondsEachStep }) => {
  const explicit = await settingsFrom({ config: pathOf(name) });
  const [settings, other] = [
    { targetTokens: 130e6, nominalFlops: 4e14 },
    { targetTokens: 1e5, nominalFlops: 1e11 },
  ].map((resources) => planTraining(planModel(explicit, resources), resources));
  expect(other).toEqual(settings);
  expect(settings).toMatchObject({
    ...{ encoderLayers: 6, decoderLayers: 6, dK: 64, dV: 64, norm: "post", positions: "sinusoidal" },
    ...{ adamBeta1: 0.9, adamBeta2: 0.98, adamEpsilon: 1e-9, clipNorm: 0, batchTokens: 25_000, labelSmoothing: 0.1 },
    ...{ validation: false, extras: false, checkpointEvery: 600 / secondsEachStep },
    ...paper,
  });
  for (const step of [1, 3999, 4000, 50_000, paper.steps]) {
    const equation3 = paper.dModel ** -0.5 * Math.min(step ** -0.5, step * 4000 ** -1.5);
    expect(learningRateAt(settings, step, step / paper.steps) / equation3).toBeCloseTo(1, 12);
  }
  expect(Math.abs(new Layout(settings).parameterCount / parameters - 1)).toBeLessThan(0.035);
});

test.for(["base-en-de", "big-en-de", "big-en-fr"])("the default search is the one that %s states", (name) => {
  const [, beam, alpha] =
    /by default: beam (\d+), length penalty alpha ([\d.]+),/.exec(readFileSync(pathOf(name), "utf8")) ?? [];
  expect(PAPER_SEARCH).toEqual({ beam: Number(beam), alpha: Number(alpha), lengthPenalty: "paper" });
});
