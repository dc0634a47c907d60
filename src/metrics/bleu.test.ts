import { expect, test } from "vitest";
import { VERSION } from "../base/version.ts";
import { bleu, bleuStatistics } from "./bleu.ts";

const geometricMean = (...values: number[]): number => values.reduce((a, b) => a * b) ** (1 / values.length);

test("a perfect translation scores exactly 100", () => {
  expect(bleu(["The cat sat down."], ["The cat sat down."])).toEqual({
    score: 100,
    signature: `nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:dragoman-${VERSION}`,
    precisions: [100, 100, 100, 100],
    brevityPenalty: 1,
    hypothesisLength: 5,
    referenceLength: 5,
  });
});

test("the score is the geometric mean of four precisions, with counts summed over lines", () => {
  // The first line matches 4 of 5, 3 of 4, 2 of 3 and 1 of 2; the second 2 of 2 and 1 of 1.
  const { score } = bleu(["a b c d x", "f g"], ["a b c d e", "f g"]);
  expect(score).toBeCloseTo(100 * geometricMean(6 / 7, 4 / 5, 2 / 3, 1 / 2), 10);
});

test("only a short hypothesis is penalised for its length", () => {
  expect(bleu(["a b c d"], ["a b c d e f"]).score).toBeCloseTo(100 * Math.exp(1 - 6 / 4), 10);
  expect(bleu(["a b c d e f"], ["a b c d"]).brevityPenalty).toBe(1);
});

test("a repeated word counts as often as the one reference that has it most", () => {
  expect(bleu(["a a a a"], [["a b c d"], ["a b a d"]]).precisions[0]).toBe(50);
});

test("different n-grams may match different references", () => {
  expect(bleu(["a b c d e"], [["a b c d x"], ["x b c d e"]]).score).toBe(100);
});

test("the reference length is the nearest, and the shorter on a tie", () => {
  expect(bleu(["a b c d"], [["a"], ["a b c d e"]]).referenceLength).toBe(5);
  expect(bleu(["a b c d"], [["a b c d e"], ["a b c"]]).referenceLength).toBe(3);
  expect(bleu(["a"], [["a b c"], [""]]).referenceLength).toBe(0);
});

test("orders without a match get a half, a quarter and an eighth of one", () => {
  expect(bleu(["a b c d e"], ["e d c b a"]).precisions).toEqual([100, 50 / 4, 25 / 3, 12.5 / 2]);
});

test("no match at all, no 4-gram or no text scores 0", () => {
  expect(bleu(["a b c d"], ["e f g h"])).toMatchObject({ score: 0, precisions: [0, 0, 0, 0] });
  expect(bleu(["a b c"], ["a b c"])).toMatchObject({ score: 0, precisions: [100, 100, 100, 0] });
  expect(bleu([""], ["a"])).toMatchObject({ score: 0, brevityPenalty: 0 });
  expect(bleu([""], [""])).toMatchObject({ score: 0, brevityPenalty: 1 });
});

test("n-grams with the same letters but other boundaries differ", () => {
  const segment = { hypothesis: "ab c", references: ["a bc"] };
  expect(bleuStatistics(segment, { tokenize: "none", lowercase: false }).matches).toEqual([0, 0, 0, 0]);
});

test("the options change the score and show in the signature", () => {
  const references = [["äbcd"], ["wxyz"]];
  expect(bleu(["ÄBCD"], references, { tokenize: "char" }).score).toBe(0);
  expect(bleu(["ÄBCD"], references, { lowercase: true }).score).toBe(0);
  expect(bleu(["ÄBCD"], references, { tokenize: "char", lowercase: true })).toMatchObject({
    score: 100,
    signature: `nrefs:2|case:lc|eff:no|tok:char|smooth:exp|version:dragoman-${VERSION}`,
  });
});

test("paper-style BLEU is not smoothed, says so in its signature, and drops case after splitting", () => {
  const paper = (hypothesis, reference, more = {}) =>
    bleu([hypothesis], [reference], { tokenize: "paper-de", ...more });
  expect(paper("a b c x", "a b c d")).toMatchObject({
    score: 0,
    signature: expect.stringContaining("|tok:paper-de|smooth:none|"),
  });
  expect(paper("Er kam. Sie ging.", "er kam . sie ging .", { lowercase: true }).score).toBe(100);
});
