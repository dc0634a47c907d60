/** Writes a model as transformers keeps a Marian one. */
import { join } from "node:path";
import { toFloats } from "../../backends/quantize.ts";
import { writeDurably } from "../../files/atomic.ts";
import { jsonText } from "../../files/json.ts";
import { Layout, type Slot } from "../../model/layout.ts";
import { columnInHalves } from "../../model/transformer.ts";
import { MARIAN_FILES, marianFilesOf, openSubwords } from "../../subwords/files.ts";
import { MARIAN_PIECES } from "../../subwords/marian.ts";
import type { Subwords } from "../../subwords/subwords.ts";
import { CONFIG_FILE, type StoredModel, WEIGHTS_FILE } from "../stored-model.ts";
import type { TensorType } from "../tensors.ts";
import { writeTensors } from "../write-tensors.ts";
import { refuseInexpressible, toMarianConfig } from "./config.ts";
import { GENERATION_FILE } from "./generation.ts";
import { OUTPUT_BIAS, OUTPUT_WEIGHT, partsOf, SHARED, SOURCE_EMBEDDING, TARGET_EMBEDDING } from "./names.ts";
import { TOKENIZER_FILE } from "./read.ts";

/** A logit bias that leaves a token no probability, and is small enough for float16 and for a smoothed loss. */
const NEVER = -100;

/**
 * Moves the dimensions of the residual stream to where Marian's sinusoids have them. Every layer reads and writes that
 * stream through a matrix, so moving them in all the parameters at once leaves the model as it was.
 */
function inHalves({ name, shape }: Slot, numbers: Float32Array, dModel: number): Float32Array {
  const writesStream = /\.(output|outer)\.|Norm\./.test(name);
  if (!writesStream && shape.length === 1) return numbers;
  const run = writesStream ? numbers.length / dModel : 1; // the elements that move together: a row, or one of a row
  const moved = new Float32Array(numbers.length);
  for (let first = 0; first < numbers.length; first += dModel * run) {
    for (let dimension = 0; dimension < dModel; dimension++) {
      const [from, to] = [first + dimension * run, first + columnInHalves(dimension, dModel) * run];
      for (let i = 0; i < run; i++) moved[to + i] = numbers[from + i];
    }
  }
  return moved;
}

/** `vocabSize` counts the `<pad>` that Dragoman's own subwords gain, whose row of zeros starts the decoder. */
async function writeWeights(path: string, model: StoredModel, vocabSize: number): Promise<void> {
  const { config } = model;
  const { slots } = new Layout({ ...config, vocabSize, logitBias: true });
  const tables = {
    embedding: config.sourceVocabSize ? TARGET_EMBEDDING : SHARED,
    sourceEmbedding: SOURCE_EMBEDDING,
    "output.weight": OUTPUT_WEIGHT,
    "output.bias": OUTPUT_BIAS,
  };
  // Told that the output layer is untied, transformers ties nothing at all.
  const copies = config.tieOutput === false && !config.sourceVocabSize ? [SOURCE_EMBEDDING, TARGET_EMBEDDING] : [];
  const types = new Map<string, TensorType>(copies.map((name) => [name, { dtype: "F32", shape: slots[0].shape }]));
  for (const { names, shape } of slots.map((slot) => partsOf(slot, tables))) {
    for (const name of names) types.set(name, { dtype: "F32", shape });
  }
  const paddedSlots = new Map(slots.map((slot) => [slot.name, slot]));

  await writeTensors(path, types, { format: "pt" }, async (put) => {
    const bias = new Float32Array(vocabSize);
    await model.readWeights(({ name }, stored) => {
      const slot = paddedSlots.get(name) as Slot;
      const padded = name === "output.bias" ? bias : new Float32Array(slot.count);
      padded.set(toFloats(stored));
      const numbers = config.positions === "sinusoidal" ? inHalves(slot, padded, config.dModel) : padded;
      const { names } = partsOf(slot, tables);
      const count = slot.count / names.length;
      for (const [i, part] of names.entries()) put(part, numbers.subarray(i * count, (i + 1) * count));
      if (name === "embedding") for (const copy of copies) put(copy, numbers);
    });
    // CTranslate2 reads no list of banned tokens, and the new row must take no share of transformers' softmax.
    if (vocabSize > config.vocabSize) {
      for (const token of [...model.subwords.target.bannedTokens, config.vocabSize]) bias[token] = NEVER;
    }
    put(OUTPUT_BIAS, bias);
  });
}

const padOf = ({ bannedTokens, piece }: Subwords): number | undefined =>
  bannedTokens.find((token) => piece(token) === MARIAN_PIECES.pad);

export async function saveMarianModel(path: string, model: StoredModel): Promise<void> {
  const { config, languages, search } = model;
  refuseInexpressible(model.name, config);
  const files = marianFilesOf(model.subwordFiles);
  const { target } = openSubwords(files, model.name);
  const tokens = {
    pad_token_id: padOf(target),
    decoder_start_token_id: config.startToken ?? padOf(target),
    eos_token_id: target.endToken,
    forced_eos_token_id: target.endToken,
  };
  const settings = {
    [CONFIG_FILE]: { ...toMarianConfig({ ...config, vocabSize: target.size }), ...tokens },
    [GENERATION_FILE]: {
      ...tokens,
      bad_words_ids: target.bannedTokens.map((token) => [token]),
      max_length: config.maxPositions,
      num_beams: search.beam,
      length_penalty: search.beam > 1 ? search.alpha : undefined, // transformers objects to one that is not used
    },
    [TOKENIZER_FILE]: {
      tokenizer_class: "MarianTokenizer",
      source_lang: languages?.source,
      target_lang: languages?.target,
      separate_vocabs: MARIAN_FILES.targetIds in files,
      model_max_length: config.maxPositions,
      clean_up_tokenization_spaces: false,
    },
  };
  for (const [name, bytes] of Object.entries(files)) await writeDurably(join(path, name), bytes);
  for (const [name, value] of Object.entries(settings)) await writeDurably(join(path, name), jsonText(value));
  await writeWeights(join(path, WEIGHTS_FILE), model, target.size);
}
