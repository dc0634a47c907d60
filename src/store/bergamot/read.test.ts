import { createHash } from "node:crypto";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  gzipped,
  MODEL_FILE,
  OTHER_VOCABULARY,
  seededFiles,
  seededItems,
  settingsItem,
  VOCABULARY,
  withFiles,
} from "../../../test/support/bergamot.ts";
import { scratchFolder } from "../../../test/support/folders.ts";
import { largestDifference, parametersOf } from "../../../test/support/parameters.ts";
import { refusal } from "../../../test/support/runs.ts";
import { DragomanError } from "../../base/errors.ts";
import { mozillaBytes } from "../../shortlist/file.ts";
import { exportModel } from "../export.ts";
import { openModel } from "../open.ts";
import { languagesIn, namesFor } from "./file-names.ts";
import { type Item, ItemType, readItems, writeItems } from "./items.ts";
import { readBergamotModel } from "./read.ts";

const FILES = seededFiles({ type: "intgemm8" });
const ITEMS = seededItems({ type: "intgemm8" });
const LEXICON = mozillaBytes({ firstIds: 50, offsets: new Uint32Array(401), targets: new Uint32Array() });

const folderWith = (files) => withFiles(scratchFolder(), files);
const withModel = (bytes: Uint8Array | string) => folderWith({ ...FILES, [MODEL_FILE]: bytes });
const changing = (name: string, change: (item: Item) => Partial<Item>) =>
  writeItems(ITEMS.map((item) => (item.name === name ? { ...item, ...change(item) } : item)));
const readAll = async (path: string) => parametersOf(await openModel(path));

describe("opening", () => {
  it("takes a folder or the model's file, gzipped or not, and decodes as the engine does", async () => {
    const files = { ...FILES, "lex.50.50.ende.s2t.bin": LEXICON };
    const [plain, packed] = [folderWith(files), folderWith(gzipped(files))];
    const expected = await readAll(plain);
    for (const path of [join(plain, MODEL_FILE), packed, folderWith({ ...files, ...gzipped(files) })]) {
      const model = await openModel(path);
      expect(model).toMatchObject({
        precision: "int8",
        languages: { source: "en", target: "de" },
        search: { beam: 1 },
      });
      expect(model.shortlist?.lexicon.firstIds).toBe(50);
      expect(await parametersOf(model)).toEqual(expected);
    }
    expect((await openModel(plain, { shortlist: false })).shortlist).toBeUndefined();
  });

  it("hands on the stored integers themselves, each matrix with its own scale", async () => {
    const stored = ["q", "k", "v"].map((each) => readItems(FILES[MODEL_FILE]).get(`encoder_l2_self_W${each}`).data);
    const found = {};
    await (await openModel(folderWith(FILES))).readWeights(({ name }, numbers) => (found[name] = numbers), "int8");
    const { values, scales } = found["encoder.layers.1.self.input.weight"];
    expect(Buffer.from(values)).toEqual(Buffer.concat(stored.map((data) => data.subarray(0, 256))));
    const multipliers = stored.map((data) => Buffer.from(data).readFloatLE(256));
    expect([scales[15], scales[16], scales[47]]).toEqual(multipliers.map((each) => Math.fround(1 / each)));
  });

  it.each(["intgemm8", "intgemm16"] as const)("reads %s as the floats that it was made from", async (type) => {
    const [floats, rounded] = [
      await readAll(folderWith(seededFiles())),
      await readAll(folderWith(seededFiles({ type }))),
    ];
    for (const [name, { numbers }] of Object.entries(floats)) {
      expect(largestDifference(numbers, rounded[name].numbers), name).toBeLessThan(0.008);
    }
  });

  it("keeps two vocabularies apart, also in Dragoman's own format", async () => {
    const files = seededFiles({ type: "intgemm8", vocabularies: [VOCABULARY, OTHER_VOCABULARY] });
    const [model, out] = [folderWith({ ...gzipped(files), "vocab.deen.spm": VOCABULARY }), scratchFolder()];
    await exportModel({ model, out });
    const { config, subwords, search } = await openModel(out);
    expect([config.sourceVocabSize, subwords.source.size, subwords.target.size, search.beam]).toEqual([
      400, 400, 392, 1,
    ]);
    expect(await readAll(out)).toEqual(await readAll(model));
  });

  it("takes the languages from metadata.json, unless that is another model's", async () => {
    const languagesWith = async (targetLanguage: string, hash?: string) => {
      const metadata = JSON.stringify({ sourceLanguage: "en", targetLanguage, hash });
      return (await openModel(folderWith({ ...FILES, "metadata.json": metadata }))).languages;
    };
    const hash = createHash("sha256").update(FILES[MODEL_FILE]).digest("hex");
    expect(await languagesWith("de-CH", hash)).toEqual({ source: "en", target: "de-CH" });
    expect(await languagesWith("fr", "00")).toEqual({ source: "en", target: "de" });
    expect(await refusal(languagesWith("de", "00"))).toMatch(/is damaged, or is not the model that metadata.json/);
  });

  it.each([
    ["model.deen.intgemm.alphas.bin.gz", "de en"],
    ["model.enzh_hant.intgemm.alphas.bin", "en zh_hant"],
    ["model.hbsen.intgemm8.bin", "hbs en"],
    ["model.en-de.bin", "en de"],
    ["model.intgemm.alphas.bin", ""],
    ["model.best.bin", ""],
  ])("finds the languages of %s", (name, languages) => {
    expect(Object.values(languagesIn(name) ?? {}).join(" ")).toBe(languages);
  });

  it("takes the other direction's vocabulary, but not its shortlist, and nothing of another pair", () => {
    const listed = ["vocab.enfr.spm", "vocab.deen.spm.gz", "srcvocab.ende.spm", "lex.50.50.deen.s2t.bin"];
    expect(namesFor("vocab", MODEL_FILE, listed)).toEqual(["vocab.deen.spm.gz"]);
    expect(namesFor("lex", MODEL_FILE, listed)).toEqual([]);
    expect(namesFor("vocab", "model.bin", listed)).toEqual([]);
    expect(namesFor("vocab", "model.bin", listed.slice(1))).toEqual(["vocab.deen.spm.gz"]);
    expect(namesFor("vocab", `${MODEL_FILE}.gz`)).toEqual(["vocab.ende.spm.gz", "vocab.deen.spm.gz"]);
  });
});

