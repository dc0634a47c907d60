/** Writes a model as transformers keeps it. */
import { join } from "node:path";
import { toFloats } from "../../backends/quantize.ts";
import { writeDurably } from "../../files/atomic.ts";
import { jsonText } from "../../files/json.ts";
import { Layout, type Slot } from "../../model/layout.ts";
import { marianFilesOf, openSubwords } from "../../subwords/files.ts";
import { inHalves } from "../in-halves.ts";
import { CONFIG_FILE, type StoredModel, WEIGHTS_FILE } from "../stored-model.ts";
import type { TensorType } from "../tensors.ts";
import { writeTensors } from "../write-tensors.ts";
import { type TheirFormat, typeFor } from "./expressible.ts";
import { FAMILIES } from "./families/all.ts";
import type { Family } from "./family.ts";
import { GENERATION_FILE } from "./generation.ts";
import { embeddingNames, OUTPUT_BIAS, OUTPUT_WEIGHT, partsOf } from "./names.ts";
import { tokenizerFilesOf } from "./tokenizers/write.ts";

/** A logit bias that leaves a token no probability, and is small enough for float16 and for a smoothed loss. */
const NEVER = -100;

/** `vocabSize` counts the `<pad>` that Dragoman's own subwords gain, whose row of zeros starts the decoder. */
async function writeWeights(path: string, family: Family, model: StoredModel, vocabSize: number): Promise<void> {
  const { config } = model;
  const { slots } = new Layout({ ...config, vocabSize, logitBias: family.hasLogitBias });
  const { shared, source, target } = embeddingNames(family, config);
  const tables = {
    embedding: config.sourceVocabSize ? target : shared,
    sourceEmbedding: source,
    "output.weight": OUTPUT_WEIGHT,
    "output.bias": OUTPUT_BIAS,
  };
  // Told that the output layer is untied, transformers ties nothing at all in the families of BART's shape.
  const copies =
    config.tieOutput === false && !config.sourceVocabSize && config.positions !== "relative" ? [source, target] : [];
  const types = new Map<string, TensorType>(copies.map((name) => [name, { dtype: "F32", shape: slots[0].shape }]));
  for (const { names, shape } of slots.map((slot) => partsOf(family, config, slot, tables))) {
    for (const name of names) types.set(name, { dtype: "F32", shape });
  }
  const paddedSlots = new Map(slots.map((slot) => [slot.name, slot]));

  await writeTensors(path, types, { format: "pt" }, async (put) => {
    const bias = new Float32Array(vocabSize);
    await model.readWeights(({ name }, stored) => {
      const slot = paddedSlots.get(name) as Slot;
      const floats = toFloats(stored);
      const padded =
        name === "output.bias" ? bias : floats.length === slot.count ? floats : new Float32Array(slot.count);
      if (padded !== floats) padded.set(floats);
      const numbers = config.positions === "sinusoidal" ? inHalves(slot, padded, config) : padded;
      const { names } = partsOf(family, config, slot, tables);
      const count = slot.count / names.length;
      for (const [i, part] of names.entries()) put(part, numbers.subarray(i * count, (i + 1) * count));
      if (name === "embedding") for (const copy of copies) put(copy, numbers);
    });
    // CTranslate2 reads no list of banned tokens, and the new row must take no share of transformers' softmax.
    if (vocabSize > config.vocabSize) {
      for (const token of [...model.subwords.target.bannedTokens, config.vocabSize]) bias[token] = NEVER;
    }
    if (family.hasLogitBias) put(OUTPUT_BIAS, bias);
  });
}

export async function savePublishedModel(path: string, model: StoredModel, format: TheirFormat): Promise<void> {
  const { name, config, search } = model;
  const tokenizer = tokenizerFilesOf(model);
  const type = typeFor(name, config, tokenizer.modelType, format);
  const family = FAMILIES.get(type) as Family;
  const { target } =
    tokenizer.modelType === "marian" ? openSubwords(marianFilesOf(model.subwordFiles), name) : model.subwords;
  const { pad_token_id, bos_token_id, eos_token_id } = tokenizer.config;
  const tokens = {
    ...{ pad_token_id, bos_token_id, eos_token_id, forced_eos_token_id: eos_token_id },
    decoder_start_token_id: config.startToken ?? pad_token_id,
  };
  const settings = {
    [CONFIG_FILE]: {
      ...{ model_type: type, architectures: [family.className], is_encoder_decoder: true },
      ...{ ...family.jsonOf({ ...config, vocabSize: target.size }), ...tokenizer.config, ...tokens },
    },
    [GENERATION_FILE]: {
      ...tokens,
      forced_bos_token_id: target.beginToken,
      // transformers would ban a language's token even where it is forced.
      bad_words_ids:
        model.steering?.by === "language-tokens" || target.beginToken !== undefined
          ? undefined
          : target.bannedTokens.map((token) => [token]),
      // Marian's "<pad>" was never trained, and must take no share of the softmax.
      renormalize_logits: config.learnStartToken ? undefined : true,
      max_length: config.maxPositions,
      num_beams: search.beam,
      // transformers objects to settings that are not used.
      ...(search.beam > 1 && { length_penalty: search.alpha, early_stopping: search.earlyStopping }),
    },
  };
  for (const [file, bytes] of Object.entries(tokenizer.files)) await writeDurably(join(path, file), bytes);
  for (const [file, value] of Object.entries(settings)) await writeDurably(join(path, file), jsonText(value));
  await writeWeights(join(path, WEIGHTS_FILE), family, model, target.size);
}
