/** The three ways in which published models number the pieces of a SentencePiece model. */
import { blamingDamage } from "./damage.ts";
import type { NamedFile } from "./named-ids.ts";
import { checkCoverage, NamedIds, type Notify } from "./named-ids.ts";
import { openSentencePiece, type SentencePiece } from "./sentencepiece.ts";
import { joinWords, type Surface } from "./spelling.ts";
import { ModelType, PieceType, type SpmFile } from "./spm-file.ts";
import { ABSENT } from "./string-table.ts";
import { WORD_MARK } from "./words.ts";

/** What a model's vocabulary files hold, with the model's ids. */
export interface Pieces {
  /** By id. */
  readonly names: readonly string[];
  readonly endToken: number;
  readonly unknownToken: number;
  /** Whether bytes stand in for a character that has no piece. */
  readonly spellsAll: boolean;
  /** What a space before an added word becomes, where `encode` would drop it and transformers does not. */
  readonly spaceToken?: number;
  /** What the id adds to a text. Undefined for a special token. */
  surfaceOf(token: number): Surface | undefined;
  encode(text: string): number[];
  join(surfaces: readonly Surface[]): string;
  /** Where surfaces are not plain text: the text of one, and the one of a text. */
  shown?(surface: Surface): string;
  spelt?(text: string): Surface;
}

/** Whether a piece is a special token, whatever its file says. */
export type IsReserved = (name: string) => boolean;

/** The first four ids of the models that were trained with fairseq. */
export const FAIRSEQ_SPECIALS: readonly string[] = ["<s>", "<pad>", "</s>", "<unk>"];
const FAIRSEQ_END = 2;
const FAIRSEQ_UNKNOWN = 3;

function open({ bytes, name }: NamedFile, isReserved: IsReserved): SentencePiece {
  return openSentencePiece(bytes, name, (file): SpmFile => {
    const pieces = file.pieces.map((piece) => {
      const isText = piece.type === PieceType.normal || piece.type === PieceType.userDefined;
      return isText && isReserved(piece.text) ? { ...piece, type: PieceType.control } : piece;
    });
    // transformers makes one space of several, whatever the file says.
    return { ...file, pieces, dropsExtraSpaces: true };
  });
}

function surfaceIn({ vocabulary }: SentencePiece, id: number): Surface | undefined {
  const { type } = vocabulary.pieces[id];
  const isSpecial = type === PieceType.control || type === PieceType.unknown || type === PieceType.unused;
  return isSpecial ? undefined : vocabulary.surfaceOf(id);
}

/** T5: SentencePiece's own ids. */
export function ownPieces(file: NamedFile, isReserved: IsReserved): Pieces {
  const model = open(file, isReserved);
  const { settings, vocabulary, split } = model;
  const { pieces, endToken, unknownToken } = vocabulary;
  // MADLAD has no map to turn tabs and the like into spaces, but transformers ends a word at any of them.
  const spaces =
    settings.normalizationMap.length === 0 && settings.modelType === ModelType.unigram
      ? /\p{White_Space}/gu
      : /\u0085/g;
  return {
    ...{ names: pieces.map(({ text }) => text), endToken, unknownToken, spellsAll: settings.byteFallback },
    surfaceOf: (token) => surfaceIn(model, token),
    encode: (text) => split(text.replace(spaces, " ")).map((part) => (typeof part === "string" ? unknownToken : part)),
    join: joinWords,
  };
}

/** NLLB and mBART-50: fairseq's four special tokens take the place of SentencePiece's three. */
export function shiftedPieces(file: NamedFile, isReserved: IsReserved): Pieces {
  const model = open(file, isReserved);
  const { pieces } = model.vocabulary;
  blamingDamage(file.name, "this model's SentencePiece model", () => {
    const first = pieces.slice(0, 3).map(({ text }) => text);
    if (first.join() !== "<unk>,<s>,</s>") throw new Error("it does not start with <unk>, <s> and </s>");
  });
  return {
    names: FAIRSEQ_SPECIALS.concat(pieces.slice(3).map(({ text }) => text)),
    ...{ endToken: FAIRSEQ_END, unknownToken: FAIRSEQ_UNKNOWN, spellsAll: model.settings.byteFallback },
    spaceToken: model.vocabulary.idOf(WORD_MARK) + 1,
    surfaceOf: (token) => (token < FAIRSEQ_SPECIALS.length ? undefined : surfaceIn(model, token - 1)),
    encode: (text) => model.split(text).map((part) => (typeof part === "string" ? FAIRSEQ_UNKNOWN : part + 1)),
    join: joinWords,
  };
}

/** M2M100: vocab.json gives the ids, by name. */
export function renamedPieces(file: NamedFile, idsFile: NamedFile, isReserved: IsReserved, onNotice?: Notify): Pieces {
  const { vocabulary, split } = open(file, isReserved);
  return blamingDamage(idsFile.name, "a vocabulary", (): Pieces => {
    const ids = new NamedIds(idsFile.bytes);
    const [, , endToken, unknownToken] = FAIRSEQ_SPECIALS.map((name) => ids.required(name));
    if (onNotice) checkCoverage(file, idsFile.name, ids, onNotice);
    const isSpecial = (name: string): boolean => FAIRSEQ_SPECIALS.includes(name) || isReserved(name);
    const idOf = (name: string): number =>
      ids.find(name) === ABSENT || isSpecial(name) ? unknownToken : ids.find(name);
    return {
      ...{ names: ids.names, endToken, unknownToken, spellsAll: false },
      surfaceOf: (token) => (isSpecial(ids.names[token]) ? undefined : vocabulary.surfaceOfName(ids.names[token])),
      encode: (text) => split(text).map((part) => idOf(typeof part === "string" ? part : vocabulary.pieces[part].text)),
      join: joinWords,
    };
  });
}
