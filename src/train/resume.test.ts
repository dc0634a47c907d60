import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { scratchFolder } from "../../test/support/folders.ts";
import {
  changeFile,
  changeJson,
  checkpointOf,
  contentsOf,
  flipLastBit,
  logOf,
  PAIRS,
  refusal,
  stepsOf,
  suiteFolder,
  trainSmall,
  weightsOf,
} from "../../test/support/runs.ts";
import { readState, stateText } from "./run/state.ts";
import { train } from "./train.ts";
import { Validator } from "./validator.ts";

const whole = suiteFolder();
beforeAll(() => trainSmall(whole).then(() => {}));

function copyOfWhole(): string {
  const out = scratchFolder();
  cpSync(whole, out, { recursive: true });
  return out;
}

function expectSameAsWhole(out: string): void {
  const untimed = (run: string) => logOf(run).map(({ seconds: _, ...line }) => line);
  expect(untimed(out)).toEqual(untimed(whole));
  expect(weightsOf(out).equals(weightsOf(whole))).toBe(true);
}

/** An error from the callback ends the run as a kill would: with nothing more saved. */
async function crashAt(out: string, last: number, changes = {}): Promise<void> {
  const onProgress = ({ step }) => {
    if (step === last) throw new Error("power cut");
  };
  await expect(trainSmall(out, { ...changes, onProgress })).rejects.toThrow("power cut");
}

describe("a resumed run equals an uninterrupted one", () => {
  it.each([17, 20])("after an abort at step %d", async (last) => {
    const out = scratchFolder();
    const controller = new AbortController();
    const onProgress = ({ step }) => step === last && controller.abort(new Error("enough"));
    await expect(trainSmall(out, { signal: controller.signal, onProgress })).rejects.toThrow("enough");
    expect((await trainSmall(out)).notices).toContain(`Resuming after step ${last}.`);
    expectSameAsWhole(out);
  });

  it("after a crash between checkpoints, with the settings left unsaid", async () => {
    const out = scratchFolder();
    await crashAt(out, 27);
    for (const step of [27, 30]) mkdirSync(`${checkpointOf(out, step)}.unfinished`);
    const steps = [];
    await train({ corpus: PAIRS, out, threads: 1, onProgress: ({ step }) => steps.push(step) });
    expect(steps[0]).toBe(21);
    expect(existsSync(`${checkpointOf(out, 27)}.unfinished`)).toBe(false);
    expectSameAsWhole(out);
  });

  it("in its patience too", async () => {
    const changes = { valid: [["Zzz.", "ξψζ ξψζ"]], steps: 500, validateEvery: 5, checkpointEvery: 4, patience: 3 };
    const inOneGo = await trainSmall(scratchFolder(), changes);
    const out = scratchFolder();
    await crashAt(out, inOneGo.steps - 3, changes);
    expect(await trainSmall(out, changes)).toMatchObject({ stoppedEarly: true, steps: inOneGo.steps });
    expect(weightsOf(out).equals(weightsOf(inOneGo.model))).toBe(true);
  });

  it("after a crash before the first checkpoint", async () => {
    const out = scratchFolder();
    await crashAt(out, 3);
    await trainSmall(out);
    expectSameAsWhole(out);
  });

  it.each([
    ["model.safetensors", (path) => changeFile(path, flipLastBit)],
    ["adam-mean.safetensors", (path) => changeFile(path, (bytes) => bytes.subarray(0, 5000))],
    ["adam-variance.safetensors", (path) => rmSync(path)],
    ["state.json", (path) => changeFile(path, () => "")],
    ["state.json", (path) => changeJson(path, { cursor: { epoch: 0, index: 7 } })],
    ["state.json", (path) => cpSync(join(checkpointOf(whole, 30), "state.json"), path)],
  ])("after damage to the newest checkpoint's %s", async (file, damage) => {
    const out = copyOfWhole();
    damage(join(checkpointOf(out, 40), file));
    const { notices } = await trainSmall(out);
    expect(notices).toContain(file);
    expect(notices).toContain("Resuming after step 30.");
    expectSameAsWhole(out);
  });
});

