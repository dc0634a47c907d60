import { expect, it } from "vitest";
import { assemble } from "./translation.ts";
import { FAULTS, lostLetters } from "./warnings.ts";

it("names the doubtful words of every sentence on a line, and any other fault once", () => {
  const pieces = ["ase", "tiri"].map((text) => ({
    candidates: [{ text, score: 0 }],
    warnings: [...lostLetters([text]), FAULTS.loop].map((fault) => ({ ...fault, line: 1 })),
  }));
  expect(assemble(pieces, {}).warnings.map(({ message }) => message)).toEqual([
    expect.stringContaining('"ase"'),
    FAULTS.loop.message,
    expect.stringContaining('"tiri"'),
  ]);
});
