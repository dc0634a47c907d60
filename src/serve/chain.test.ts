import { expect, it } from "vitest";
import { chained, unchanged } from "./chain.ts";

const warning = (message: string) => ({ kind: "cut", line: 1, message }) as const;

/** Sentences, each as its source, its text and its confidence, with a space between them. */
function translation(...rows: [string, string, number][]) {
  const text = rows.map((row) => row[1]).join(" ");
  const sentences = rows.map(([source, own, confidence]) => ({
    ...{ ...unchanged(own), source, confidence, start: text.indexOf(own) },
    warnings: confidence < 0.5 ? [warning(own)] : [],
    alternatives: [unchanged("other")],
  }));
  const confidence = Math.min(...rows.map((row) => row[2]));
  return { ...unchanged(text), confidence, sentences, warnings: sentences.flatMap(({ warnings }) => warnings) };
}

it("gives each sentence the sources, doubts and warnings of those that it came from, however they were split", () => {
  const first = translation(["a", "A1. A2.", 0.9], ["b", "B", 0.2], ["c", "C.", 0.8]);
  const both = chained(first, translation(["A1.", "x", 1], ["A2.", "y", 0.4], ["B C.", "z", 0.7]));
  expect(both).toMatchObject({ text: "x y z", confidence: 0.2, warnings: [warning("B"), warning("y")] });
  expect(both.sentences).toMatchObject([
    { source: "a", confidence: 0.9, warnings: [] },
    { source: "a", confidence: 0.4, warnings: [warning("y")] },
    { source: "b c", start: 4, confidence: 0.2, alternatives: [{ confidence: 0.2, warnings: [warning("B")] }] },
  ]);
});
