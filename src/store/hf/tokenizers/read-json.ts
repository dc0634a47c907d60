/** Turns a tokenizer.json into the vocabulary files that it was made from, which are smaller and quicker to open. */
import * as z from "zod/mini";
import { DragomanError } from "../../../base/errors.ts";
import { validated } from "../../../base/validate.ts";
import { fieldOf } from "../../../files/contents.ts";
import { blamingDamage } from "../../../subwords/damage.ts";
import type { FamilyName } from "../../../subwords/description.ts";
import { FAMILIES } from "../../../subwords/families.ts";
import { idsAsJson, namesById } from "../../../subwords/json-vocabulary.ts";
import { FAIRSEQ_SPECIALS } from "../../../subwords/pieces.ts";
import { bytesOf } from "../../../subwords/spelling.ts";
import {
  BYTE_PIECES,
  DEFAULT_SETTINGS,
  ModelType,
  type Piece,
  PieceType,
  writeSpm,
} from "../../../subwords/spm-file.ts";
import { CLASSES } from "./classes.ts";
import { type AddedToken, addedTokenSchema, tokenId } from "./settings.ts";

export const JSON_FILE = "tokenizer.json";

/** The long lists are checked as they are used: zod would copy them. */
const fileSchema = z.object({
  added_tokens: z._default(z.array(z.extend(addedTokenSchema, { id: tokenId })), []),
  normalizer: z.optional(z.unknown()),
  pre_tokenizer: z.optional(z.unknown()),
  model: z.object({
    vocab: z.custom<object>((vocab) => typeof vocab === "object" && vocab !== null),
    merges: z.optional(z.unknown()),
  }),
});

type TokenizerJson = z.infer<typeof fileSchema>;

/** The steps that SentencePiece takes by itself. */
const SENTENCEPIECE_STEPS = ["Precompiled", "Strip", "WhitespaceSplit", "Metaspace"];

/** The files come in the order of the family's names for them. */
export function fromTokenizerJson(
  json: unknown,
  path: string,
  family: FamilyName,
): { files: Uint8Array[]; added: AddedToken[] } {
  const file = validated(fileSchema, json, path);
  const isByteLevel = CLASSES[family].json === "ByteLevel";
  const steps = [file.normalizer, file.pre_tokenizer].flatMap(stepsOf);
  const types = steps.filter((step) => !joinsSpaces(step)).map((step) => String(fieldOf(step, "type")));
  const needed = isByteLevel ? "ByteLevel" : "Metaspace";
  const other = types.find((type) => type !== needed && (isByteLevel || !SENTENCEPIECE_STEPS.includes(type)));
  if (other !== undefined || !types.includes(needed)) {
    const fault =
      other === undefined ? `lacks the step ${needed}` : `has the step ${JSON.stringify(other.slice(0, 40))}`;
    throw new DragomanError(
      `${path} ${fault}, so Dragoman cannot split text as it does. Put the model's ${FAMILIES[family].files.join(" and ")} beside it.`,
    );
  }
  return blamingDamage(path, "a tokenizer", () => {
    if (!isByteLevel) return asSentencePiece(file, steps, family);
    const merges = mergesOf(file).map((merge) => `${merge.join(" ")}\n`);
    return {
      files: [idsAsJson(namesOf(file)), `#version: 0.2\n${merges.join("")}`].map(bytesOf),
      added: file.added_tokens,
    };
  });
}

function stepsOf(step: unknown): unknown[] {
  const parts = fieldOf(step, "normalizers") ?? fieldOf(step, "pretokenizers");
  if (Array.isArray(parts)) return parts.flatMap(stepsOf);
  return step ? [step] : [];
}

const joinsSpaces = (step: unknown): boolean => fieldOf(fieldOf(step, "pattern"), "Regex") === " {2,}";

const namesOf = ({ model }: TokenizerJson): string[] => namesById(Object.entries(model.vocab).flat());

/** Older files put a space between the two pieces. */
function mergesOf({ model: { merges } }: TokenizerJson): string[][] {
  if (!Array.isArray(merges)) throw new Error("it has no merges");
  return merges.map((merge) => (typeof merge === "string" ? merge.split(" ") : merge));
}

/** By id. In BPE, the earlier the merge that makes a piece, the higher its score. */
function scoredPieces(file: TokenizerJson): [string, number][] {
  const { vocab } = file.model;
  if (Array.isArray(vocab)) {
    if (vocab.some((entry) => typeof entry?.[0] !== "string" || typeof entry[1] !== "number")) {
      throw new Error("it does not give pieces their scores");
    }
    return vocab;
  }
  const ranks = new Map<string, number>();
  for (const merge of mergesOf(file)) if (!ranks.has(merge.join(""))) ranks.set(merge.join(""), ranks.size);
  return namesOf(file).map((name) => [name, -(ranks.get(name) ?? ranks.size)]);
}

function asSentencePiece(
  file: TokenizerJson,
  steps: readonly unknown[],
  family: FamilyName,
): ReturnType<typeof fromTokenizerJson> {
  const scored = scoredPieces(file);
  const added = new Map(file.added_tokens.map((token) => [token.id, token]));
  // Sentinels and language tokens were appended to SentencePiece's pieces.
  const { tag } = FAMILIES[family];
  let count = scored.length;
  for (; count > 0; count--) {
    const [content] = scored[count - 1];
    if (added.has(count - 1)) continue;
    if (!CLASSES[family].shifted || !(content === "<mask>" || tag?.test(content))) break;
    added.set(count - 1, { id: count - 1, content, special: true });
  }

  const bytes = new Set(BYTE_PIECES);
  const byteFallback = scored.filter(([text]) => bytes.has(text)).length === bytes.size;
  const typeOf = (text: string): number => {
    if (FAIRSEQ_SPECIALS.includes(text)) return text === "<unk>" ? PieceType.unknown : PieceType.control;
    return byteFallback && bytes.has(text) ? PieceType.byte : PieceType.normal;
  };
  const pieces: Piece[] = scored.slice(0, count).map(([text, score]) => ({ text, score, type: typeOf(text) }));
  if (CLASSES[family].shifted) {
    const [begin, , end, unknown] = pieces;
    if (FAIRSEQ_SPECIALS.some((name, id) => pieces[id]?.text !== name)) {
      throw new Error(`it does not start with ${FAIRSEQ_SPECIALS.join(", ")}`);
    }
    pieces.splice(0, FAIRSEQ_SPECIALS.length, unknown, begin, end);
  }
  const map = steps.map((step) => fieldOf(step, "precompiled_charsmap")).find((base64) => typeof base64 === "string");
  const model = writeSpm({
    ...{ ...DEFAULT_SETTINGS, pieces, byteFallback },
    modelType: Array.isArray(file.model.vocab) ? ModelType.unigram : ModelType.bpe,
    normalizationMap: Uint8Array.from(atob(map ?? ""), (character) => character.charCodeAt(0)),
  });
  return { files: [model], added: [...added.values()] };
}
