import { DragomanError } from "../base/errors.ts";
import { DESCRIPTION_FILE, readDescription } from "./description.ts";
import { idsAsJson } from "./json-vocabulary.ts";
import { MARIAN_PIECES, openMarian } from "./marian.ts";
import type { NamedFile, Notify } from "./named-ids.ts";
import { openPublished } from "./published.ts";
import { readSubwords } from "./sentencepiece.ts";
import { bytesOf } from "./spelling.ts";
import { readSpm } from "./spm-file.ts";
import type { SubwordPair } from "./subwords.ts";
import { withTidySpaces } from "./tidy-spaces.ts";
import { openWordPieces } from "./wordpiece.ts";

/** The files that define a model's subwords, by their names in its folder. The names tell their kind. */
export type SubwordFiles = Readonly<Record<string, Uint8Array>>;

export const SENTENCEPIECE_FILE = "subwords.spm";
/** A SentencePiece model for each side, each with its own ids. */
export const SEPARATE_FILES = { source: "srcvocab.spm", target: "trgvocab.spm" };
export const WORDPIECE_FILE = "tokenizer.json";
export const MARIAN_FILES = {
  source: "source.spm",
  target: "target.spm",
  ids: "vocab.json",
  targetIds: "target_vocab.json",
};

const REMEDY = "Copy or download the model again.";

function kindOf(files: SubwordFiles): "sentencepiece" | "separate" | "marian" | "wordpiece" | undefined {
  if (SENTENCEPIECE_FILE in files) return "sentencepiece";
  if (SEPARATE_FILES.source in files) return "separate";
  if (Object.values(MARIAN_FILES).some((name) => name in files)) return "marian";
  return WORDPIECE_FILE in files ? "wordpiece" : undefined;
}

/** `folder` is for messages. With `onNotice`, files that are new to Dragoman are also checked against one another. */
export function openSubwords(files: SubwordFiles, folder: string, onNotice?: Notify): SubwordPair {
  const named = (name: string): NamedFile => {
    if (!(name in files)) throw new DragomanError(`${folder}/${name} is missing. ${REMEDY}`);
    return { bytes: files[name], name: `${folder}/${name}` };
  };
  const description = DESCRIPTION_FILE in files ? readDescription(named(DESCRIPTION_FILE)) : undefined;
  const open = (): SubwordPair => {
    if (description === undefined || description.family === "marian")
      return openByNames(files, named, folder, onNotice);
    const shared = openPublished(description, named, onNotice);
    return { source: shared, target: shared };
  };
  return description?.tidiesSpaces ? withTidySpaces(open()) : open();
}

function openByNames(
  files: SubwordFiles,
  named: (name: string) => NamedFile,
  folder: string,
  onNotice?: Notify,
): SubwordPair {
  const kind = kindOf(files);
  if (kind === undefined) {
    const others = `${MARIAN_FILES.source} or ${WORDPIECE_FILE}`;
    throw new DragomanError(`${folder}/${SENTENCEPIECE_FILE} is missing, with no ${others} in its place. ${REMEDY}`);
  }
  if (kind === "separate") {
    const [source, target] = Object.values(SEPARATE_FILES)
      .map(named)
      .map(({ bytes, name }) => readSubwords(bytes, name));
    return { source, target };
  }
  if (kind === "marian") {
    const targetIds = MARIAN_FILES.targetIds in files ? named(MARIAN_FILES.targetIds) : undefined;
    return openMarian(
      {
        source: named(MARIAN_FILES.source),
        target: named(MARIAN_FILES.target),
        ids: named(MARIAN_FILES.ids),
        targetIds,
      },
      onNotice,
    );
  }
  const { bytes, name } = named(kind === "wordpiece" ? WORDPIECE_FILE : SENTENCEPIECE_FILE);
  const shared = kind === "wordpiece" ? openWordPieces(bytes, name) : readSubwords(bytes, name);
  return { source: shared, target: shared };
}

/**
 * Files from which MarianTokenizer gives the same ids as `files`, which must have been opened. Dragoman's own subwords
 * gain "<pad>" as the last id, where CTranslate2 expects it. Marian's have it already, and are returned as they are.
 */
export function marianFilesOf(files: SubwordFiles): SubwordFiles {
  const kind = kindOf(files);
  if (kind === "marian") return files;
  if (kind === "separate") {
    throw new DragomanError(
      "The formats for transformers cannot hold this model's two vocabularies. Export as `--format bergamot` or `--format dragoman`.",
    );
  }
  if (kind !== "sentencepiece") {
    throw new DragomanError(
      "Marian's format cannot hold word-piece subwords. Train with `--set subwords=bpe`, or export as `--format dragoman`.",
    );
  }
  const model = files[SENTENCEPIECE_FILE];
  const names = [...readSpm(model).pieces.map(({ text }) => text), MARIAN_PIECES.pad];
  return { [MARIAN_FILES.source]: model, [MARIAN_FILES.target]: model, [MARIAN_FILES.ids]: bytesOf(idsAsJson(names)) };
}
