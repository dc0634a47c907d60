import { DragomanError } from "../base/errors.ts";
import { BpeSplitter, byPieceScore } from "./bpe-splitter.ts";
import { CachedEncoder } from "./cached-encoder.ts";
import { blamingDamage } from "./damage.ts";
import { NormalizationMap } from "./normalization-map.ts";
import { ModelType, PieceType, readSpm, readSpmSettings, type SpmFile, type SpmSettings } from "./spm-file.ts";
import type { Subwords } from "./subwords.ts";
import { UnigramSplitter } from "./unigram-splitter.ts";
import { UserPieces } from "./user-pieces.ts";
import { Vocabulary } from "./vocabulary.ts";
import { forEachWord, marked, WORD_MARK } from "./words.ts";

const KIND = "a SentencePiece model";

export interface SentencePiece {
  readonly settings: SpmSettings;
  readonly vocabulary: Vocabulary;
  /** Ids. Without byte fallback, a run of characters that have no piece stands as its text. */
  split(text: string): (number | string)[];
}

/** A SentencePiece model with its own ids. */
export function readSubwords(bytes: Uint8Array, fileName: string): Subwords {
  const { settings, vocabulary, split } = openSentencePiece(bytes, fileName);
  const { pieces, endToken, unknownToken } = vocabulary;
  const tags = pieces.filter(({ text, type }) => type === PieceType.control && /^>>.+<<$/.test(text));
  return {
    size: pieces.length,
    endToken,
    bannedTokens: vocabulary.bannedTokens(),
    unknownToken: settings.byteFallback ? undefined : unknownToken,
    ...(tags.length > 0 && { languageTags: tags.map(({ text }) => text), encodeTag: (tag) => [vocabulary.idOf(tag)] }),
    piece: (token) => pieces[token].text,
    rank: (token) => token,
    encode: (text) => split(text).map((part) => (typeof part === "string" ? unknownToken : part)),
    decode: (tokens) => vocabulary.decode(tokens),
  };
}

/** A model that would not split text exactly as SentencePiece does is refused. `adapt` may change it first. */
export function openSentencePiece(
  bytes: Uint8Array,
  fileName: string,
  adapt: (file: SpmFile) => SpmFile = (file) => file,
): SentencePiece {
  return blamingDamage(fileName, KIND, () => {
    const file = adapt(readSpm(bytes));
    refuse(fileName, unsupportedSetting(file) ?? unsupportedPiece(file));
    const vocabulary = new Vocabulary(file);
    const split = splitterOf(file, vocabulary);
    return { settings: file, vocabulary, split: file.byteFallback ? split : (text) => withUnknownRuns(split(text)) };
  });
}

/** The checks of `openSentencePiece` that need not read the pieces. */
export function checkedSettings(bytes: Uint8Array, fileName: string): SpmSettings {
  const settings = blamingDamage(fileName, KIND, () => readSpmSettings(bytes));
  refuse(fileName, unsupportedSetting(settings));
  return settings;
}

function splitterOf(file: SpmFile, vocabulary: Vocabulary): (text: string) => number[] {
  const userPieces = new UserPieces(file.pieces);
  let split: (text: string) => number[];
  if (file.modelType === ModelType.unigram) {
    const splitter = new UnigramSplitter(vocabulary);
    split = (text) => splitter.split(withMarkedWords(text));
  } else {
    const splitter = new BpeSplitter(vocabulary, byPieceScore(vocabulary));
    const encoder = new CachedEncoder((word) => userPieces.splitRound(word, (part) => splitter.split(part)));
    split = (text) => encoder.encode(text);
  }
  if (file.normalizationMap.length === 0) return split;
  const map = new NormalizationMap(file.normalizationMap);
  const keptLength = (text: string, start: number): number => userPieces.lengthAt(text, start);
  return (text) => split(map.apply(text.replace(/\p{Surrogate}/gu, "\ufffd"), keptLength));
}

function withMarkedWords(text: string): string {
  const words: string[] = [];
  forEachWord(text, (start, end) => words.push(marked(text.slice(start, end))));
  return words.join("");
}

/** Spells out each run of the negative numbers that `Vocabulary.appendFallback` gives. */
function withUnknownRuns(tokens: readonly number[]): (number | string)[] {
  const resolved: (number | string)[] = [];
  for (let i = 0; i < tokens.length; ) {
    let run = "";
    while (i < tokens.length && tokens[i] < 0) run += String.fromCharCode(~tokens[i++]);
    resolved.push(run === "" ? tokens[i++] : run);
  }
  return resolved;
}

function refuse(fileName: string, unsupported: string | undefined): void {
  if (unsupported === undefined) return;
  throw new DragomanError(
    `${fileName} is ${KIND} with ${unsupported}, which Dragoman does not support. ` +
      "Use a unigram or BPE model that was trained with SentencePiece's defaults.",
  );
}

function unsupportedSetting(settings: SpmSettings): string | undefined {
  const { modelType, marksFirstWord, dropsExtraSpaces, marksSpaces, marksWordEnds } = settings;
  if (modelType !== ModelType.bpe && modelType !== ModelType.unigram) {
    return `the model type ${Object.entries(ModelType).find(([, type]) => type === modelType)?.[0] ?? modelType}`;
  }
  if (settings.denormalizationMap.length > 0) return "a denormalisation map";
  if (!marksFirstWord || !dropsExtraSpaces || !marksSpaces || marksWordEnds) return "its own rules for spaces";
  return undefined;
}

function unsupportedPiece({ modelType, pieces }: SpmFile): string | undefined {
  if (pieces.some(({ text, type }) => type === PieceType.userDefined && text.includes("  "))) {
    return "its own rules for spaces";
  }
  if (modelType !== ModelType.bpe) return undefined;
  for (const { text, type } of pieces) {
    const isText = type === PieceType.normal || type === PieceType.userDefined;
    if (type === PieceType.unused) return "unused BPE pieces";
    if (isText && text.includes(WORD_MARK, 1)) return "BPE pieces that span several words";
    // SentencePiece's BPE finds a special token in text if, and only if, its name is one character.
    if (!isText && /^.$/su.test(text)) return "a special token named by one character";
  }
  return undefined;
}
