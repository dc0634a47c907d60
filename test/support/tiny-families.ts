/** Tiny models of each published family, with random weights, as transformers keeps them. They need no Python. */
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Random } from "../../src/base/random.ts";
import { Layout } from "../../src/model/layout.ts";
import { diskFolder } from "../../src/store/disk-folder.ts";
import { FAMILIES } from "../../src/store/hf/families/all.ts";
import { readTokenizer } from "../../src/store/hf/tokenizers/read.ts";
import { savePublishedModel } from "../../src/store/hf/write.ts";
import { scratchFolder } from "./folders.ts";
import { changeTensors } from "./marian.ts";
import { type TokenizerFamily, tinyTokenizerFolder } from "./tokenizers.ts";

const T5 = { d_model: 12, d_kv: 5, d_ff: 16, num_heads: 2, num_layers: 2, num_decoder_layers: 1 };
const BART = {
  ...{ d_model: 12, encoder_layers: 2, decoder_layers: 1, encoder_ffn_dim: 16, decoder_ffn_dim: 16 },
  ...{ encoder_attention_heads: 2, decoder_attention_heads: 2, max_position_embeddings: 100 },
};

/** `changes` are keys of config.json. */
export async function publishedFolder(family: TokenizerFamily, changes = {}): Promise<string> {
  const { folder, config: ofTokenizer } = tinyTokenizerFolder(family);
  const type = ofTokenizer.model_type;
  const json = { ...(type.endsWith("t5") ? T5 : BART), ...ofTokenizer, ...changes };
  const config = { ...FAMILIES.get(type).configOf(json, "config.json"), startToken: json.decoder_start_token_id };
  const tokenizer = await readTokenizer(diskFolder(folder), { ...config, type, json }, {});
  const random = new Random(1);
  async function readWeights(take) {
    for (const slot of new Layout(config).slots)
      take(
        slot,
        Float32Array.from({ length: slot.count }, () => 0.5 * random.normal()),
      );
  }
  const out = join(scratchFolder(), family);
  mkdirSync(out);
  const search = { beam: 2, alpha: 1, lengthPenalty: "power" } as const;
  await savePublishedModel(
    out,
    { ...tokenizer, name: family, config, search, precision: "float32", readWeights },
    "huggingface",
  );
  return out;
}

/** Deals the tensors out among files, and writes their index. */
export function shard(folder: string, count: number): string[] {
  const whole = join(folder, "model.safetensors");
  const [bytes, weight_map] = [readFileSync(whole), {}];
  const names = Array.from({ length: count }, (_, i) => `model-0000${i + 1}-of-0000${count}.safetensors`);
  for (const [part, name] of names.entries()) {
    writeFileSync(whole, bytes);
    changeTensors(folder, (tensors) => {
      const kept = Object.entries(tensors).filter((_, i) => i % count === part);
      for (const [tensor] of kept) weight_map[tensor] = name;
      return Object.fromEntries(kept);
    });
    writeFileSync(join(folder, name), readFileSync(whole));
  }
  rmSync(whole);
  writeFileSync(`${whole}.index.json`, JSON.stringify({ weight_map }));
  return names;
}
