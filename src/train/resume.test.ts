import { cpSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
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
import { train } from "./train.ts";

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
async function crashAt(out: string, last: number): Promise<void> {
  const onProgress = ({ step }) => {
    if (step === last) throw new Error("power cut");
  };
  await expect(trainSmall(out, { onProgress })).rejects.toThrow("power cut");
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
    mkdirSync(`${checkpointOf(out, 30)}.unfinished`);
    const steps = [];
    await train({ corpus: PAIRS, out, threads: 1, onProgress: ({ step }) => steps.push(step) });
    expect(steps[0]).toBe(21);
    expectSameAsWhole(out);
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
    ["state.json", (path) => changeJson(path, { step: 41 })],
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
    expect(contentsOf(out)).toEqual(contentsOf(whole));
  });

  it("forgets an earlier stall when given a new budget, and warns if that is far larger", async () => {
    const out = copyOfWhole();
    changeJson(join(checkpointOf(out, 40), "state.json"), { stalled: 3, lowestLoss: 0 });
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

  it.each([
    ["width", { dModel: 32 }, /dModel 16, not 32/],
    ["depth", { layers: 2 }, /encoderLayers 1, not 2/],
    ["vocabulary", { vocabSize: 500 }, /vocabSize 400, not 500/],
    ["seed", { seed: 9 }, /seed 1, not 9/],
    ["corpus size", { corpus: PAIRS.slice(100) }, /other training text \(270 pairs, against 180 pairs now\)/],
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
