import { describe, expect, it } from "vitest";
import { END, logSoftmax, normals } from "../../test/support/models.ts";
import { Random } from "../base/random.ts";
import { Beam, type Hypothesis, PAPER_SEARCH, type SearchOptions } from "./beam.ts";

/** The log-probability of each next token. */
type Language = (prefix: readonly number[]) => number[];

const randomLanguage =
  (seed: number, vocabulary: number): Language =>
  (prefix) =>
    logSoftmax(normals(new Random(seed, ...prefix), vocabulary).map((logit) => 2 * logit));

const randomLanguages = (count: number, vocabulary: number): Language[] =>
  Array.from({ length: count }, (_, seed) => randomLanguage(seed, vocabulary));

/** Searches a sentence in each language, and counts the hypotheses that it asks about. */
function searchAll(languages: Language[], limits: number[], changes: Partial<SearchOptions> = {}, extra = 0) {
  let work = 0;
  const results = languages.map((language, i) => {
    const beam = new Beam(-1, limits[i], { ...PAPER_SEARCH, nBest: 1, endToken: END, ...changes });
    const count = beam.candidates + extra;
    for (let rows: number[][] = [[]]; beam.alive.length > 0; work += rows.length) {
      rows = beam.alive.map(({ parent, token }) => [...rows[parent], token]);
      const places = rows.flatMap((fed) => {
        const ranked = [...language(fed.slice(1)).entries()].sort((a, b) => b[1] - a[1]);
        return Array.from({ length: count }, (_, place) => ranked[place] ?? [-1, -Infinity]);
      });
      beam.advance({ tokens: places.map(([token]) => token), logProbabilities: places.map(([, p]) => p) }, count, 0);
    }
    return beam.results;
  });
  return { results, work };
}

const searchOne = (language: Language, limit: number, changes?: Partial<SearchOptions>): Hypothesis[] =>
  searchAll([language], [limit], changes).results[0];

it("starts with the forced tokens, which are certain, count in the length and are not shown", () => {
  const language = randomLanguage(3, 6);
  const style = { beam: 1, alpha: 1, lengthPenalty: "power" } as const;
  const [forced] = searchOne(language, 9, { ...style, forced: [4] });
  const [free] = searchOne((prefix) => language([4, ...prefix]), 8, style);
  const length = free.tokens.length + Number(!free.cut);
  expect(forced.tokens).toEqual(free.tokens);
  expect(forced.score * (length + 1)).toBeCloseTo(free.score * length, 9);
});

it("stops early once a beam of hypotheses has finished, though a better one would follow", () => {
  // One token is near certain five times, and then the end is. Until then the end comes second.
  const language: Language = (prefix) => {
    const [likely, second] = prefix.length < 5 ? [END + 1, END] : [END, END + 1];
    return [-30, -30, -30, -30, -30].with(likely, -0.1).with(second, -3);
  };
  const lengthWith = (earlyStopping: boolean) =>
    searchOne(language, 20, { beam: 2, alpha: 1, lengthPenalty: "power", earlyStopping })[0].tokens.length;
  expect([lengthWith(true), lengthWith(false)]).toEqual([2, 5]);
});

/** Every non-empty translation within the limit, best first. */
function exhaustiveSearch(language: Language, limit: number, alpha: number): Hypothesis[] {
  const continuations = (prefix: number[], earlier: number[]): Hypothesis[] =>
    language(prefix).flatMap((logP, token) => {
      const tokens = [...prefix, token];
      const logProbabilities = [...earlier, logP];
      const score = logProbabilities.reduce((sum, each) => sum + each) / ((5 + tokens.length) / 6) ** alpha;
      if (token === END) return prefix.length > 0 ? [{ tokens: prefix, score, cut: false, logProbabilities }] : [];
      return tokens.length === limit
        ? [{ tokens, score, cut: true, logProbabilities }]
        : continuations(tokens, logProbabilities);
    });
  return continuations([], []).sort((a, b) => b.score - a.score);
}

function greedySearch(language: Language, limit: number): Omit<Hypothesis, "score"> {
  const tokens: number[] = [];
  while (tokens.length < limit) {
    const next = tokens.length === 0 ? language(tokens).with(END, -Infinity) : language(tokens);
    const best = next.indexOf(Math.max(...next));
    if (best === END) return { tokens, cut: false };
    tokens.push(best);
  }
  return { tokens, cut: true };
}