describe("a finished run", () => {
  it("is not changed by the same command", async () => {
    const out = copyOfWhole();
    expect((await trainSmall(out)).notices).toContain("already spent");
    // The report names its folder.
    expect(contentsOf(out)).toEqual({ ...contentsOf(whole), "report.html": expect.any(String) });
  });

  it("forgets an earlier stall when given a new budget, and warns if that is far larger", async () => {
    const out = copyOfWhole();
    const path = join(checkpointOf(out, 40), "state.json");
    writeFileSync(path, stateText({ ...(await readState(path, "")), stalled: 3, lowestLoss: 0 }));
    const { steps, notices } = await trainSmall(out, { steps: 170, patience: 3 });
    expect(steps).toBe(170);
    expect(notices).toContain("far smaller budget");
  });

  it("goes on when given more steps", async () => {
    const out = copyOfWhole();
    expect((await trainSmall(out, { steps: 45 })).steps).toBe(45);
    expect(stepsOf(out).slice(0, 40)).toEqual(stepsOf(whole));
    expect(
      stepsOf(out)
        .slice(40)
        .map(({ step }) => step),
    ).toEqual([41, 42, 43, 44, 45]);
  });

  it("keeps its model through an extension that makes it worse", async () => {
    const out = copyOfWhole();
    const ruinous = { steps: 80, learningRate: 3 };
    await crashAt(out, 75, ruinous);
    expect(weightsOf(out).equals(weightsOf(whole))).toBe(true);
    const { averagedSteps } = await trainSmall(out, ruinous);
    expect(averagedSteps.at(-1)).toBe(40);
    expect(weightsOf(out).equals(weightsOf(whole))).toBe(true);
  });

  it("gives up its model in an extension only for weights that validate better", async () => {
    const out = copyOfWhole();
    await crashAt(out, 55, { steps: 200 });
    expect(weightsOf(out).equals(weightsOf(whole))).toBe(true);
    await crashAt(out, 135, { steps: 200 });
    const { best } = await readState(join(checkpointOf(out, 130), "state.json"), "");
    expect(best.step).toBeGreaterThan(40);
    expect(weightsOf(out).equals(weightsOf(checkpointOf(out, best.step)))).toBe(true);
  });

  it.each([
    { at60: { loss: 2.3, bleu: 30.1 }, kept: 40 },
    { at60: { loss: 1.9, bleu: 30.1 }, kept: 60 },
  ])("judges an extension's weights as it judges the final ones: $at60", async ({ at60, kept }) => {
    const out = scratchFolder();
    const score = vi.spyOn(Validator.prototype, "score").mockResolvedValue({ loss: 2, bleu: 30 });
    onTestFinished(() => score.mockRestore());
    await trainSmall(out);
    const first = weightsOf(out);
    score.mockResolvedValueOnce(at60);
    await crashAt(out, 65, { steps: 80 });
    const model = kept === 40 ? first : weightsOf(checkpointOf(out, 60));
    expect(weightsOf(out).equals(model)).toBe(true);
    // Step 80 in the loop, the average, step 80 again, and then the model in place.
    const later = { loss: 2.4, bleu: 30.2 };
    for (const scores of [later, later, later, { loss: 1.9, bleu: 30 }]) score.mockResolvedValueOnce(scores);
    expect((await trainSmall(out, { steps: 80 })).averagedSteps.at(-1)).toBe(kept);
    expect(weightsOf(out).equals(model)).toBe(true);
  });

  it.each([
    ["width", { dModel: 32 }, /dModel 16, not 32/],
    ["depth", { layers: 2 }, /encoderLayers 1, not 2/],
    ["vocabulary", { vocabSize: 500 }, /vocabSize 400, not 500/],
    ["activation", { activation: "swish" }, /activation unset, not swish/],
    ["kind of subwords", { subwords: "wordpiece" }, /subwords bpe, not wordpiece/],
    ["start", { from: "elsewhere" }, /started from random weights, not from elsewhere/],
    ["seed", { seed: 9 }, /seed 1, not 9/],
    ["corpus size", { corpus: PAIRS.slice(100) }, /other training text \(2\d\d pairs, against 1\d\d pairs now\)/],
    ["sentence", { corpus: PAIRS.with(0, ["Yes.", "Ja."]) }, /as many pairs, but not the same/],
    ["language pair", { pair: "de-en" }, /en-de, not de-en/],
  ])("refuses another %s, and is left as it was", async (_, changes, message) => {
    const out = copyOfWhole();
    expect(await refusal(trainSmall(out, changes))).toMatch(message);
    expect(contentsOf(out)).toEqual(contentsOf(whole));
  });

  it("keeps its model when the checkpoints are gone", async () => {
    const out = copyOfWhole();
    rmSync(join(out, "checkpoints"), { recursive: true });
    expect(await refusal(trainSmall(out))).toContain("no checkpoint to resume from");
    expect(weightsOf(out).equals(weightsOf(whole))).toBe(true);
  });
});
