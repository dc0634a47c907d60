import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { changeTensors, marianFolder, RECORDED, WEIGHT_FILES } from "../../../test/support/marian.ts";
import { largestDifference, parametersOf, storedLogits } from "../../../test/support/parameters.ts";
import { changeFile, changeJson, contentsOf, refusal } from "../../../test/support/runs.ts";
import { toBfloat16 } from "../../backends/bfloat16.ts";
import { DragomanError } from "../../base/errors.ts";
import { tabulate } from "../../model/sinusoids.ts";
import { marianWaves } from "../../model/variants/sinusoids-in-halves.ts";
import type { Folder } from "../folder.ts";
import { openModel } from "../open.ts";
import { readModel } from "../read-model.ts";
import { OUTPUT_BIAS, OUTPUT_WEIGHT } from "./names.ts";

const SHARED = "model.shared.weight";
const SOURCE_EMBEDDING = "model.encoder.embed_tokens.weight";
const POSITION_TABLES = ["model.encoder.embed_positions.weight", "model.decoder.embed_positions.weight"];
const LAYOUTS = Object.keys(WEIGHT_FILES);
const FC1 = "model.encoder.layers.0.fc1.weight";
const doubled = (tensor) => ({ ...tensor, numbers: tensor.numbers.map((x) => 2 * x) });

function changed(change) {
  const folder = marianFolder();
  changeTensors(folder, change);
  return openModel(folder);
}

/** A folder with no file system behind it, as in a browser. */
function memoryFolder(files: Record<string, Uint8Array>): Folder {
  return {
    name: "memory",
    has: async (name) => name in files,
    open: async (name) => ({
      size: files[name].length,
      async read(bytes, position) {
        expect(position + bytes.length).toBeLessThanOrEqual(files[name].length);
        bytes.set(files[name].subarray(position, position + bytes.length));
      },
      sha256: async (from) =>
        Buffer.from(await crypto.subtle.digest("SHA-256", files[name].subarray(from))).toString("hex"),
      close: async () => {},
    }),
  };
}

