import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { generatePairs } from "../../demo/grammar.ts";
import { scratchFolder } from "../../test/support/folders.ts";
import {
  checkpointOf,
  contentsOf,
  logOf,
  numbersOf,
  PAIRS,
  refusal,
  stepsOf,
  trainSmall,
  weightsOf,
} from "../../test/support/runs.ts";
import { evaluate } from "../translate/evaluate.ts";
import { Translator } from "../translate/translator.ts";
import { savedSteps } from "./run/checkpoints.ts";
import { Learner } from "./step/learner.ts";
import { train } from "./train.ts";
import { Validator } from "./validator.ts";

describe("train", () => {
  it("learns to translate sentences that it has not seen", async () => {
    const pairs = generatePairs(2050, 2);
    const shape = { dModel: 48, dFF: 96, heads: 4, vocabSize: 800, dropout: 0, attentionDropout: 0 };
    const budget = { steps: 600, batchTokens: 256, warmupSteps: 60, checkpointEvery: 600, validation: false };
    const { model } = await trainSmall(scratchFolder(), { corpus: pairs.slice(50), ...shape, ...budget });
    const translator = await Translator.load(model, { threads: 1 });
    const { bleu } = await evaluate(translator, pairs.slice(0, 50)).finally(() => translator.dispose());
    expect(bleu).toBeGreaterThan(60);
  });

  it("learns one pair by heart, with every other choice left open", async () => {
    const corpus = [["Good morning.", "Guten Morgen."]] as const;
    const { model } = await train({ corpus, out: scratchFolder(), layers: 1, dModel: 32, steps: 150, threads: 1 });
    const translator = await Translator.load(model, { threads: 1 });
    const { text } = await translator.translate("Good morning.").finally(() => translator.dispose());
    expect(text).toBe("Guten Morgen.");
  });

  it("logs every step with running totals, and reports progress", async () => {
    const fractions = [];
    const result = await trainSmall(scratchFolder(), { steps: 4, onProgress: (p) => fractions.push(p.fraction) });
    const lines = stepsOf(result.model);
    expect(lines.map(({ step }) => step)).toEqual([1, 2, 3, 4]);
    expect(fractions).toEqual([0.25, 0.5, 0.75, 1]);
    for (const [i, line] of lines.entries()) {
      const before = lines[i - 1] ?? { targetTokens: 0, seconds: 0 };
      expect(line.loss).toBeGreaterThan(0);
      expect(line.learningRate).toBeGreaterThan(0);
      expect(line.seconds).toBeGreaterThan(before.seconds);
      expect(line.targetTokens - before.targetTokens).toBeGreaterThan(64);
      expect(line.targetTokens - before.targetTokens).toBeLessThanOrEqual(128);
    }
    expect(lines[3]).toMatchObject({ targetTokens: result.targetTokens, seconds: result.seconds });
  });

  it("publishes the mean of the last checkpoints", async () => {
    const changes = { validation: false, checkpointEvery: 5, averageCheckpoints: 3 };
    const { model, averagedSteps } = await trainSmall(scratchFolder(), changes);
    expect(averagedSteps).toEqual([30, 35, 40]);
    const [a, b, c] = averagedSteps.map((step) => numbersOf(checkpointOf(model, step)));
    expect(Math.max(...numbersOf(model).map((x, i) => Math.abs(x - (a[i] + b[i] + c[i]) / 3)))).toBeLessThan(1e-6);
    expect(savedSteps(model)).not.toContain(5);
  });

  it.each([
    { last: { loss: 2.1, bleu: 30.9 }, averagedSteps: [30, 35, 40] },
    { last: { loss: 2.1, bleu: 31.1 }, averagedSteps: [40] },
    { last: { loss: 1.9, bleu: 29.1 }, averagedSteps: [40] },
    { last: { loss: 1.9, bleu: 28.9 }, averagedSteps: [30, 35, 40] },
  ])("chooses its weights by BLEU, and within a point by loss: $last", async ({ last, averagedSteps }) => {
    const out = scratchFolder();
    const changes = { checkpointEvery: 5, averageCheckpoints: 3, validateEvery: 40 };
    const score = vi.spyOn(Validator.prototype, "score").mockResolvedValue(last);
    onTestFinished(() => score.mockRestore());
    // Step 40 is scored in the loop, and then comes the average.
    score.mockResolvedValueOnce(last).mockResolvedValueOnce({ loss: 2, bleu: 30 });
    expect((await trainSmall(out, changes)).averagedSteps).toEqual(averagedSteps);
  });

  it("holds out and scores nothing with validation: false", async () => {
    const result = await trainSmall(scratchFolder(), { validation: false, validateEvery: 1, patience: 1 });
    expect(result).toMatchObject({ steps: 40, stoppedEarly: false, validation: undefined });
    expect(logOf(result.model)).toHaveLength(40);
    expect(result.notices).not.toMatch(/valid/i);
  });

  it("stops when validation brings no gain, and keeps the best weights", async () => {
    const valid = [["Zzz.", "ξψζ ξψζ"]] as const;
    const result = await trainSmall(scratchFolder(), { valid, steps: 500, validateEvery: 5, patience: 3 });
    const validations = logOf(result.model).filter((line) => line.validation);
    const best = validations.toSorted((a, b) => a.validation.loss - b.validation.loss)[0];
    expect(result).toMatchObject({ stoppedEarly: true, steps: best.step + 15, averagedSteps: [best.step] });
    expect(weightsOf(result.model).equals(weightsOf(checkpointOf(result.model, best.step)))).toBe(true);
  });

  it("ends a budget in minutes, and gives a model however short it is", async () => {
    const { model, steps, settings } = await trainSmall(scratchFolder(), { steps: undefined, minutes: 1e-9 });
    expect([steps, settings.steps]).toEqual([1, undefined]);
    expect(numbersOf(model).every(Number.isFinite)).toBe(true);
  });

  it("skips a step whose gradient is infinite, and goes on", async () => {
    const { addGradients } = Learner.prototype;
    const spy = vi.spyOn(Learner.prototype, "addGradients").mockImplementation(async function (batch, step) {
      await addGradients.call(this, batch, step);
      if (step === 3) this.backend.kernels.fill(this.buffers.gradients, Infinity);
    });
    onTestFinished(() => spy.mockRestore());
    const { model, notices } = await trainSmall(scratchFolder(), { steps: 5 });
    expect(notices).toContain("Skipped step 3");
    expect(stepsOf(model).map(({ gradientNorm }) => gradientNorm > 0)).toEqual([true, true, false, true, true]);
    expect(numbersOf(model).every(Number.isFinite)).toBe(true);
  });

  it("learns word pieces when asked to, and resumes with them", async () => {
    const { model } = await trainSmall(scratchFolder(), { subwords: "wordpiece", steps: 1, validation: false });
    expect(readdirSync(model).filter((name) => /spm|tokenizer/.test(name))).toEqual(["tokenizer.json"]);
    expect((await train({ corpus: PAIRS, out: model, steps: 2, threads: 1 })).settings.subwords).toBe("wordpiece");
  });

  it("cleans the corpus as it is told to", async () => {
    const run = (changes) => trainSmall(scratchFolder(), { corpus: [...PAIRS, PAIRS[0]], steps: 1, ...changes });
    expect((await run({})).notices).toMatch(/Left out \d+ pairs? that came before/);
    expect((await run({ keepDuplicates: true })).notices).not.toContain("came before");
  });

  it("stops a run that diverges, and can go on from its last checkpoint", async () => {
    const out = scratchFolder();
    await trainSmall(out, { steps: 10 });
    const message = await refusal(trainSmall(out, { learningRate: 1e30 }));
    expect(message).toMatch(/not finite.*step 10 is whole.*lower learningRate/);
    expect((await trainSmall(out)).steps).toBe(40);
    expect(stepsOf(out).filter(({ loss }) => loss > 0)).toHaveLength(40);
  });

  it("starts anew when its only checkpoint was ruined", async () => {
    const out = scratchFolder();
    expect(await refusal(trainSmall(out, { learningRate: 1e30, checkpointEvery: 1 }))).not.toContain("whole");
    expect((await trainSmall(out, { steps: 2 })).notices).not.toContain("Resuming");
  });

  it("can go on when the update that ruined the weights was saved", async () => {
    const out = scratchFolder();
    await trainSmall(out, { steps: 9, validation: false });
    const message = await refusal(trainSmall(out, { learningRate: 1e30, validation: false }));
    expect(message).toMatch(/step 9 is whole/);
    expect(weightsOf(out).equals(weightsOf(checkpointOf(out, 9)))).toBe(true);
    expect((await trainSmall(out, { validation: false })).steps).toBe(40);
  });
});

