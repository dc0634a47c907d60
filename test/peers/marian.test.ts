import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compareWithPeers } from "../../bench/parity/compare.ts";
import { generatePairs } from "../../demo/grammar.ts";
import { PYTHON } from "../../scripts/python.ts";
import { exportModel } from "../../src/store/export.ts";
import { openModel } from "../../src/store/open.ts";
import { Translator } from "../../src/translate/translator.ts";
import { scratchFolder } from "../support/folders.ts";
import { largestDifference, storedLogits } from "../support/parameters.ts";
import { askPeer, need, sharedData } from "../support/peers.ts";
import { trainSmall } from "../support/runs.ts";

const NEW_TOKENS = 8;
const PAIRS = [
  ["Le chat dort près de la fenêtre.", "The cat sleeps by the window."],
  ["Où est la gare ? Il est 17 h 30…", "Where is the station?"],
  ["Nous n'avons rien vu à 東京.", "We saw nothing."],
  ["Merci.", "Thanks."],
];
const SMALL = {
  ...{ d_model: 24, encoder_layers: 2, decoder_layers: 3, encoder_ffn_dim: 40, decoder_ffn_dim: 40, init_std: 0.3 },
  ...{ encoder_attention_heads: 3, decoder_attention_heads: 3, max_position_embeddings: 64 },
  ...{ activation_function: "swish", scale_embedding: true },
};
const VARIANTS = [
  ["swish", "float32", "safetensors", {}],
  ["relu", "float16", "safetensors", { activation_function: "relu" }],
  ["unscaled", "float16", "zip", { scale_embedding: false }],
  ["old", "float32", "stream", {}],
  ["separate", "bfloat16", "safetensors", { share_encoder_decoder_embeddings: false }],
  ["untied", "float32", "zip", { tie_word_embeddings: false }],
];

async function expectParity(folder, { examples, greedy }) {
  const model = await openModel(folder);
  const sources = PAIRS.map(([source]) => source);
  const { encode, endToken } = model.subwords.source;
  expect(examples.map(({ source }) => source)).toEqual(sources.slice(0, 2).map((text) => [...encode(text), endToken]));
  const theirs = new Float32Array(Uint8Array.from(readFileSync(join(folder, "logits"))).buffer);
  expect(largestDifference((await storedLogits(model, examples)).flat(), theirs), folder).toBeLessThan(1e-3);

  const translator = await Translator.load(folder, { device: "cpu", precision: "float32", threads: 1 });
  const options = { beam: 1, maxLength: NEW_TOKENS, split: false };
  const translations = await translator.translate(sources, options).finally(() => translator.dispose());
  expect(translations.map(({ text }) => text)).toEqual(greedy);
}

test("transformers' Marian models give its logits and greedy output, also when they are exported again", async (context) => {
  const [root, tokenizer] = [scratchFolder(), sharedData(context, "tokenizers/opus-mt-tc-big-fr-en")];
  const ask = (models) =>
    askPeer(context, "marian_peer.py", { tokenizer, models, pairs: PAIRS, forcedPairs: 2, newTokens: NEW_TOKENS });
  const models = VARIANTS.map(([name, dtype, layout, changes]) => {
    return { folder: join(root, name), dtype, layout, config: { ...SMALL, ...changes } };
  });
  const answers = ask(models);
  for (const [i, { folder }] of models.entries()) await expectParity(folder, answers[i]);

  const copies = models.slice(-2).map(({ folder }) => ({ model: folder, out: `${folder}-exported` }));
  for (const copy of copies) await exportModel({ ...copy, format: "marian" });
  expect(ask(copies.map(({ out }) => ({ folder: out })))).toEqual(answers.slice(-2));
});

test("transformers and CTranslate2 translate as Dragoman does with a post-norm model trained here", async (context) => {
  need(context, existsSync(PYTHON), "the Python peers are not installed: run `npm run peers`");
  const pairs = generatePairs(4040, 2);
  const { model } = await trainSmall(scratchFolder(), {
    ...{ corpus: pairs.slice(40), norm: "post", dModel: 32, dFF: 64, heads: 4, vocabSize: 800, validation: false },
    ...{ steps: 600, batchTokens: 400, warmupSteps: 60, checkpointEvery: 600, dropout: 0, attentionDropout: 0 },
  });
  const rows = await compareWithPeers(model, pairs.slice(0, 40), 1);
  const ours = rows.find(({ name, beam }) => name === "Dragoman, Marian folder" && beam === 4);
  expect(ours.bleu).toBeGreaterThan(30);
  expect(rows.filter(({ beam }) => beam === 1).map(({ sameLines }) => sameLines)).toEqual([40, 40, 40, 40]);
  expect(rows.find(({ name, beam }) => name === "transformers" && beam === 4).bleu).toBeCloseTo(ours.bleu, 1);
});
