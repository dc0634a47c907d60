import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratchFolder } from "../../../test/support/folders.ts";
import { changeTensors } from "../../../test/support/marian.ts";
import { parametersOf } from "../../../test/support/parameters.ts";
import { changeFile, changeJson, refusal } from "../../../test/support/runs.ts";
import { publishedFolder, shard } from "../../../test/support/tiny-families.ts";
import { TOKENIZER_FAMILIES } from "../../../test/support/tokenizers.ts";
import { toInt8 } from "../../backends/quantize.ts";
import { diskFolder } from "../disk-folder.ts";
import { exportModel } from "../export.ts";
import { openModel } from "../open.ts";
import { readModel } from "../read-model.ts";

const FLAN = { feed_forward_proj: "gated-gelu", tie_word_embeddings: false };

async function exported(model, options) {
  const out = join(scratchFolder(), "out");
  await exportModel({ model, out, ...options });
  return out;
}

it.each(TOKENIZER_FAMILIES)("keeps all of %s through Dragoman's format and back", async (family) => {
  const folder = await publishedFolder(family, family === "madlad" ? FLAN : {});
  const own = await exported(folder, { precision: "float32" });
  const before = await openModel(folder);
  for (const after of [await openModel(own), await openModel(await exported(own, { format: "huggingface" }))]) {
    for (const key of ["config", "steering", "search"]) expect(after[key], key).toEqual(before[key]);
    expect(after.subwords.source.encode("the dog, Ö")).toEqual(before.subwords.source.encode("the dog, Ö"));
    expect(await parametersOf(after)).toEqual(await parametersOf(before));
  }
});

it("refuses Marian's format for another family, and names the one that will do", async () => {
  expect(await refusal(exported(await publishedFolder("t5"), { format: "marian" }))).toMatch(/--format huggingface/);
});

it("gives int8 matrices when they are wanted, but never rounds the biases by distance", async () => {
  const model = await openModel(await publishedFolder("t5", { ...FLAN, d_ff: 30_000 }));
  const floats = await parametersOf(model);
  expect(model.precision).toBe("int8");
  await model.readWeights(({ name, role, shape }, numbers) => {
    const exact = Float32Array.from(floats[name].numbers);
    const expected = role === "weight" || role === "embedding" ? toInt8(exact, shape[0]) : exact;
    const [got, wanted] = [numbers, expected].map((each) =>
      each instanceof Float32Array ? [each] : [each.values, each.scales],
    );
    expect(
      got.map((each, i) => each.length === wanted[i].length && each.every((x, at) => x === wanted[i][at])),
      name,
    ).toEqual(wanted.map(() => true));
  }, "int8");
});

it("reads Flan-T5 as transformers 5 saves it: said to be tied, with an output layer of its own", async () => {
  const folder = await publishedFolder("t5", FLAN);
  const before = await openModel(folder);
  changeJson(join(folder, "config.json"), { tie_word_embeddings: true, scale_decoder_outputs: false });
  expect((await openModel(folder)).config).toEqual(before.config);
  expect(before.config).toMatchObject({ tieOutput: false, scaleOutput: false, gated: true, activation: "gelu-tanh" });
});

it.each([
  [
    "only the decoder's copy of the embedding",
    ({ "shared.weight": shared, ...rest }) => ({ ...rest, "decoder.embed_tokens.weight": shared }),
  ],
  ["a copy of it as the output layer", (all) => ({ ...all, "lm_head.weight": all["shared.weight"] })],
  [
    "an unused table in cross-attention",
    (all) => ({
      ...all,
      "decoder.block.0.layer.1.EncDecAttention.relative_attention_bias.weight": all["shared.weight"],
    }),
  ],
])("reads a T5 that holds %s", async (_, change) => {
  const folder = await publishedFolder("t5");
  const before = await parametersOf(await openModel(folder));
  changeTensors(folder, change);
  expect(await parametersOf(await openModel(folder))).toEqual(before);
});

it("takes T5's search from its translation tasks", async () => {
  const folder = await publishedFolder("t5");
  rmSync(join(folder, "generation_config.json"));
  const translation_en_to_de = { prefix: "translate English to German: ", num_beams: 3, early_stopping: true };
  changeJson(join(folder, "config.json"), {
    task_specific_params: { summarization: { num_beams: 9 }, translation_en_to_de },
  });
  expect((await openModel(folder)).search).toEqual({ beam: 3, alpha: 1, lengthPenalty: "power", earlyStopping: true });
});

it.each([
  ["t5", 0],
  ["madlad", 0],
  ["m2m100", 2],
  ["mbart50", 2],
])("starts the decoder of %s as its family does, where the folder does not say", async (family, startToken) => {
  const folder = await publishedFolder(family);
  changeJson(join(folder, "config.json"), { decoder_start_token_id: undefined });
  changeJson(join(folder, "generation_config.json"), { decoder_start_token_id: null });
  expect((await openModel(folder)).config.startToken).toBe(startToken);
});

it("takes a forced language token for the default target", async () => {
  const folder = await publishedFolder("nllb");
  const { subwords, languages } = await openModel(folder);
  expect(languages).toBeUndefined();
  changeJson(join(folder, "generation_config.json"), { forced_bos_token_id: subwords.target.encodeTag("fra_Latn")[0] });
  const tuned = await openModel(folder, { onNotice: expect.unreachable });
  expect(tuned.languages).toEqual({ source: "en", target: "fra_Latn" });
});

it("reads shards as it reads one file", async () => {
  const folder = await publishedFolder("mbart50");
  const whole = await parametersOf(await openModel(folder));
  shard(folder, 3);
  expect(await parametersOf(await openModel(folder))).toEqual(whole);
});

const INDEX = "model.safetensors.index.json";

it.each([
  ["lacks a shard", (folder, names) => rmSync(join(folder, names[1])), /00002-of-00003\.safetensors is missing/],
  [
    "has a shard that is cut short",
    (folder, names) => changeFile(join(folder, names[2]), (bytes) => bytes.subarray(0, -4)),
    /00003\.safetensors is damaged: its tensors take/,
  ],
  [
    "lists a file outside its folder",
    (folder) => changeJson(join(folder, INDEX), { weight_map: { a: "../x" } }),
    /must name a file in the model's folder/,
  ],
  [
    "lists too few shards",
    (folder, names) => changeJson(join(folder, INDEX), { weight_map: { a: names[0] } }),
    /does not match its config\.json: it lacks the tensor/,
  ],
  [
    "has the config of another size",
    (folder) => changeJson(join(folder, "config.json"), { d_ff: 8 }),
    /does not match its config\.json: .*\[16, 12\].*\[8, 12\]/,
  ],
])("refuses a sharded model that %s", async (_, damage, message) => {
  const folder = await publishedFolder("t5");
  damage(folder, shard(folder, 3));
  expect(await refusal(openModel(folder))).toMatch(message);
});

it("refuses a model that is too large for the memory before it fetches anything but the config", async () => {
  const [folder, opened] = [diskFolder(await publishedFolder("t5")), []];
  const open = (name) => (opened.push(name) ? folder.open(name) : undefined);
  expect(await refusal(readModel({ ...folder, open, memoryBytes: 1000 }))).toMatch(
    /too large for the memory here.*even in int8/,
  );
  expect(opened).toEqual(["config.json"]);
});
