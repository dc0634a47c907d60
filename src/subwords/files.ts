import { readSubwords } from "./sentencepiece.ts";
import type { SubwordPair } from "./subwords.ts";

/** The files that define a model's subwords, by their names in its folder. The names tell their kind. */
export type SubwordFiles = Readonly<Record<string, Uint8Array>>;

export const SENTENCEPIECE_FILE = "subwords.spm";

/** `folder` is for messages. */
export function openSubwords(files: SubwordFiles, folder: string): SubwordPair {
  const shared = readSubwords(files[SENTENCEPIECE_FILE], `${folder}/${SENTENCEPIECE_FILE}`);
  return { source: shared, target: shared };
}
