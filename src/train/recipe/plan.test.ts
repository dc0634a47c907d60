import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ARCHITECTURES } from "../../../test/support/architectures.ts";
import { Layout } from "../../model/layout.ts";
import { planModel, planTraining } from "./plan.ts";
import { flopsPerToken } from "./presets.ts";
import { learningRateAt } from "./schedule.ts";
import { explicitSettings, PRESET_NAMES, settingsSchema } from "./settings.ts";

const plan = (choices, resources) => planTraining(planModel(explicitSettings(choices), resources), resources);

describe.each([
  { preset: "base", dModel: 512, dFF: 2048, heads: 8, dropout: 0.1, steps: 100_000, averageCheckpoints: 5 },
  { preset: "big", dModel: 1024, dFF: 4096, heads: 16, dropout: 0.3, steps: 300_000, averageCheckpoints: 20 },
])("the preset $preset", (paper) => {
  const settings = plan({ preset: paper.preset }, { targetTokens: 1e5, nominalFlops: 1e11 });

  it("has the paper's numbers", () => {
    expect(settings).toMatchObject({
      ...paper,
      ...{ encoderLayers: 6, decoderLayers: 6, dK: 64, dV: 64, norm: "post", positions: "sinusoidal" },
      ...{ vocabSize: 37_000, batchTokens: 25_000, labelSmoothing: 0.1, attentionDropout: 0.1, clipNorm: 0 },
      ...{ adamBeta1: 0.9, adamBeta2: 0.98, adamEpsilon: 1e-9 },
    });
  });

  it.each([1, 100, 3999, 4000, 4001, 99_999])("follows equation 3 at step %d", (step) => {
    const rate = paper.dModel ** -0.5 * Math.min(step ** -0.5, step * 4000 ** -1.5);
    expect(learningRateAt(settings, step, step / paper.steps) / rate).toBeCloseTo(1, 12);
  });
});

describe("the preset student", () => {
  const resources = { targetTokens: 1e5, nominalFlops: 1e11 };

  it("has the architecture of Firefox's tiny models, and their 16.9M parameters less the output's bias", () => {
    const settings = plan({ preset: "student" }, resources);
    expect(settings).toMatchObject({ ...ARCHITECTURES.student, encoderLayers: 6, decoderLayers: 2, heads: 8 });
    expect((new Layout(settings).parameterCount + settings.vocabSize) / 1e6).toBeCloseTo(16.9, 1);
  });

  it("learns by Muon with weight decay, at a higher rate than it would by Adam", () => {
    const [muon, adam] = [{}, { optimizer: "adam" }].map((choices) =>
      plan({ preset: "student", steps: 500, ...choices }, resources),
    );
    expect(muon).toMatchObject({ optimizer: "muon", weightDecay: 0.1, learningRate: 0.0063, warmupSteps: 50 });
    expect([adam.weightDecay, adam.learningRate, adam.warmupSteps]).toEqual([undefined, 0.00098, 100]);
  });

  it("lets one depth be set apart from the other", () => {
    const depthsOf = (choices) => {
      const { encoderLayers, decoderLayers } = plan({ preset: "student", ...choices }, resources);
      return [encoderLayers, decoderLayers];
    };
    expect(depthsOf({ decoderLayers: 4 })).toEqual([6, 4]);
    expect(depthsOf({ layers: 3 })).toEqual([3, 3]);
    expect(depthsOf({ layers: 3, decoderLayers: 1 })).toEqual([3, 1]);
  });
});

describe("the automatic recipe", () => {
  const RUNS = { seed: 1, numRuns: 1000 };
  const powerOfTen = (min, max) => fc.integer({ min: 100 * min, max: 100 * max }).map((n) => 10 ** (n / 100));
  const whole = (min, max) => powerOfTen(min, max).map(Math.ceil);
  const someOf = (keys) => fc.record(keys, { requiredKeys: [] });
  const resources = fc.record({ targetTokens: whole(0, 10), nominalFlops: powerOfTen(9, 14) });
  const budget = { steps: whole(0, 6), minutes: powerOfTen(-3, 4) };
  const choices = someOf({
    ...budget,
    preset: fc.constantFrom("tiny", "small", "student", "base", "big"),
    batchTokens: whole(2, 5),
    vocabSize: whole(3, 5),
    dModel: fc.constantFrom(16, 64, 2048),
    norm: fc.constantFrom("pre", "post"),
    dropout: fc.constantFrom(0, 0.45),
    learningRate: powerOfTen(-5, -1),
    warmupSteps: whole(0, 4),
    patience: fc.constantFrom(0, 9),
  });

  it("gives valid settings with an end, for any corpus and budget", () => {
    const property = fc.property(choices, resources, (chosen, given) => {
      const { steps, minutes } = settingsSchema.parse(plan(chosen, given));
      expect(steps ?? minutes).toBeGreaterThan(0);
    });
    fc.assert(property, RUNS);
  });

  it("plans hours, not days, for a large corpus on a small machine", () => {
    const europarl = { targetTokens: 60e6, nominalFlops: 1.3e11 };
    const settings = plan({}, europarl);
    const flops = settings.steps * settings.batchTokens * flopsPerToken(settings, settings.vocabSize);
    expect(flops / europarl.nominalFlops).toBeLessThan(4 * 3600);
    expect(plan({ steps: 20_000 }, europarl).preset).not.toBe("base");
  });

  it("fits the length of the run to the corpus when it picks base", () => {
    const settings = plan({}, { targetTokens: 20e6, nominalFlops: 2e14 });
    expect(settings.preset).toBe("base");
    expect((settings.steps * settings.batchTokens) / 20e6).toBeLessThan(65);
  });

  it("validates every few epochs on a fast device", () => {
    const { validateEvery, batchTokens } = plan({ minutes: 10 }, { targetTokens: 4e5, nominalFlops: 2e14 });
    expect((validateEvery * batchTokens) / 4e5).toBeLessThan(15);
  });

  it("never overrules a choice", () => {
    const property = fc.property(choices, resources, (chosen, given) => {
      expect(plan(chosen, given)).toMatchObject({ ...chosen });
    });
    fc.assert(property, RUNS);
  });

  it("never picks a smaller preset for more text and a larger budget", () => {
    const rank = ({ preset }) => PRESET_NAMES.indexOf(preset);
    const property = fc.property(someOf(budget), resources, whole(0, 2), whole(0, 2), (less, given, text, time) => {
      const more = Object.fromEntries(Object.entries(less).map(([key, value]) => [key, value * time]));
      const larger = plan(more, { ...given, targetTokens: given.targetTokens * text });
      expect(rank(larger)).toBeGreaterThanOrEqual(rank(plan(less, given)));
    });
    fc.assert(property, RUNS);
  });
});
