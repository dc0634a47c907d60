import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { BYTE_CHARACTERS } from "../../src/subwords/byte-level.ts";
import { idsAsJson } from "../../src/subwords/json-vocabulary.ts";
import { BYTE_PIECES, DEFAULT_SETTINGS, ModelType, PieceType, writeSpm } from "../../src/subwords/spm-file.ts";
import { scratchFolder } from "./folders.ts";

export const TOKENIZER_FAMILIES = ["t5", "mt5", "madlad", "m2m100", "nllb", "mbart50", "bart"] as const;
export type TokenizerFamily = (typeof TOKENIZER_FAMILIES)[number];

export interface TinyTokenizer {
  readonly files: Record<string, string | Uint8Array>;
  /** The keys of config.json that go with it. */
  readonly config: { model_type: string; vocab_size: number } & Record<string, unknown>;
}

/** Commonest first, and each after the pieces that BPE makes it from. There is no "Ö". */
const PIECES = [
  "▁t",
  "he",
  "▁the",
  "▁a",
  "▁d",
  "og",
  "▁dog",
  "er",
  "▁der",
  "▁",
  ..."abcdefghijklmnopqrstuvwxyzADEFGHT.,:?",
];
const FAIRSEQ = ["<s>", "<pad>", "</s>", "<unk>"];

function spm(specials: string[], options: { bpe?: boolean; bytes?: boolean; first?: string[]; last?: string[] } = {}) {
  const typed = (texts: readonly string[] = [], type: number) => texts.map((text) => ({ text, score: 0, type }));
  const pieces = [
    ...specials.map((text) => ({ text, score: 0, type: text === "<unk>" ? PieceType.unknown : PieceType.control })),
    ...typed(options.first, PieceType.userDefined),
    ...typed(options.bytes ? BYTE_PIECES : [], PieceType.byte),
    ...PIECES.map((text, i) => ({ text, score: -2 - i / 16, type: PieceType.normal })),
    ...typed(options.last, PieceType.userDefined),
  ];
  const modelType = options.bpe ? ModelType.bpe : ModelType.unigram;
  return {
    bytes: writeSpm({ ...DEFAULT_SETTINGS, modelType, byteFallback: options.bytes ?? false, pieces }),
    count: pieces.length,
  };
}

/** The files of a tiny tokenizer, laid out as the family's published ones are. */
export function tinyTokenizer(family: TokenizerFamily): TinyTokenizer {
  const made = (
    files: TinyTokenizer["files"],
    settings: object,
    model_type: string,
    vocab_size: number,
    config: object,
  ) => ({
    files: { ...files, "tokenizer_config.json": JSON.stringify(settings) },
    config: { model_type, vocab_size, ...config },
  });
  const t5Ids = { pad_token_id: 0, eos_token_id: 1, decoder_start_token_id: 0 };
  const fairseqIds = { bos_token_id: 0, pad_token_id: 1, eos_token_id: 2, decoder_start_token_id: 2 };
  const [t5Specials, usualSpecials] = [
    ["<pad>", "</s>", "<unk>"],
    ["<unk>", "<s>", "</s>"],
  ];
  switch (family) {
    case "t5": {
      const { bytes, count } = spm(t5Specials);
      const task_specific_params = {
        summarization: { prefix: "summarize: " },
        translation_en_to_de: { prefix: "translate English to German: " },
        translation_en_to_fr: { prefix: "translate English to French: " },
      };
      const settings = { tokenizer_class: "T5Tokenizer", extra_ids: 4 };
      return made({ "spiece.model": bytes }, settings, "t5", count + 4 + 3, { ...t5Ids, task_specific_params });
    }
    case "mt5": {
      const { bytes, count } = spm(t5Specials, { bytes: true, last: ["▁<extra_id_1>", "▁<extra_id_0>"] });
      return made({ "spiece.model": bytes }, { extra_ids: 0 }, "mt5", count + 3, t5Ids);
    }
    case "madlad": {
      const first = ["\n", "<2de>", "<2en>", "<2fr>", "<2zh_Hant>", "<2back_translated>"];
      const { bytes, count } = spm(usualSpecials, { bytes: true, first });
      const settings = { tokenizer_class: "T5Tokenizer", extra_ids: 0, pad_token: "<s>" };
      return made({ "spiece.model": bytes }, settings, "t5", count, {
        pad_token_id: 1,
        eos_token_id: 2,
        decoder_start_token_id: 0,
      });
    }
    case "m2m100": {
      const names = [...FAIRSEQ, ...PIECES.toReversed()];
      const files = {
        "sentencepiece.bpe.model": spm(usualSpecials, { bpe: true }).bytes,
        "vocab.json": idsAsJson(names),
      };
      return made(files, { tokenizer_class: "M2M100Tokenizer" }, "m2m_100", names.length + 100 + 8, fairseqIds);
    }
    case "nllb":
    case "mbart50": {
      const { bytes, count } = spm(usualSpecials, { bpe: family === "nllb" });
      // The rows beyond the pieces: "<pad>", the languages, "<mask>" and any filler.
      const [tokenizer_class, type, more] =
        family === "nllb" ? ["NllbTokenizer", "m2m_100", 206] : ["MBart50Tokenizer", "mbart", 54];
      return made({ "sentencepiece.bpe.model": bytes }, { tokenizer_class }, type, count + more, fairseqIds);
    }
    case "bart": {
      const merges = ["Ġ t", "h e", "Ġt he", "Ġ d", "o g", "Ġd og"];
      const names = [...FAIRSEQ, ...merges.map((merge) => merge.replace(" ", "")), ...BYTE_CHARACTERS, "<mask>"];
      const files = { "vocab.json": idsAsJson(names), "merges.txt": `#version: 0.2\n${merges.join("\n")}\n` };
      return made(files, {}, "bart", names.length, fairseqIds);
    }
  }
}

/** A folder of those files, which is removed when the test ends. It has no config.json. */
export function tinyTokenizerFolder(family: TokenizerFamily): { folder: string; config: TinyTokenizer["config"] } {
  const { files, config } = tinyTokenizer(family);
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return { folder, config };
}
