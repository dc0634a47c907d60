import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderOf } from "../../bench/published.ts";
import { compareWithTransformers } from "../../bench/transformers/compare.ts";
import { generatePairs } from "../../demo/grammar.ts";
import { PYTHON } from "../../scripts/python.ts";
import { readAllPairs } from "../../src/corpus/corpus.ts";
import { exportModel, train } from "../../src/index.ts";
import { scratchFolder } from "../support/folders.ts";
import { askPeer, need, sharedData } from "../support/peers.ts";
import { trainSmall } from "../support/runs.ts";

const LINES = 100;
const JOB = { forcedPairs: 3, newTokens: 8, threads: 1 };

const T5 = {
  ...{ d_model: 24, d_kv: 5, d_ff: 40, num_heads: 3, num_layers: 3, num_decoder_layers: 2, decoder_start_token_id: 0 },
  ...{ relative_attention_num_buckets: 12, relative_attention_max_distance: 20 },
};
const TASKS = { task_specific_params: { translation_en_to_de: { prefix: "translate English to German: " } } };
const GATED = { ...T5, feed_forward_proj: "gated-gelu", tie_word_embeddings: false };
const BART = {
  ...{ d_model: 24, encoder_layers: 2, decoder_layers: 3, encoder_ffn_dim: 40, decoder_ffn_dim: 40, init_std: 0.2 },
  ...{ encoder_attention_heads: 3, decoder_attention_heads: 3, max_position_embeddings: 128 },
};
const MODELS = [
  { name: "T5", family: "t5", type: "t5", config: { ...T5, ...TASKS } },
  { name: "Flan-T5", family: "t5", type: "t5", config: { ...GATED, ...TASKS }, dtype: "bfloat16" },
  { name: "mT5", family: "mt5", type: "mt5", config: GATED },
  {
    name: "MADLAD",
    family: "madlad",
    type: "t5",
    config: { ...GATED, pad_token_id: 1, eos_token_id: 2 },
    layout: "shards",
  },
  { name: "M2M100", family: "m2m100", type: "m2m_100", config: BART, layout: "torch shards" },
  {
    name: "NLLB",
    family: "nllb",
    type: "m2m_100",
    config: BART,
    dtype: "float16",
    source: "eng_Latn",
    target: "deu_Latn",
  },
  {
    ...{ name: "mBART-50", family: "mbart50", type: "mbart", source: "en_XX", target: "de_DE" },
    config: { ...BART, activation_function: "relu", scale_embedding: true, decoder_start_token_id: 2 },
  },
  { name: "BART", family: "bart", type: "bart", config: BART },
];

function expectAgreement(name: string, found, lines: number) {
  expect.soft(found.sameIds, name).toBe(lines);
  expect.soft(found.sameGreedy, name).toBeGreaterThanOrEqual(0.99 * lines);
  expect.soft(found.scores, `${name}: rescore`).toBeLessThan(1e-3);
  expect.soft(found.distinctOutputs, name).toBeGreaterThan(2);
}

function expectSameNumbers(name: string, found) {
  for (const key of ["logits", "loss", "gradients"]) expect.soft(found[key], `${name}: ${key}`).toBeLessThan(1e-3);
  expect.soft(found.largestGradient, name).toBeGreaterThan(0.05);
}

const pairsOf = (context, path: string, lines: number) =>
  readAllPairs(sharedData(context, path), { languages: { source: "en", target: "de" } }).then((all) =>
    all.slice(0, lines),
  );

test("every family agrees with transformers, as it was saved, and once it is fine-tuned and exported", async (context) => {
  const [root, pairs] = [scratchFolder(), await pairsOf(context, "multi30k/val", LINES)];
  const usual = { source: "en", target: "de", dtype: "float32", layout: "safetensors" };
  const saved = MODELS.map((model) => ({ ...usual, ...model, folder: join(root, model.name) }));
  askPeer(context, "hf_models.py", saved);

  const tuned = [];
  for (const model of saved) {
    const [ours, folder] = [`${model.folder}-tuned`, `${model.folder}-exported`];
    await train({
      corpus: pairs,
      from: model.folder,
      pair: "en-de",
      out: ours,
      steps: 3,
      validation: false,
      threads: 1,
    });
    await exportModel({ model: ours, out: folder, format: "huggingface" });
    tuned.push({ ...model, ours, folder });
  }
  const found = await compareWithTransformers([...saved, ...tuned], { ...JOB, pairs });
  for (const [i, { name }] of saved.entries()) {
    expectAgreement(name, found[i], LINES);
    expectSameNumbers(name, found[i]);
    expectAgreement(`${name}, tuned`, found[saved.length + i], LINES);
  }
});

test("t5-small agrees with transformers, and so does a pre-norm model trained here", async (context) => {
  need(context, existsSync(PYTHON), "the Python peers are not installed: run `npm run peers`");
  const languages = { source: "en", target: "de" };
  const { model } = await trainSmall(scratchFolder(), {
    corpus: generatePairs(500, 2),
    norm: "pre",
    steps: 150,
    validation: false,
  });
  const exported = join(scratchFolder(), "exported");
  await exportModel({ model, out: exported, format: "huggingface" });
  const subjects = [
    { ...languages, folder: await folderOf("google-t5/t5-small") },
    { ...languages, folder: exported, ours: model, hasOwnSubwords: true },
  ];
  const pairs = generatePairs(12, 3);
  const [published, own] = await compareWithTransformers(subjects, { ...JOB, pairs, newTokens: 30 });
  expectAgreement("t5-small", published, pairs.length);
  expectSameNumbers("t5-small", published);
  expectAgreement("a model trained here", own, pairs.length);
});
