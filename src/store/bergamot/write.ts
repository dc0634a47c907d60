/** Writes a model as Firefox Translations publishes it, unpacked, which is how Bergamot's engine takes it. */
import { createHash } from "node:crypto";
import { join } from "node:path";
import { stringify } from "yaml";
import { toFloats } from "../../backends/quantize.ts";
import { writeDurably } from "../../files/atomic.ts";
import { jsonText } from "../../files/json.ts";
import { baseLanguage } from "../../languages/language.ts";
import type { ModelConfig } from "../../model/config.ts";
import { Layout, type Slot } from "../../model/layout.ts";
import type { StoredPrecision } from "../../model/load.ts";
import { mozillaBytes } from "../../shortlist/file.ts";
import type { Lexicon } from "../../shortlist/shortlist.ts";
import { SENTENCEPIECE_FILE, SEPARATE_FILES } from "../../subwords/files.ts";
import { bytesOf } from "../../subwords/spelling.ts";
import { PieceType, readSpm, writeSpm } from "../../subwords/spm-file.ts";
import { inHalves } from "../in-halves.ts";
import type { OpenOptions, StoredModel } from "../stored-model.ts";
import { type Calibration, findAlphas } from "./alphas.ts";
import { refuseInexpressible } from "./expressible.ts";
import { companionName, METADATA_FILE, modelName } from "./file-names.ts";
import { type Item, ItemType, writeItems } from "./items.ts";
import { partsOf } from "./names.ts";
import { floatItem, intgemmItem } from "./numbers.ts";
import { SETTINGS_ITEM, settingsOf } from "./settings.ts";

/** intgemm's products give only multiples of this many outputs. */
const VOCABULARY_UNIT = 8;
/** A logit bias that leaves a token no chance. The engine reads no list of banned tokens. */
const NEVER = -100;

const padded = (size: number): number => Math.ceil(size / VOCABULARY_UNIT) * VOCABULARY_UNIT;

/** The added pieces are of a kind that no text is split into. */
function paddedVocabulary(bytes: Uint8Array): Uint8Array {
  const file = readSpm(bytes);
  const count = padded(file.pieces.length) - file.pieces.length;
  const fillers = Array.from({ length: count }, (_, i) => ({
    text: `<unused${i}>`,
    score: 0,
    type: PieceType.control,
  }));
  return count === 0 ? bytes : writeSpm({ ...file, pieces: [...file.pieces, ...fillers] });
}

function paddedLexicon(lexicon: Lexicon): Lexicon {
  const offsets = new Uint32Array(padded(lexicon.offsets.length - 1) + 1).fill(lexicon.targets.length);
  offsets.set(lexicon.offsets);
  return { ...lexicon, offsets };
}

function itemsOf(config: ModelConfig, slot: Slot, numbers: Float32Array, precision: StoredPrecision): Item[] {
  const { names, shape } = partsOf(config, slot);
  const count = slot.count / names.length;
  return names.map((name, i) => {
    const part = numbers.subarray(i * count, (i + 1) * count);
    const isInt8 = precision === "int8" && slot.shape.length === 2;
    return isInt8 ? intgemmItem(name, shape, part) : floatItem(name, shape, part, slot.role === "weight");
  });
}

/** `config` is the model's as the engine has it: with a logit bias, and whole units of vocabulary. */
async function weightItems(model: StoredModel, config: ModelConfig, precision: StoredPrecision): Promise<Item[]> {
  const slots = new Map(new Layout(config).slots.map((slot) => [slot.name, slot]));
  const items: Item[] = [];
  const bias = new Float32Array(config.vocabSize).fill(NEVER, model.config.vocabSize);
  await model.readWeights(({ name }, stored) => {
    if (name === "output.bias") return bias.set(toFloats(stored));
    const slot = slots.get(name) as Slot;
    const whole = new Float32Array(slot.count);
    whole.set(toFloats(stored));
    const numbers = config.positions === "sinusoidal" ? inHalves(slot, whole, config) : whole;
    items.push(...itemsOf(config, slot, numbers, precision));
  }, "float32");
  for (const token of model.subwords.target.bannedTokens) bias[token] = NEVER;
  return [...items, ...itemsOf(config, slots.get("output.bias") as Slot, bias, precision)];
}

function alphaItems(config: ModelConfig, alphas: ReadonlyMap<string, number>): Item[] {
  return new Layout(config).slots.flatMap((slot) => {
    const alpha = alphas.get(slot.name);
    if (alpha === undefined) return [];
    // With a shortlist, the engine's output layer is a matrix that has no name.
    const names = [...partsOf(config, slot).names, ...(slot.name === "embedding" ? ["none"] : [])];
    return names.map((name) => floatItem(`${name}_QuantMultA`, [1, 1], Float32Array.of(alpha)));
  });
}

export async function saveBergamotModel(
  path: string,
  model: StoredModel,
  { precision = "int8", ...options }: Calibration & OpenOptions & { readonly precision?: StoredPrecision },
): Promise<void> {
  refuseInexpressible(model);
  const { name, languages, subwordFiles, shortlist } = model;
  const { vocabSize, sourceVocabSize, positions } = model.config;
  const config = {
    ...{ ...model.config, logitBias: true },
    ...{ vocabSize: padded(vocabSize), sourceVocabSize: sourceVocabSize && padded(sourceVocabSize) },
  };
  const alphas = await findAlphas(model, options);
  const tensors = [...(await weightItems(model, config, precision)), ...alphaItems(config, alphas)];
  const settings = settingsOf(config);
  const data = bytesOf(`${stringify(settings)}\0`);
  const bytes = writeItems([
    ...tensors.sort((a, b) => (a.name < b.name ? -1 : 1)),
    { name: SETTINGS_ITEM, type: ItemType.int8, shape: [data.length], data },
  ]);

  const codes = languages && [languages.source, languages.target].map(baseLanguage);
  const pair = codes?.every((code) => /^[a-z]{2,3}$/.test(code)) ? codes.join("") : undefined;
  const write = (file: string, contents: string | Uint8Array): Promise<void> =>
    writeDurably(join(path, file), contents);
  await write(modelName(pair, precision), bytes);
  const vocabularies = { vocab: SENTENCEPIECE_FILE, srcvocab: SEPARATE_FILES.source, trgvocab: SEPARATE_FILES.target };
  for (const kind of ["vocab", "srcvocab", "trgvocab"] as const) {
    const vocabulary = subwordFiles[vocabularies[kind]];
    if (vocabulary) await write(companionName(kind, pair), paddedVocabulary(vocabulary));
  }
  if (shortlist) await write(companionName("lex", pair), mozillaBytes(paddedLexicon(shortlist.lexicon)));
  const hash = createHash("sha256").update(bytes).digest("hex");
  const stated = { sourceLanguage: languages?.source, targetLanguage: languages?.target };
  await write(METADATA_FILE, jsonText({ byteSize: bytes.length, hash, modelConfig: settings, ...stated }));

  if (positions !== "sinusoidal-tensor2tensor") {
    options.onNotice?.(
      `The engine's position signals are up to a few percent slower than the paper's, which ${name} learned, so some translations will differ. --preset student has the engine's own.`,
    );
  }
  if (!shortlist) {
    options.onNotice?.(
      `${name} has no shortlist, with which the engine is much faster. \`dragoman shortlist\` learns one.`,
    );
  }
}
