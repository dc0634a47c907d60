import { expect, it } from "vitest";
import { assemble } from "./translation.ts";
import { faultOf, lostLetters } from "./warnings.ts";

it("names the doubtful words of every sentence on a line, and the same fault once", () => {
  const loop = faultOf("loop", "Go.");
  const pieces = ["ase", "tiri"].map((text) => {
    const faults = [...lostLetters([text], "Go."), loop].map((fault) => ({ ...fault, line: 1 }));
    return { candidates: [{ text, score: 0, confidence: 1, faults }] };
  });
  expect(assemble(pieces, {}).warnings.map(({ item }) => item)).toEqual(["ase", "Go.", "tiri"]);
});