describe("train refuses", () => {
  it.each([
    [{ dropuot: 0.1 }, /unknown key "dropuot". Did you mean "dropout"/],
    [{ d_model: 16 }, /Did you mean "dModel"/],
    [{ heads: 3 }, /d_model \(16\) is not divisible.*\(3\)/],
    [{ preset: undefined, dModel: undefined, heads: 7 }, /not divisible/],
    [{ steps: 0 }, /"steps" must be a whole number/],
    [{ dropout: 1 }, /"dropout" must be/],
    [{ dModel: 16_384, layers: 256 }, /too large for the memory here.*to train/],
    [{ maxPairTokens: 2 }, /raise maxPairTokens/],
    [{ corpus: [] }, /no .*pair|empty/i],
    [{ device: "cuda" }, /cuda is not available/],
  ])("%j, and leaves no folder", async (changes, message) => {
    const out = join(scratchFolder(), "run");
    expect(await refusal(trainSmall(out, changes))).toMatch(message);
    expect(existsSync(out)).toBe(false);
  });

  it.each([
    ["a missing file", { "text.en": "a\n" }, /text\.de/],
    ["unequal line counts", { "text.en": "a\nb\nc\n", "text.de": "a\nb\n" }, /3 lines.*2/],
    ["an empty corpus", { "text.en": "", "text.de": "" }, /no .*pair|empty/i],
  ])("%s, and leaves no folder", async (_, files, message) => {
    const folder = scratchFolder();
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    expect(await refusal(trainSmall(join(folder, "run"), { corpus: join(folder, "text") }))).toMatch(message);
    expect(readdirSync(folder).sort()).toEqual(Object.keys(files).sort());
  });

  it.each(["thesis.txt", "config.json", "run.json", "model.safetensors"])("a folder that holds %s", async (name) => {
    const out = scratchFolder();
    writeFileSync(join(out, name), "{}");
    expect(await refusal(trainSmall(out))).toContain(name);
    expect(await refusal(trainSmall(join(out, name), { corpus: PAIRS }))).toContain("is not a folder");
    expect(contentsOf(out)).toEqual({ [name]: "{}" });
  });
});