describe.each([0, 0.6, 2])("with alpha %d", (alpha) => {
  it.each([1, 5, Infinity])("a wide beam finds the best %d of exhaustive search", (nBest) => {
    for (const [i, language] of randomLanguages(20, 4).entries()) {
      const limit = 1 + (i % 5);
      const expected = exhaustiveSearch(language, limit, alpha)
        .slice(0, nBest)
        .map((each) => ({ ...each, logProbabilities: each.logProbabilities.map((logP) => expect.closeTo(logP, 9)) }));
      expect(searchOne(language, limit, { beam: 4 ** limit, alpha, nBest })).toEqual(expected);
    }
  });

  it("stopping early saves work and changes no result, whatever the number of alternatives", () => {
    const languages = randomLanguages(40, 6);
    const limits = languages.map(() => 14);
    // A search that can never have enough results runs to the limit.
    const [one, five, all] = [1, 5, Infinity].map((nBest) => searchAll(languages, limits, { beam: 5, alpha, nBest }));
    expect(one.results).toEqual(all.results.map((results) => results.slice(0, 1)));
    expect(five.results).toEqual(all.results.map((results) => results.slice(0, 5)));
    expect(one.work).toBeLessThan(all.work);
  });

  it("a beam of 1 is greedy search", () => {
    for (const language of randomLanguages(40, 6)) {
      expect(searchOne(language, 6, { beam: 1, alpha })).toMatchObject([greedySearch(language, 6)]);
    }
  });
});

describe("with the penalty n^alpha", () => {
  const power = { lengthPenalty: "power", alpha: 1 } as const;

  it("scores by the mean log-probability, and finds the same best whatever the number of alternatives", () => {
    for (const language of randomLanguages(30, 6)) {
      const [best] = searchOne(language, 12, power);
      const tokens = best.cut ? best.tokens : [...best.tokens, END];
      const logProbability = tokens.reduce((sum, token, i) => sum + language(tokens.slice(0, i))[token], 0);
      expect(best.score).toBeCloseTo(logProbability / tokens.length, 10);
      expect(searchOne(language, 12, { ...power, nBest: 9 })[0]).toEqual(best);
    }
  });

  it("stops once a full beam has finished that no unfinished hypothesis beats", () => {
    const twoTokens: Language = (prefix) => logSoftmax(prefix.length >= 2 ? [9, 0, 0] : [-9, 0, 0]);
    expect(searchAll([twoTokens], [500], power).work).toBe(1 + 2 + 4);
  });
});

it("finds the same when a wider beam beside it has asked for more candidates", () => {
  const languages = randomLanguages(12, 6);
  const limits = languages.map((_, i) => 1 + ((i * 5) % 12));
  const alone = languages.map((language, i) => searchOne(language, limits[i], { nBest: 3 }));
  expect(searchAll(languages, limits, { nBest: 3 }, 7).results).toEqual(alone);
});

it.each([1, 4])("gives %i non-empty translations when the model favours the end token first", (beam) => {
  const eagerToEnd: Language = () => logSoftmax([20, 5, 4, 3, 2, 1]);
  const expected = Array.from({ length: beam }, (_, i) => ({ tokens: [i + 1], cut: false }));
  expect(searchOne(eagerToEnd, 10, { beam, nBest: beam })).toMatchObject(expected);
});

it("marks a translation as cut only when the limit leaves no room for its end token", () => {
  const threeTokens: Language = (prefix) => logSoftmax(prefix.length === 3 ? [20, 0, 1] : [0, 20, 1]);
  expect(searchOne(threeTokens, 2)).toMatchObject([{ tokens: [1, 1], cut: true }]);
  expect(searchOne(threeTokens, 3)).toMatchObject([{ tokens: [1, 1, 1], cut: true }]);
  expect(searchOne(threeTokens, 4)).toMatchObject([{ tokens: [1, 1, 1], cut: false }]);
});

it("ends, with no hypotheses, when the model has no token to offer", () => {
  expect(searchAll([() => []], [10])).toEqual({ results: [[]], work: 1 });
});
