import { describe, expect, it } from "vitest";
import { ARCHITECTURES } from "../../test/support/architectures.ts";
import { cpuVariants } from "../../test/support/backends.ts";
import {
  END,
  expectClose,
  forThisTest,
  logitsOf,
  logProbabilityOf,
  logSoftmax,
  MARIAN,
  NORMS,
  randomExamples,
  randomSentence,
  search,
  TOY,
  toyLearner,
} from "../../test/support/models.ts";
import { Random } from "../base/random.ts";
import { PAPER_SEARCH, penaltyOf } from "../search/beam.ts";
import { Decoder, type Decoding } from "./decoder.ts";
import type { Transformer } from "./transformer.ts";

const variants = await cpuVariants();
const { vocabSize } = TOY;
const ALL_BUT_TWO_WORDS = Array.from({ length: vocabSize - 3 }, (_, i) => i + 3);
const sourcesOf = (seed: number, count: number): Int32Array[] =>
  randomExamples(seed, count).map(({ source }) => source);

/**
 * By step, and then by sentence: its hypotheses' parents. They are copied, reordered and dropped. Sentences join, sit
 * steps out, and leave their memory to later ones.
 */
const PARENTS: Record<number, number[]>[] = [
  { 0: [0], 1: [0] },
  { 0: [0, 0], 1: [0], 2: [0] },
  { 2: [0, 0, 0], 0: [1, 0] },
  { 1: [0, 0], 2: [2, 0, 0], 3: [0] },
  { 3: [0, 0], 2: [1], 4: [0] },
  { 4: [0], 2: [0, 0], 3: [1] },
];

function expectStepsToEqualTeacherForcing(model: Transformer, tolerance: number): void {
  const decoder = new Decoder(model, []);
  const random = new Random(1);
  const sources = sourcesOf(1, 5);
  const held = new Map<number, { sentence: Decoding; fed: number[][] }>();
  for (const [step, parents] of PARENTS.entries()) {
    for (const [i, { sentence }] of held) {
      if (PARENTS.slice(step).some((later) => i in later)) continue;
      decoder.retire(sentence);
      held.delete(i);
    }
    const forced: number[][] = [];
    const moves = Object.entries(parents).map(([key, list]) => {
      const source = sources[Number(key)];
      const { sentence, fed } = held.get(Number(key)) ?? { sentence: decoder.admit([source])[0], fed: [[]] };
      const hypotheses = list.map((parent) => ({
        parent,
        token: fed[0].length ? random.below(vocabSize) : model.startToken,
      }));
      const rows = hypotheses.map(({ parent, token }) => [...fed[parent], token]);
      held.set(Number(key), { sentence, fed: rows });
      for (const row of rows)
        forced.push(logSoftmax(logitsOf(model, [{ source, target: [...row.slice(1), END] }]).at(-1)));
      return { sentence, hypotheses };
    });
    const candidates = decoder.step(moves, vocabSize);
    const expected = Array.from(candidates.tokens, (token, place) => forced[Math.floor(place / vocabSize)][token]);
    expect(expected).toHaveLength(forced.length * vocabSize);
    expectClose(candidates.logProbabilities, expected, tolerance, `step ${step}`);
  }
}

it.each(Object.entries(ARCHITECTURES))(
  "decodes step by step as it does teacher-forced, shaped like %s",
  (_, changes) => {
    expectStepsToEqualTeacherForcing(toyLearner({ ...changes, farthestDistance: 5 }).model, 1e-12);
  },
);

it.each([
  ["leaves Marian's start token out of the softmax", MARIAN, true],
  ["keeps a start token that was trained in the softmax", ARCHITECTURES.t5, false],
])("%s", (_, changes, isLeftOut) => {
  const { model } = toyLearner(changes);
  const [source] = sourcesOf(1, 1);
  const start = model.startToken;
  const decoder = new Decoder(model, [start]);
  const [sentence] = decoder.admit([source]);
  const found = decoder.step([{ sentence, hypotheses: [{ token: start, parent: 0 }] }], vocabSize - 1);
  const [logits] = logitsOf(model, [{ source, target: [END] }]);
  const expected = logSoftmax(isLeftOut ? logits.with(start, -Infinity) : logits);
  expect(Array.from(found.tokens)).not.toContain(start);
  expectClose(
    found.logProbabilities,
    Array.from(found.tokens, (token) => expected[token]),
    1e-12,
  );
});

describe.each(NORMS)("with %s-norm", (norm) => {
  it("decodes step by step as it does teacher-forced, with dropout off", () => {
    const { model } = toyLearner({ norm, positions: "learned", dropout: 0.3, attentionDropout: 0.3 });
    expectStepsToEqualTeacherForcing(model, 1e-12);
  });

  it.each([false, true])("gives every hypothesis the score that rescoring gives it, SSRU: %s", (ssru) => {
    const { model } = toyLearner({ norm, ssru });
    const sources = sourcesOf(1, 4);
    // With two words the beam holds every second token, so some hypotheses end however unlikely that is.
    const results = search(model, sources, { beam: 6, nBest: Infinity, banned: ALL_BUT_TWO_WORDS });
    expect(new Set(results.flat().map(({ cut }) => cut))).toEqual(new Set([true, false]));
    for (const [sentence, hypotheses] of results.entries()) {
      for (const { tokens, score, cut } of hypotheses) {
        const target = cut ? tokens : [...tokens, END];
        expect(score).toBeCloseTo(
          logProbabilityOf(model, sources[sentence], target) / penaltyOf(target.length, PAPER_SEARCH),
          10,
        );
      }
    }
  });
});

describe.each(variants)("on $name", ({ open }) => {
  it.each([false, true])("decodes step by step as it does teacher-forced, SSRU: %s", async (ssru) => {
    expectStepsToEqualTeacherForcing(toyLearner({ ssru }, forThisTest(await open(1))).model, 1e-4);
  });

  it("translates a sentence exactly alike alone, among others and beside a very long one", async () => {
    const { model } = toyLearner({}, forThisTest(await open(1)));
    const sources = [...sourcesOf(1, 8), randomSentence(new Random(1), 45)];
    const alone = sources.map((source) => search(model, [source], { nBest: 3 })[0]);
    expect(search(model, sources, { nBest: 3 })).toEqual(alone);
    const order = new Random(2).shuffle([...sources.keys()]);
    const shuffled = order.map((i) => sources[i]);
    expect(search(model, shuffled, { nBest: 3 })).toEqual(order.map((i) => alone[i]));
  });

  it("never produces a banned token, even when fewer tokens are left than the beam is wide", async () => {
    const { model } = toyLearner({}, forThisTest(await open(1)));
    const tokensFound = (banned: number[]): number[] =>
      search(model, sourcesOf(1, 4), { nBest: 4, banned }).flatMap((results) =>
        results.flatMap(({ tokens }) => tokens),
      );
    const [favourite] = tokensFound([]);
    expect(tokensFound([favourite])).not.toContain(favourite);
    expect(new Set(tokensFound(ALL_BUT_TWO_WORDS))).toEqual(new Set([1, 2]));
  });
});
