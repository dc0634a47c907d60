/** Seeded models in Mozilla's format, with names and layouts spelled out here, apart from the reader's and the writer's. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { stringify } from "yaml";
import { Random } from "../../src/base/random.ts";
import { type Item, ItemType, writeItems } from "../../src/store/bergamot/items.ts";
import { bytesIn } from "../../src/store/tensors.ts";
import { learnBpe } from "../../src/subwords/learn-bpe.ts";
import { PieceType, readSpm } from "../../src/subwords/spm-file.ts";
import { PAIRS } from "./runs.ts";

export const VOCABULARY = await learnBpe(PAIRS.flat(), { size: 400 });
export const OTHER_VOCABULARY = await learnBpe(
  PAIRS.map(([, german]) => german),
  { size: 392 },
);

export interface Seeded {
  /** Of the matrices. */
  readonly type?: "float32" | "intgemm8" | "intgemm16";
  /** The source's, and then the target's if it has its own. */
  readonly vocabularies?: readonly Uint8Array[];
  readonly width?: number;
  readonly settings?: Readonly<Record<string, unknown>>;
}

export function settingsItem(text: string): Item {
  const data = new TextEncoder().encode(`${text}\0`);
  return { name: "special:model.yml", type: ItemType.int8, shape: [data.length], data };
}

/** As marian-conv does it. */
function quantized(name: string, [rows, columns]: number[], floats: Float32Array, type: "intgemm8" | "intgemm16") {
  const multiplier =
    type === "intgemm16" ? 1024 : Math.fround(127 / floats.reduce((a, b) => Math.max(a, Math.abs(b)), 0));
  const values = new (type === "intgemm16" ? Int16Array : Int8Array)(floats.length);
  floats.forEach((x, i) => {
    values[name.includes("Wemb") ? i : (i % columns) * rows + Math.floor(i / columns)] = Math.round(x * multiplier);
  });
  return Buffer.concat([bytesIn(values), bytesIn(Float32Array.of(multiplier))]);
}

export function seededItems({
  type = "float32",
  vocabularies = [VOCABULARY],
  width = 16,
  ...given
}: Seeded = {}): Item[] {
  const [source, target = source] = vocabularies.map((bytes) => readSpm(bytes).pieces);
  const isShared = vocabularies.length === 1;
  const settings = {
    ...{ type: "transformer", "dim-emb": width, "dim-vocabs": [source.length, target.length] },
    ...{ "enc-depth": 2, "dec-depth": 2, "dec-cell": "ssru", "transformer-decoder-autoreg": "rnn" },
    ...{ "tied-embeddings": !isShared, "tied-embeddings-src": false, "tied-embeddings-all": isShared },
    ...{ "transformer-heads": 4, "transformer-dim-ffn": 2 * width, "transformer-ffn-depth": 2 },
    ...{ "transformer-ffn-activation": "relu", "transformer-preprocess": "", "transformer-postprocess": "dan" },
    ...{ "transformer-postprocess-emb": "d", ...given.settings },
  };
  const random = new Random(7);
  const items: Item[] = [];
  function add(name: string, shape: number[], deviation: number, mean = (_i: number) => 0) {
    const floats = Float32Array.from({ length: shape[0] * shape[1] }, (_, i) => mean(i) + deviation * random.normal());
    const own = shape[0] === 1 ? "float32" : type;
    items.push({
      name,
      type: ItemType[own],
      shape,
      data: own === "float32" ? bytesIn(floats) : quantized(name, shape, floats, own),
    });
  }
  function linear(prefix: string, suffix: string, inputs = width, outputs = width) {
    add(`${prefix}_W${suffix}`, [inputs, outputs], (/[qk]/.test(suffix) ? 2 : 0.8) / Math.sqrt(inputs));
    if (suffix !== "") add(`${prefix}_b${suffix}`, [1, outputs], 0.1);
  }
  function norm(prefix: string) {
    add(`${prefix}_ln_scale`, [1, width], 0.1, () => random.pick([-1, 1])); // or a token would favour itself for ever
    add(`${prefix}_ln_bias`, [1, width], 0.1);
  }
  function attention(prefix: string) {
    for (const each of "qkvo") linear(prefix, each);
    norm(`${prefix}_Wo`);
  }

  if (!isShared) add("encoder_Wemb", [source.length, width], 0.2);
  add(isShared ? "Wemb" : "decoder_Wemb", [target.length, width], 0.2);
  // The unknown token would always win if it were not banned. Bytes would not add up to letters. The end
  // token must not come first, where the engine would write nothing and Dragoman never does.
  const favour = { [PieceType.unknown]: 20, [PieceType.byte]: -100, [PieceType.control]: -100 };
  add("decoder_ff_logit_out_b", [1, target.length], 0.1, (id) =>
    target[id].text === "</s>" ? 0 : (favour[target[id].type] ?? 0),
  );
  for (const layer of ["encoder_l1", "encoder_l2", "decoder_l1", "decoder_l2"]) {
    if (layer.startsWith("decoder")) attention(`${layer}_context`);
    if (layer.startsWith("decoder") && settings["transformer-decoder-autoreg"] === "rnn") {
      for (const suffix of ["", "f"]) linear(`${layer}_rnn`, suffix);
      norm(`${layer}_rnn_ffn`);
    } else attention(`${layer}_self`);
    linear(`${layer}_ffn`, "1", width, 2 * width);
    linear(`${layer}_ffn`, "2", 2 * width, width);
    norm(`${layer}_ffn_ffn`);
  }
  return [...items, settingsItem(stringify(settings))];
}

export const MODEL_FILE = "model.ende.intgemm.alphas.bin";

export function seededFiles(seeded: Seeded = {}): Record<string, Uint8Array> {
  const [source, target] = seeded.vocabularies ?? [VOCABULARY];
  return {
    [MODEL_FILE]: writeItems(seededItems(seeded)),
    ...(target ? { "srcvocab.ende.spm": source, "trgvocab.ende.spm": target } : { "vocab.ende.spm": source }),
  };
}

export const gzipped = (files: Record<string, Uint8Array>) =>
  Object.fromEntries(Object.entries(files).map(([name, bytes]) => [`${name}.gz`, gzipSync(bytes)]));

export function withFiles(folder: string, files: Record<string, Uint8Array | string>): string {
  mkdirSync(folder, { recursive: true });
  for (const [name, contents] of Object.entries(files)) writeFileSync(join(folder, name), contents);
  return folder;
}
