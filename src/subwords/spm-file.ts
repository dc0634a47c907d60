import { PbfWriter } from "pbf";
import { ProtobufMessage } from "./protobuf-message.ts";

// The numbers of SentencePiece's schema, sentencepiece_model.proto.
export const ModelType = { unigram: 1, bpe: 2, word: 3, character: 4 } as const;
export const PieceType = { normal: 1, unknown: 2, control: 3, userDefined: 4, unused: 5, byte: 6 } as const;
const ModelField = { pieces: 1, trainer: 2, normalizer: 3, denormalizer: 5 } as const;
const PieceField = { text: 1, score: 2, type: 3 } as const;
const TrainerField = {
  modelType: 3,
  size: 4,
  marksWordEnds: 24,
  byteFallback: 35,
  unknownId: 40,
  startId: 41,
  endId: 42,
  unknownSurface: 44,
  endPiece: 47,
} as const;
const NormalizerField = { name: 1, map: 2, marksFirstWord: 3, dropsExtraSpaces: 4, marksSpaces: 5 } as const;

export interface Piece {
  readonly text: string;
  readonly score: number;
  readonly type: number;
}

/** The parts of a .spm file that decide how text is split and joined. */
export interface SpmFile extends SpmSettings {
  /** By id. */
  readonly pieces: readonly Piece[];
}

export interface SpmSettings {
  readonly modelType: number;
  /** Whether a character without a piece is spelt in bytes, or else is the unknown token. */
  readonly byteFallback: boolean;
  readonly endPiece: string;
  /** What the unknown token is decoded as. */
  readonly unknownSurface: string;
  /** Compiled tables of replacements, made before encoding and after decoding. Empty when text is left as it is. */
  readonly normalizationMap: Uint8Array;
  readonly denormalizationMap: Uint8Array;
  readonly marksFirstWord: boolean;
  readonly dropsExtraSpaces: boolean;
  readonly marksSpaces: boolean;
  readonly marksWordEnds: boolean;
}

/** What the schema says of a setting that a file leaves out. */
export const DEFAULT_SETTINGS: SpmSettings = {
  modelType: ModelType.unigram,
  byteFallback: false,
  endPiece: "</s>",
  unknownSurface: " \u2047 ",
  normalizationMap: new Uint8Array(),
  denormalizationMap: new Uint8Array(),
  marksFirstWord: true,
  dropsExtraSpaces: true,
  marksSpaces: true,
  marksWordEnds: false,
};

/** The names of the byte pieces, "<0x00>" to "<0xFF>". */
export const BYTE_PIECES: readonly string[] = Array.from(
  { length: 256 },
  (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`,
);

/** Throws if the bytes are not a whole file. */
export function readSpm(bytes: Uint8Array): SpmFile {
  return { ...readSpmSettings(bytes), pieces: readPieces(bytes) };
}

/** At least `count` of the pieces, evenly spread, or all of them. */
export function readSomePieces(bytes: Uint8Array, count: number): Piece[] {
  const all = readPieces(bytes);
  const step = Math.max(1, Math.floor(all.length / count));
  return all.filter((_, id) => id % step === 0);
}

/** Much quicker than `readSpm`, and it too notices a file that was cut off. */
export function readSpmSettings(bytes: Uint8Array): SpmSettings {
  const model = ProtobufMessage.of(bytes).after(ModelField.pieces);
  const trainer = model.message(ModelField.trainer);
  const normalizer = model.message(ModelField.normalizer);
  // Protobuf has no end marker. The settings follow the pieces, so a file cut between two fields lacks them.
  if (trainer === undefined || normalizer === undefined) throw new Error("it ends before its settings");
  const defaults = DEFAULT_SETTINGS;
  return {
    modelType: trainer.integer(TrainerField.modelType) ?? defaults.modelType,
    byteFallback: trainer.boolean(TrainerField.byteFallback) ?? defaults.byteFallback,
    endPiece: trainer.string(TrainerField.endPiece) ?? defaults.endPiece,
    unknownSurface: trainer.string(TrainerField.unknownSurface) ?? defaults.unknownSurface,
    normalizationMap: normalizer.bytes(NormalizerField.map) ?? defaults.normalizationMap,
    denormalizationMap:
      model.message(ModelField.denormalizer)?.bytes(NormalizerField.map) ?? defaults.denormalizationMap,
    marksFirstWord: normalizer.boolean(NormalizerField.marksFirstWord) ?? defaults.marksFirstWord,
    dropsExtraSpaces: normalizer.boolean(NormalizerField.dropsExtraSpaces) ?? defaults.dropsExtraSpaces,
    marksSpaces: normalizer.boolean(NormalizerField.marksSpaces) ?? defaults.marksSpaces,
    marksWordEnds: trainer.boolean(TrainerField.marksWordEnds) ?? defaults.marksWordEnds,
  };
}

const readPieces = (bytes: Uint8Array): Piece[] =>
  ProtobufMessage.of(bytes).triples(ModelField.pieces, (text, score = 0, type = PieceType.normal) => ({
    text,
    score,
    type,
  }));

export function writeSpm(file: SpmFile): Uint8Array {
  const writer = new PbfWriter();
  for (const piece of file.pieces) writer.writeMessage(ModelField.pieces, writePiece, piece);
  writer.writeMessage(ModelField.trainer, writeTrainer, file);
  writer.writeMessage(ModelField.normalizer, writeNormalizer, file);
  if (file.denormalizationMap.length > 0) {
    const writeMap = (map: Uint8Array) => writer.writeBytesField(NormalizerField.map, map);
    writer.writeMessage(ModelField.denormalizer, writeMap, file.denormalizationMap);
  }
  return writer.finish().slice();
}

function writePiece({ text, score, type }: Piece, writer: PbfWriter): void {
  writer.writeStringField(PieceField.text, text);
  writer.writeFloatField(PieceField.score, score);
  if (type !== PieceType.normal) writer.writeVarintField(PieceField.type, type);
}

function writeTrainer(file: SpmFile, writer: PbfWriter): void {
  const unknownId = file.pieces.findIndex(({ type }) => type === PieceType.unknown);
  const idOf = (name: string) => file.pieces.findIndex(({ text }) => text === name);
  writer.writeVarintField(TrainerField.modelType, file.modelType);
  writer.writeVarintField(TrainerField.size, file.pieces.length);
  writer.writeBooleanField(TrainerField.marksWordEnds, file.marksWordEnds);
  writer.writeBooleanField(TrainerField.byteFallback, file.byteFallback);
  writer.writeVarintField(TrainerField.unknownId, unknownId);
  writer.writeVarintField(TrainerField.startId, idOf("<s>"));
  writer.writeVarintField(TrainerField.endId, idOf(file.endPiece));
  writer.writeStringField(TrainerField.unknownSurface, file.unknownSurface);
  writer.writeStringField(TrainerField.endPiece, file.endPiece);
}

function writeNormalizer(file: SpmFile, writer: PbfWriter): void {
  writer.writeStringField(NormalizerField.name, file.normalizationMap.length > 0 ? "user_defined" : "identity");
  writer.writeBytesField(NormalizerField.map, file.normalizationMap);
  writer.writeBooleanField(NormalizerField.marksFirstWord, file.marksFirstWord);
  writer.writeBooleanField(NormalizerField.dropsExtraSpaces, file.dropsExtraSpaces);
  writer.writeBooleanField(NormalizerField.marksSpaces, file.marksSpaces);
}
