import { describe, expect, it } from "vitest";
import { cpuVariants } from "../../test/support/backends.ts";
import {
  END,
  expectClose,
  forThisTest,
  logitsOf,
  logSoftmax,
  MARIAN,
  packedCopy,
  randomExamples,
  TOY,
  toyLearner,
} from "../../test/support/models.ts";
import { PAPER_SEARCH } from "../search/beam.ts";
import { GeneralSearcher } from "./general-searcher.ts";
import { searchAll } from "./scheduler.ts";
import { Searcher } from "./searcher.ts";

const BANNED = 5;
const SUBWORDS = { endToken: END, bannedTokens: [BANNED] };
const SEARCH = { ...PAPER_SEARCH, nBest: 1, maxLength: 6 };
const SOURCES = randomExamples(1, 12).map(({ source }) => source);
const EVEN_TOKENS = { candidates: (source) => (source.length % 2 ? undefined : Int32Array.of(2, 4, 6, 8)) };

function sample(models, sources, changes = {}, search = {}) {
  const sampling = { temperature: 1, topK: 4, seed: 1, ...changes };
  const searcher = new GeneralSearcher(models, SUBWORDS, undefined, { allTokens: sampling.topK === 0 });
  return searchAll(searcher, sources, { ...SEARCH, beam: 1, ...search, sampling });
}

/** Teacher-forced, by token. */
function logProbabilitiesOf(models, source, { tokens, cut }) {
  const target = cut ? tokens : [...tokens, END];
  const each = models.map((model) => logitsOf(model, [{ source, target }]).map(logSoftmax));
  const meanAt = (i) => each[0][i].map((_, token) => each.reduce((sum, rows) => sum + rows[i][token], 0) / each.length);
  return target.map((token, i) => logSoftmax(meanAt(i))[token]);
}

describe("sampling", () => {
  it.each([
    [0, 1],
    [0, 0.5],
    [4, 2],
  ])("draws the first token by the model's chances, with top-k %d and temperature %d", async (topK, temperature) => {
    const { model } = toyLearner({ encoderLayers: 1, decoderLayers: 1 });
    const [source, nBest] = [SOURCES[0], 2000];
    const [logits] = logitsOf(model, [{ source, target: [END] }]);
    const allowed = logits.map((logit, token) => (token === END || token === BANNED ? -Infinity : logit));
    const least = allowed.toSorted((a, b) => b - a).at(topK - 1);
    const chances = logSoftmax(allowed.map((logit) => (logit < least ? -Infinity : logit / temperature))).map(Math.exp);

    const [drawn] = await sample([model], [source], { topK, temperature }, { nBest, maxLength: 1 });
    for (const [token, chance] of chances.entries()) {
      const share = drawn.filter(({ tokens }) => tokens[0] === token).length / nBest;
      expect(Math.abs(share - chance)).toBeLessThanOrEqual(4 * Math.sqrt((chance * (1 - chance)) / nBest));
    }
  });

  it.each([0, 20])("gives the model's own log-probabilities for every sample, with top-k %d", async (topK) => {
    const { model } = toyLearner();
    const [drawn] = await sample([model], [SOURCES[0]], { topK, temperature: 3 }, { nBest: 12 });
    expect(new Set(drawn.map(({ tokens }) => tokens.length)).size).toBeGreaterThan(1);
    for (const each of drawn) expectClose(each.logProbabilities, logProbabilitiesOf([model], SOURCES[0], each), 1e-9);
  });

  it("is greedy search with one token to choose from, or at a temperature near 0, also after a forced token", async () => {
    const { model } = toyLearner();
    const search = { ...SEARCH, beam: 1, forced: [3] };
    const greedy = await searchAll(new Searcher(model, SUBWORDS), SOURCES, search);
    expect(await sample([model], SOURCES, { topK: 1 }, search)).toEqual(greedy);
    expect(await sample([model], SOURCES, { temperature: 1e-9 }, search)).toEqual(greedy);
  });
});

it("an ensemble follows the mean of its members' log-probabilities, whatever their shapes and start tokens", async () => {
  const { model, backend } = toyLearner();
  const others = [{ ssru: true, dModel: 6 }, MARIAN];
  const models = [model, ...others.map((changes) => toyLearner(changes, backend).model)];
  const sources = SOURCES.slice(0, 4);
  const found = await searchAll(new GeneralSearcher(models, SUBWORDS), sources, SEARCH);
  for (const [i, [best]] of found.entries()) {
    expectClose(best.logProbabilities, logProbabilitiesOf(models, sources[i], best), 1e-9);
  }
});

it("an ensemble writes no more tokens than any member has positions", async () => {
  const { model, backend } = toyLearner();
  const models = [model, toyLearner({ maxPositions: 8 }, backend).model];
  const searcher = new GeneralSearcher(models, { endToken: END, bannedTokens: [END] });
  const [[{ tokens }]] = await searchAll(searcher, [SOURCES[0]], { ...SEARCH, beam: 1, maxLength: TOY.maxPositions });
  expect(tokens).toHaveLength(8);
});

describe.each(await cpuVariants())("on $name", ({ open }) => {
  it.each([0, 4])("a sample depends on its seed and sentence alone, with top-k %d", async (topK) => {
    const models = [await packedCopy(toyLearner(), forThisTest(await open(2)), "int8")];
    const together = await sample(models, SOURCES, { topK }, { nBest: 3 });
    for (const [i, source] of SOURCES.entries()) {
      expect(await sample(models, [source], { topK })).toEqual([together[i].slice(0, 1)]);
    }
    expect(await sample(models, SOURCES, { topK, seed: 2 }, { nBest: 3 })).not.toEqual(together);
  });

  it.each(["float32", "int8"])("an ensemble of a model with itself is that model, in %s", async (precision) => {
    const model = await packedCopy(toyLearner(), forThisTest(await open(2)), precision);
    const alone = await searchAll(new Searcher(model, SUBWORDS, EVEN_TOKENS), SOURCES, SEARCH);
    expect(await searchAll(new GeneralSearcher([model, model], SUBWORDS, EVEN_TOKENS), SOURCES, SEARCH)).toMatchObject(
      alone.map(([{ tokens, score }]) => [{ tokens, score: expect.closeTo(score, 5) }]),
    );
  });
});