describe("refusing", () => {
  const bytes = FILES[MODEL_FILE];
  const withU64 = (position: number, value: bigint) => {
    const changed = Buffer.from(bytes);
    changed.writeBigUInt64LE(value, position);
    return changed;
  };
  const withSettings = (settings) => writeItems(seededItems({ settings }));
  const filled = (byte: number) => (item: Item) => ({ data: new Uint8Array(item.data.length).fill(byte) });
  const matrix = "decoder_l2_ffn_W2";

  it.each([
    ["an empty file", "", /damaged: it is cut off/],
    ["a cut-off file", bytes.subarray(0, -3000), /damaged: it is cut off/],
    ["a cut-off gzip", gzipSync(bytes).subarray(0, -100), /damaged: it is a cut-off or corrupt gzip/],
    ["a gzip bomb", gzipSync(new Uint8Array(2 ** 25 + 1), { level: 1 }), /unpacks to over the limit of 32 MB/],
    ["a Git LFS pointer", "version https://git-lfs.github.com/spec/v1\noid sha256:00\n", /Run `git lfs pull`/],
    ["a web page", "<!doctype html><title>Not found</title>", /does not start as a model/],
    ["Zstandard", Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, 0), /unzstd/],
    ["a shortlist", LEXICON, /it is a shortlist/],
    ["more bytes", Buffer.concat([bytes, new Uint8Array(1)]), /longer than its tensors/],
    ["a huge count", withU64(8, 2n ** 40n), /claims 1099511627776 tensors/],
    ["a huge rank", withU64(32, 2n ** 62n), /header of tensor 0/],
    ["a huge length", withU64(40, 2n ** 64n - 1n), /cut off/],
    ["a huge shape", changing(matrix, () => ({ shape: [2 ** 31 - 1, 2 ** 31 - 1] })), /bytes cannot hold/],
    [
      "a wrong shape",
      changing(matrix, () => ({ shape: [16, 32] })),
      /is \[16, 32\], but its settings call for \[32, 16\]/,
    ],
    ["float16", changing(matrix, () => ({ type: 0x0402 })), /has the type 0x402/],
    ["packing for AVX2", changing(matrix, () => ({ type: 0x1801 })), /packed for one kind of processor/],
    ["plain integers", changing(matrix, () => ({ type: ItemType.int8 })), /no multiplier/],
    ["a missing tensor", changing(matrix, () => ({ name: "other" })), /lacks the tensor decoder_l2_ffn_W2/],
    ["a tensor twice", changing(matrix, () => ({ name: "Wemb" })), /holds Wemb twice/],
    ["a multiplier of 0", changing(matrix, filled(0)), /multiplier that is not above 0/],
    ["-128", changing(matrix, filled(128)), /beyond ±127/],
    ["NaN", changing("decoder_l1_rnn_bf", filled(255)), /not finite/],
    ["no settings", writeItems(ITEMS.slice(0, -1)), /lacks its settings/],
    ["settings that are no YAML", writeItems([...ITEMS.slice(0, -1), settingsItem("a: [")]), /is damaged/],
    ["a huge depth", withSettings({ "enc-depth": 1e9 }), /"encoderLayers" must be a whole number from 1 to 256/],
    ["pre-norm", withSettings({ "transformer-preprocess": "n" }), /has the setting transformer-preprocess: "n"/],
    ["another cell", withSettings({ "dec-cell": "gru" }), /has the setting dec-cell: "gru"/],
  ])("names the file and the fault for %s", async (_, contents, message) => {
    const refused = await refusal(readAll(withModel(contents)));
    expect(refused).toMatch(message);
    expect(refused).toContain(MODEL_FILE);
  });

  it("says which vocabulary is missing or wrong, and asks which of two models is meant", async () => {
    const refusalOf = (files) => refusal(openModel(folderWith({ [MODEL_FILE]: bytes, ...files })));
    expect(await refusalOf({ "vocab.enfr.spm": VOCABULARY })).toMatch(
      /no vocabulary beside it. Add its vocab.ende.spm,/,
    );
    expect(await refusalOf({ "srcvocab.ende.spm": VOCABULARY })).toMatch(/Add its trgvocab.ende.spm\./);
    expect(await refusalOf({ "vocab.ende.spm": OTHER_VOCABULARY })).toMatch(/has 392 subwords .* says 400/);
    expect(await refusalOf({ "model.deen.intgemm.alphas.bin": bytes })).toMatch(/holds 2 of Firefox's models/);
  });

  /** Throws anything but a refusal. */
  async function opens(model: Uint8Array): Promise<boolean> {
    const files = { ...FILES, [MODEL_FILE]: model };
    const open = async (name: string) => ({
      ...{ size: files[name].length, sha256: async () => "", close: async () => {} },
      read: async (into: Uint8Array, position: number) =>
        into.set(files[name].subarray(position, position + into.length)),
    });
    const folder = { name: "memory", has: async (name: string) => name in files, open };
    try {
      const stored = await readBergamotModel({ folder, modelFile: MODEL_FILE, name: "memory" }, {});
      await stored.readWeights(({ count }, numbers) => {
        expect((numbers instanceof Float32Array ? numbers : numbers.values).length).toBe(count);
      });
      return true;
    } catch (error) {
      expect(error).toBeInstanceOf(DragomanError);
      expect(error.message).not.toMatch(/undefined|Invalid typed|Offset is outside|not a function|\n/);
      return false;
    }
  }

  it("refuses the file wherever it is cut", async () => {
    expect(await opens(bytes)).toBe(true);
    const length = fc.oneof(fc.nat(6000), fc.nat(bytes.length - 1));
    await fc.assert(
      fc.asyncProperty(length, async (n) => !(await opens(bytes.subarray(0, n)))),
      { seed: 1, numRuns: 100 },
    );
  });

  it("reads or refuses the file whichever bytes of its header and settings change", async () => {
    const position = fc.oneof(fc.nat(5000), fc.integer({ min: -400, max: -1 }));
    const changes = fc.array(fc.tuple(position, fc.nat(255)), { minLength: 1, maxLength: 3 });
    const outcomes = new Set();
    const property = fc.asyncProperty(changes, async (list) => {
      outcomes.add(await opens(list.reduce((file, [at, byte]) => file.with(at, byte), bytes)));
    });
    await fc.assert(property, { seed: 2, numRuns: 300 });
    expect(outcomes.size).toBe(2);
  });
});

it("reads back whichever items were written, each on a boundary of 256 bytes", () => {
  const shape = fc.array(fc.integer({ min: 1, max: 9 }), { maxLength: 3 });
  const list = fc.uniqueArray(fc.record({ name: fc.stringMatching(/^[\w:.]{1,40}$/), shape }), {
    selector: ({ name }) => name,
  });
  const property = fc.property(list, (described) => {
    const items = described.map(({ name, shape }, i) => {
      const data = new Uint8Array(shape.reduce((a, b) => a * b, 4)).fill(i + 1);
      return { name, shape, type: ItemType.float32, data };
    });
    const found = [...readItems(writeItems(items)).values()];
    expect(found.map((item, i) => ({ ...item, data: item.data.slice(0, items[i].data.length) }))).toEqual(items);
    expect(found.filter(({ data }) => data.byteOffset % 256 !== 0)).toEqual([]);
  });
  fc.assert(property, { seed: 3, numRuns: 30 });
});
