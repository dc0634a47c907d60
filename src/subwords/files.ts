import { DragomanError } from "../errors.ts";
import { readSubwords } from "./sentencepiece.ts";
import type { SubwordPair } from "./subwords.ts";

/** The files that define a model's subwords, by their names in its folder. The names tell their kind. */
export type SubwordFiles = Readonly<Record<string, Uint8Array>>;

export const SENTENCEPIECE_FILE = "subwords.spm";

/** Every name that `openSubwords` looks for. Give it those that a folder has. */
export const SUBWORD_FILE_NAMES: readonly string[] = [
  SENTENCEPIECE_FILE,
  "source.spm",
  "target.spm",
  "vocab.json",
  "target_vocab.json",
  "tokenizer.json",
];

/** `folder` is for messages. */
export function openSubwords(files: SubwordFiles, folder: string): SubwordPair {
  if (!(SENTENCEPIECE_FILE in files)) {
    throw new DragomanError(`${folder}/${SENTENCEPIECE_FILE} is missing. Copy or download the model again.`);
  }
  const shared = readSubwords(files[SENTENCEPIECE_FILE], `${folder}/${SENTENCEPIECE_FILE}`);
  return { source: shared, target: shared };
}
