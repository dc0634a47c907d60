import fc from "fast-check";
import { expect, test } from "vitest";
import { readSubwords } from "./sentencepiece.ts";
import { DEFAULT_SETTINGS, type Piece, PieceType, writeSpm } from "./spm-file.ts";

function splitterOf(scores: Iterable<[string, number]>, ...others: Piece[]): (text: string) => string[] {
  const pieces = [
    { text: "<unk>", score: 0, type: PieceType.unknown },
    { text: "</s>", score: 0, type: PieceType.control },
    ...[...scores].map(([text, score]) => ({ text, score, type: PieceType.normal })),
    ...others,
  ];
  const subwords = readSubwords(writeSpm({ ...DEFAULT_SETTINGS, pieces }), "model.spm");
  return (text) => subwords.encode(text).map(subwords.piece);
}

test("no other split has a higher score", () => {
  const piece = fc.tuple(fc.stringMatching(/^▁?[ab]{1,4}$/), fc.integer({ min: -9, max: -1 }));
  const pieces = fc.array(piece, { maxLength: 30, size: "max" });
  const property = fc.property(pieces, fc.stringMatching(/^[ab]{1,10}$/), (entries, word) => {
    const scores = new Map([["▁", -5], ["a", -5], ["b", -5], ...entries]);
    const best = (text: string): number =>
      text === ""
        ? 0
        : Math.max(
            ...[...scores].map(([p, score]) => (text.startsWith(p) ? score + best(text.slice(p.length)) : -Infinity)),
          );
    const split = splitterOf(scores)(word);
    expect(split.join("")).toBe(`▁${word}`);
    expect(split.reduce((sum, text) => sum + (scores.get(text) ?? Number.NaN), 0)).toBe(best(`▁${word}`));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("sums are float32, and a tie goes to the longer last piece", () => {
  const split = splitterOf(Object.entries({ "▁": -1, a: -1, b: -1, ab: -2.00001, x: -1000 }));
  expect(split("ab")).toEqual(["▁", "a", "b"]);
  expect(split("xab")).toEqual(["▁", "x", "ab"]);
});

test("user-defined pieces win, unused ones are passed over, and an unknown run is one token", () => {
  const split = splitterOf(
    Object.entries({ "▁": -1, a: -1, b: -1, "▁ab": -0.5 }),
    { text: "bb", score: -99, type: PieceType.userDefined },
    { text: "aa", score: 0, type: PieceType.unused },
  );
  expect(split("abb aa 🎉x")).toEqual(["▁ab", "b", "▁", "a", "a", "▁", "<unk>"]);
  expect(split("bbb")).toEqual(["▁", "b", "bb"]);
});

test("a megabyte without a space", () => {
  const split = splitterOf(Object.entries({ "▁": -1, a: -9, aaaa: -9 }));
  expect(split("a".repeat(2 ** 20))).toHaveLength(1 + 2 ** 18);
});
