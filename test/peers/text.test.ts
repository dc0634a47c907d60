import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { drawMix, faultsOf, TERMS } from "../../bench/text/mixes.ts";
import { Random } from "../../src/base/random.ts";
import { translatePassage } from "../../src/formats/translate-passage.ts";
import { ModelLanguages } from "../../src/languages/model-languages.ts";
import { PAPER_SEARCH } from "../../src/search/beam.ts";
import { openMarian } from "../../src/subwords/marian.ts";
import type { SentenceModel } from "../../src/text/sentence-model.ts";
import { sharedData } from "../support/peers.ts";

test("nothing is lost to the unknown token of an OPUS-MT vocabulary", async (context) => {
  const file = (name: string) => ({
    name,
    bytes: readFileSync(sharedData(context, `tokenizers/opus-mt-tc-big-fr-en/${name}`)),
  });
  const subwords = openMarian({ source: file("source.spm"), target: file("target.spm"), ids: file("vocab.json") });
  const copying: SentenceModel = {
    ...{ name: "copying", subwords, maxPositions: 512 },
    languages: new ModelLanguages({ name: "copying", languages: { source: "fr", target: "en" }, languageTags: [] }),
    search: async (source) => [{ tokens: source.slice(0, -1), score: 0, cut: false, logProbabilities: [0] }],
    attention: async (from, to) => ({ encoder: [], decoder: [], cross: [[new Float32Array(from.length * to.length)]] }),
  };
  const random = new Random(1);
  const sentences = readFileSync(sharedData(context, "newstest/en-fr/newstest2013.fr"), "utf8").trimEnd().split("\n");
  for (let run = 0; run < 200; run++) {
    const mix = drawMix(random, sentences);
    const { text } = await translatePassage(mix.text, { ...PAPER_SEARCH, ...TERMS, format: mix.format }, copying);
    expect(faultsOf(mix, text), `${mix.text}\n${text}`).toEqual([]);
  }
});
