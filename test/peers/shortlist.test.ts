import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { mozillaBytes, openShortlist } from "../../src/shortlist/file.ts";
import { readSubwords } from "../../src/subwords/sentencepiece.ts";
import { sharedData } from "../support/peers.ts";

test("Mozilla's English-German shortlist opens, and holds the translations of a sentence's words", async (context) => {
  const read = (name: string) => readFileSync(sharedData(context, `tokenizers/mozilla-en-de/${name}`));
  const [bytes, subwords] = [read("lex.50.50.ende.s2t.bin"), readSubwords(read("vocab.deen.spm"), "vocab.deen.spm")];
  const shortlist = await openShortlist(bytes, { name: "ende", subwords: { source: subwords, target: subwords } });
  const candidates = shortlist.candidates([...subwords.encode("The dog sleeps in the garden."), subwords.endToken]);
  const lacking = (text: string) => subwords.encode(text).filter((token) => !candidates?.includes(token));
  expect(lacking("Der Hund schläft im Garten.")).toEqual([]);
  expect(lacking("Regierung Krankenhaus")).toHaveLength(2);
  // The checksum covers the header's count of best ids, which is 50 there and the longest list's length here.
  expect(Buffer.from(mozillaBytes(shortlist.lexicon)).subarray(32).equals(bytes.subarray(32))).toBe(true);
});
