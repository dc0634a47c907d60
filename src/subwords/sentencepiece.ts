import { DragomanError, messageOf } from "../errors.ts";
import { BpeSplitter } from "./bpe-splitter.ts";
import { CachedEncoder } from "./cached-encoder.ts";
import { ModelType, PieceType, readSpm, type SpmFile } from "./spm-file.ts";
import type { Subwords } from "./subwords.ts";
import { Vocabulary } from "./vocabulary.ts";
import { WORD_MARK } from "./words.ts";

/** Opens a SentencePiece model. One that would not split text exactly as SentencePiece does is refused. */
export function readSubwords(bytes: Uint8Array, fileName: string): Subwords {
  const file = blamingDamage(fileName, () => readSpm(bytes));
  const unsupported = unsupportedFeature(file);
  if (unsupported !== undefined) {
    throw new DragomanError(
      `${fileName} is a SentencePiece model with ${unsupported}, which Dragoman does not support. ` +
        "Use the subword model that `dragoman train` writes, or a BPE model with identity normalisation.",
    );
  }
  const vocabulary = blamingDamage(fileName, () => new Vocabulary(file));
  const splitter = new BpeSplitter(vocabulary);
  const encoder = new CachedEncoder((word) => splitter.split(word));
  return {
    size: file.pieces.length,
    endToken: vocabulary.endToken,
    bannedTokens: vocabulary.bannedTokens(),
    piece: (token) => file.pieces[token].text,
    encode: (text) => encoder.encode(text),
    decode: (tokens) => vocabulary.decode(tokens),
  };
}

function blamingDamage<Result>(fileName: string, read: () => Result): Result {
  try {
    return read();
  } catch (cause) {
    throw new DragomanError(
      `${fileName} is damaged or is not a SentencePiece model: ${messageOf(cause)}. Copy or download it again.`,
      { cause },
    );
  }
}

function unsupportedFeature(file: SpmFile): string | undefined {
  if (file.modelType !== ModelType.bpe) {
    const name = Object.entries(ModelType).find(([, type]) => type === file.modelType)?.[0];
    return `the model type ${name ?? file.modelType}`;
  }
  if (file.normalizationMap.length > 0 || file.denormalizationMap.length > 0) return "a precompiled normalisation map";
  if (!file.marksFirstWord || !file.dropsExtraSpaces || !file.marksSpaces || file.marksWordEnds) {
    return "its own rules for spaces";
  }
  for (const { text, type } of file.pieces) {
    if (type === PieceType.userDefined || type === PieceType.unused) return "user-defined or unused pieces";
    if (type === PieceType.normal && text.includes(WORD_MARK, 1)) return "pieces that span several words";
    // SentencePiece finds a special token in text if, and only if, its name is one character.
    if (type !== PieceType.normal && /^.$/su.test(text)) return "a special token named by one character";
  }
  return undefined;
}