describe.each(LAYOUTS)("weights saved as %s", (layout) => {
  it("give transformers' logits", async () => {
    const logits = await storedLogits(await openModel(marianFolder(layout)), RECORDED.examples);
    expect(largestDifference(logits.flat(), RECORDED.logits)).toBeLessThan(1e-5);
  });

  it("are refused or read as finite numbers, however they are damaged; and always refused when cut off", async () => {
    const contents = Object.entries(contentsOf(marianFolder(layout)));
    const files = Object.fromEntries(contents.map(([name, text]) => [name, Buffer.from(text, "latin1")]));
    const name = WEIGHT_FILES[layout][1];
    const whole = files[name];
    const place = fc.nat(whole.length - 1);
    const damaged = fc.oneof(
      { weight: 4, arbitrary: fc.tuple(place, fc.nat(255)).map(([at, byte]) => whole.with(at, byte)) },
      place.map((at) => whole.subarray(0, at)),
      fc
        .tuple(place, fc.uint8Array())
        .map(([at, bytes]) => Buffer.concat([whole.subarray(0, at), bytes, whole.subarray(at)])),
    );
    const property = fc.asyncProperty(damaged, async (bytes) => {
      const outcome = await readModel(memoryFolder({ ...files, [name]: bytes }))
        .then(parametersOf)
        .catch((error) => error);
      if (outcome instanceof Error) {
        expect(outcome).toBeInstanceOf(DragomanError);
        expect(outcome.message).not.toMatch(/\n|Cannot read|is not a function|DataView|typed array|expected \d/);
      } else {
        expect(bytes.length).toBeGreaterThanOrEqual(whole.length);
        expect(Object.values(outcome).every(({ numbers }) => numbers.every(Number.isFinite))).toBe(true);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });
});

it("takes the end token, the activation, the languages and the search from the folder", async () => {
  const folder = marianFolder();
  changeJson(join(folder, "generation_config.json"), { num_beams: 6, length_penalty: 1.5 });
  expect(await openModel(folder)).toMatchObject({
    config: { activation: "relu" },
    subwords: { target: { endToken: 4 } },
    languages: { source: "fr", target: "en" },
    search: { beam: 6, alpha: 1.5, lengthPenalty: "power" },
  });
});

it("opens a folder of 2020, whose config has the search and lacks the newer keys", async () => {
  const folder = marianFolder("stream");
  rmSync(join(folder, "generation_config.json"));
  const absent = { decoder_vocab_size: undefined, share_encoder_decoder_embeddings: undefined };
  changeJson(join(folder, "config.json"), { ...absent, activation_function: "swish", num_beams: 6 });
  const { config, search } = await openModel(folder);
  expect(config).toMatchObject({ activation: "swish", tieOutput: true, sourceVocabSize: undefined });
  expect(search).toEqual({ beam: 6, alpha: 1, lengthPenalty: "power" });
});

it("reads settings that an editor saved with a byte order mark and CRLF", async () => {
  const folder = marianFolder();
  const { config } = await openModel(folder);
  for (const name of ["config", "generation_config", "tokenizer_config"]) {
    changeFile(join(folder, `${name}.json`), (bytes) => `\uFEFF${bytes.toString().replaceAll("\n", "\r\n")}`);
  }
  expect((await openModel(folder)).config).toEqual(config);
});

it("names the generation settings that it does not follow", async () => {
  const [folder, notices] = [marianFolder(), []];
  await openModel(folder, { onNotice: (line) => notices.push(line) });
  changeJson(join(folder, "generation_config.json"), {
    no_repeat_ngram_size: 3,
    do_sample: false,
    bad_words_ids: [[1]],
  });
  await openModel(folder, { onNotice: (line) => notices.push(line) });
  expect(notices.filter((line) => line.includes("generation"))).toEqual([
    expect.stringMatching(/: no_repeat_ngram_size, bad_words_ids\.$/),
  ]);
});

it("gives the unknown token for a piece that vocab.json lacks, and keeps a language tag whole", async () => {
  const { source } = (await openModel(marianFolder())).subwords;
  expect(source.encode("Haus").map(source.piece)).toEqual(["▁", "<unk>", "<unk>", "<unk>"]);
  expect([...source.encode(">>deu<< the cat"), source.endToken]).toEqual(RECORDED.examples[0].source);
});

describe.each(["before", "after"])("a matrix stored %s the shared one", (order) => {
  const beside = (name, copy) => (tensors) => {
    const extra = { [name]: copy(tensors[SHARED]) };
    return order === "before" ? { ...extra, ...tensors } : { ...tensors, ...extra };
  };

  it("is ignored if it is an output layer that the config ties", async () => {
    const parameters = await parametersOf(await changed(beside(OUTPUT_WEIGHT, doubled)));
    expect(parameters).toEqual(await parametersOf(await openModel(marianFolder())));
  });

  it("is kept apart if it is a source embedding that differs", async () => {
    const parameters = await parametersOf(await changed(beside(SOURCE_EMBEDDING, doubled)));
    expect(parameters.sourceEmbedding.numbers).toEqual(doubled(parameters.embedding).numbers);
  });
});

it("leaves out a logit bias of zeros", async () => {
  const { config } = await changed((tensors) => void tensors[OUTPUT_BIAS].numbers.fill(0));
  expect(config.logitBias).toBe(false);
});

it("keeps stored positions that are not the sinusoids", async () => {
  const { config } = await openModel(marianFolder());
  const table = { dtype: "F32", shape: [16, 6], numbers: Float32Array.from(tabulate(config, marianWaves)) };
  const withTables = (a, b) => changed((tensors) => ({ ...tensors, [POSITION_TABLES[0]]: a, [POSITION_TABLES[1]]: b }));
  expect((await withTables(table, table)).config.positions).toBe("sinusoidal-halves");
  const { learnedPositions } = await parametersOf(await withTables(doubled(table), doubled(table)));
  expect(learnedPositions.numbers).toEqual([...doubled(table).numbers]);
  expect(await refusal(withTables(table, doubled(table)))).toMatch(/different tables of positions/);
});

it.each([
  [
    "F16",
    [0x3c00, 0xc100, 0x7bff, 0x0001, 0x03ff, 0x0400, 0x8000, 0x3555],
    [1, -2.5, 65504, 2 ** -24, 1023 * 2 ** -24, 2 ** -14, -0, 1365 / 4096],
  ],
  [
    "BF16",
    toBfloat16([1, -2.5, 2 ** 100, 2 ** -130, 0, 3, -0, 0.375]),
    [1, -2.5, 2 ** 100, 2 ** -130, 0, 3, -0, 0.375],
  ],
])("widens %s exactly", async (dtype, bits, numbers) => {
  const bias = { dtype, shape: [8], numbers: Uint16Array.from(bits) };
  const model = await changed((tensors) => ({ ...tensors, "model.encoder.layers.0.fc1.bias": bias }));
  expect((await parametersOf(model))["encoder.layers.0.feedForward.inner.bias"].numbers).toEqual(numbers);
});

const config = (changes) => (folder) => changeJson(join(folder, "config.json"), changes);
const generation = (changes) => (folder) => changeJson(join(folder, "generation_config.json"), changes);
const tensors = (change) => (folder) => changeTensors(folder, (all) => void change(all));
const without = (name) => (folder) => rmSync(join(folder, name));
const LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n";

it.each([
  ["is of another type", config({ model_type: "gpt2" }), /of the type "gpt2", a family that/],
  ["has an unknown activation", config({ activation_function: "mish" }), /the activation "mish"/],
  ["has pre-norm", config({ normalize_before: true }), /normalize_before/],
  ["has unlike stacks", config({ decoder_ffn_dim: 16 }), /encoder_ffn_dim that differs/],
  ["has uneven heads", config({ encoder_attention_heads: 4, decoder_attention_heads: 4 }), /heads do not divide/],
  ["is wider than its weights", config({ d_model: 4096 }), /shared\.weight is F32 \[\d+, 6\].*4096/],
  ["is deeper than its weights", config({ decoder_layers: 2 }), /lacks the tensor model\.decoder\.layers\.1/],
  ["has another vocabulary", config({ vocab_size: 58_101 }), /subwords.*says 58,101/],
  ["has a size that is no number", config({ d_model: "6" }), /"d_model" must be a whole number/],
  ["is untied without an output matrix", config({ tie_word_embeddings: false }), /lacks the tensor lm_head/],
  ["has another end token", generation({ eos_token_id: 0 }), /end token the id 0.*gives it 4/],
  ["starts beyond its vocabulary", generation({ decoder_start_token_id: 99 }), /token 99/],
  ["holds a NaN", tensors((all) => all[FC1].numbers.fill(Number.NaN, -1)), /fc1\.weight holds a number that is not/],
  ["holds an infinity", tensors((all) => all[SHARED].numbers.fill(Infinity, -1)), /not finite/],
  ["holds integers", tensors((all) => Object.assign(all[FC1], { dtype: "I8", shape: [8, 24] })), /is I8/],
  ["holds more", tensors((all) => Object.assign(all, { "model.adapter": all[FC1] })), /model\.adapter.*no place/],
  ["has no weights", without("model.safetensors"), /neither model\.safetensors nor pytorch_model\.bin/],
  ["has no source.spm", without("source.spm"), /source\.spm is missing/],
  ["was cloned without LFS", (folder) => writeFileSync(join(folder, "model.safetensors"), LFS_POINTER), /git lfs pull/],
])("refuses a model that %s", async (_, damage, message) => {
  const folder = marianFolder();
  damage(folder);
  expect(await refusal(openModel(folder).then(parametersOf))).toMatch(message);
});

it.each(["zip", "stream"])("refuses a %s file whose pickle names any other function", async (layout) => {
  const path = join(marianFolder(layout), "pytorch_model.bin");
  writeFileSync(
    path,
    readFileSync(path, "latin1").replace("collections\nOrderedDict", "collections\ndefaultdict"),
    "latin1",
  );
  expect(await refusal(openModel(join(path, "..")))).toMatch(/calls for collections\.defaultdict, but only tensors/);
});
