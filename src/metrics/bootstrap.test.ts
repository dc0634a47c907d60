import { expect, test } from "vitest";
import { generatePairs } from "../../demo/grammar.ts";
import { bleu } from "./bleu.ts";
import { pairedBootstrap } from "./bootstrap.ts";
import { chrf } from "./chrf.ts";

const references = generatePairs(100, 1).map(([, target]) => target);
const spoiled = (isHit: (line: number) => boolean) =>
  references.map((line, i) => (isHit(i) ? line.replace(/ \S+/, " xyz") : line));
const [evens, odds] = [spoiled((i) => i % 2 === 0), spoiled((i) => i % 2 === 1)];

test("the scores are those of the metrics, with their options", () => {
  const options = { tokenize: "paper-de", lowercase: true } as const;
  const { bleu: words, chrf: characters } = pairedBootstrap(evens, odds, references, options);
  expect(words.system.score).toBe(bleu(evens, references, options).score);
  expect(characters.baseline.score).toBe(chrf(odds, references, options).score);
  expect(words.signature).toContain("nrefs:1|bs:1000|seed:12345|case:lc|eff:no|tok:paper-de|");
});

test("a steady gain is significant even within the margins, and an even trade or a copy is not", () => {
  const worse = spoiled((i) => i % 2 === 0 || i % 10 === 1);
  const { system, baseline, pValue } = pairedBootstrap(evens, worse, references).bleu;
  expect(system.score - system.margin).toBeLessThan(baseline.score + baseline.margin);
  expect(pValue).toBeLessThan(0.01);
  expect(pairedBootstrap(worse, evens, references).bleu.pValue).toBe(pValue);
  expect(pairedBootstrap(evens, odds, references).bleu.pValue).toBeGreaterThan(0.1);
  expect(pairedBootstrap(evens, evens, references).chrf.pValue).toBe(1);
});

test("a baseline of another length is refused", () => {
  expect(() => pairedBootstrap(evens, odds.slice(1), references)).toThrow("have 100 and 99 lines");
});
