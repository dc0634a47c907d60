import { describe, expect, it } from "vitest";
import { ARCHITECTURES } from "../../test/support/architectures.ts";
import { cpuVariants } from "../../test/support/backends.ts";
import {
  byName,
  forThisTest,
  MARIAN,
  randomExamples,
  type Settings,
  search,
  toyLearner,
} from "../../test/support/models.ts";
import { read } from "../backends/backend.ts";
import { toFloats, toInt8 } from "../backends/quantize.ts";
import { createReferenceBackend } from "../backends/reference/backend.ts";
import { Layout } from "./layout.ts";
import { loadTransformer, type WeightSource } from "./load.ts";

function sourceOf(changes: Partial<Settings>, precision: "float32" | "int8"): WeightSource {
  const learner = toyLearner({ dModel: 64, ...changes });
  const weights = byName(learner, learner.buffers.weights);
  const { config } = learner.model;
  return {
    config,
    precision,
    async readWeights(take) {
      for (const slot of new Layout(config).slots.reverse()) {
        const numbers = Float32Array.from(weights[slot.name]);
        take(slot, precision === "int8" && slot.shape.length === 2 ? toInt8(numbers, slot.shape[0]) : numbers);
      }
    },
  };
}

const sources = randomExamples(1, 12).map(({ source }) => source);

describe.each(await cpuVariants())("packed on $name", ({ open }) => {
  it.each([{ norm: "pre", positions: "learned" }, MARIAN, ...Object.values(ARCHITECTURES)])(
    "translates as the reference does: %o",
    async (changes) => {
      const source = sourceOf(changes, "float32");
      const model = await loadTransformer(source, forThisTest(await open(2)));
      const expected = search(await loadTransformer(source, createReferenceBackend()), sources, { nBest: 2 });
      expect(model.weights.embedding.packed?.type).toBe("float32");
      expect(search(model, sources, { nBest: 2 })).toEqual(
        expected.map((found) =>
          found.map((hypothesis) => ({
            ...{ ...hypothesis, score: expect.closeTo(hypothesis.score, 3) },
            logProbabilities: hypothesis.logProbabilities.map((each) => expect.closeTo(each, 3)),
          })),
        ),
      );
    },
  );

  it("in int8, scores nearly as the reference does, and gives a sentence exactly what it gets alone", async () => {
    const source = sourceOf(MARIAN, "int8");
    const model = await loadTransformer(source, forThisTest(await open(2)));
    const together = search(model, sources);
    const expected = search(await loadTransformer(source, createReferenceBackend()), sources);
    expect(model.weights.embedding.packed?.type).toBe("int8");
    expect(together).toEqual(sources.map((one) => search(model, [one])[0]));
    for (const [i, [best]] of together.entries()) expect(best.score / expected[i][0].score).toBeCloseTo(1, 1);
  });
});

it("turns int8 weights back into floats for a device that does not pack", async () => {
  const backend = createReferenceBackend();
  const [exact, rounded] = await Promise.all(
    (["float32", "int8"] as const).map((type) => loadTransformer(sourceOf({}, type), backend)),
  );
  const { value } = exact.weights.embedding;
  const expected = toFloats(toInt8(Float32Array.from(read(backend, value)), value.rows));
  expect([...read(backend, rounded.weights.embedding.value)]).toEqual([...expected]);
});
