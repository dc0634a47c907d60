import { expect, it, onTestFinished, vi } from "vitest";
import { scratchFolder } from "../../../test/support/folders.ts";
import { marianFolder } from "../../../test/support/marian.ts";
import { refusal, trainSmall, weightsOf } from "../../../test/support/runs.ts";
import { Batches } from "../data/batches.ts";
import { train } from "../train.ts";
import { planFineTuning } from "./fine-tune.ts";
import { planModel, planTraining } from "./plan.ts";

const MULTI30K = { targetTokens: 450_000, nominalFlops: 1e11 };
const LONG = { preset: "tiny", minutes: 120 } as const;
const ALL = { weightDecay: 0.1, bothDirections: 0.5 };

const plan = (choices, resources = MULTI30K) => planTraining(planModel(choices, resources), resources);
const extrasOf = (settings) => Object.keys(ALL).filter((key) => settings[key]);

it("picks extras for many epochs over a small corpus, each unless it is set", () => {
  expect(extrasOf(plan(LONG))).toEqual(["weightDecay", "bothDirections"]);
  expect(extrasOf(plan({ ...LONG, bothDirections: 0 }))).toEqual(["weightDecay"]);
});

it("picks none for a short run, a large corpus, the paper's presets, fine-tuning, or when told not to", () => {
  const plans = [
    plan({ ...LONG, minutes: 2 }),
    plan(LONG, { ...MULTI30K, targetTokens: 60e6 }),
    plan({ preset: "base" }),
    planFineTuning(plan({ ...LONG, extras: false }), { minutes: 120 }, MULTI30K),
    plan({ ...LONG, extras: false }),
  ];
  expect(plans.flatMap(extrasOf)).toEqual([]);
});

it.each([
  ["adam", "muon"],
  ["muon", "adam"],
])("resumes exactly with every extra and %s, and drops them when told to", async (optimizer, other) => {
  const [whole, out] = [await trainSmall(scratchFolder(), { ...ALL, optimizer }), scratchFolder()];
  expect(whole.notices).toContain("Extras: weightDecay=0.1, bothDirections=0.5.");
  const controller = new AbortController();
  const onProgress = ({ step }) => step === 13 && controller.abort(new Error("enough"));
  await expect(trainSmall(out, { ...ALL, optimizer, signal: controller.signal, onProgress })).rejects.toThrow("enough");
  expect(await refusal(trainSmall(out, { optimizer: other }))).toContain(`optimizer ${optimizer}, not ${other}`);
  await trainSmall(out);
  expect(weightsOf(out).equals(weightsOf(whole.model))).toBe(true);
  expect(extrasOf((await trainSmall(out, { steps: 42, extras: false, weightDecay: 0.2 })).settings)).toEqual([
    "weightDecay",
  ]);
});

it("goes both ways for the first share of the budget, and does not stop early in it", async () => {
  const from = vi.spyOn(Batches.prototype, "from");
  onTestFinished(() => from.mockRestore());
  const hopeless = { valid: [["Zzz.", "ξψζ ξψζ"]] as const, steps: 200, validateEvery: 5, patience: 2 };
  expect((await trainSmall(scratchFolder(), hopeless)).steps).toBeLessThan(100);
  from.mockClear();
  const { steps } = await trainSmall(scratchFolder(), { ...hopeless, patience: 1, bothDirections: 0.5 });
  expect(steps).toBeGreaterThan(100);
  expect(from.mock.calls.map(([, both]) => both)).toEqual(Array.from({ length: steps }, (_, i) => i < 100));
});

it("refuses both directions for a model with subwords for each side", async () => {
  const from = marianFolder();
  const call = train({ corpus: [["a", "b"]], from, out: scratchFolder(), bothDirections: 0.5, threads: 1 });
  expect(await refusal(call)).toContain("share their subwords");
});
