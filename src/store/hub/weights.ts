/** Which of a repository's files are the weights that a reader will take. Most hold the same weights in several formats. */

export interface SizedFile {
  readonly name: string;
  readonly size: number;
}

/** In the order that the readers prefer. The shards of each are counted in their names. */
const FORMATS = [
  /^model\.safetensors$/,
  /^model-\d+-of-(\d+)\.safetensors$/,
  /^pytorch_model\.bin$/,
  /^pytorch_model-\d+-of-(\d+)\.bin$/,
];

/** Weights in any format, or the index of their shards. */
export const isAboutWeights = (name: string): boolean => /\.(safetensors|bin)(\.index\.json)?$/.test(name);

/** The first set of weights that is complete. Empty if none is. */
export function weightsAmong<File extends SizedFile>(files: readonly File[]): File[] {
  for (const format of FORMATS) {
    const found = files.filter(({ name }) => format.test(name));
    if (found.length > 0 && found.length >= Number(format.exec(found[0].name)?.[1] ?? 1)) return found;
  }
  return [];
}

export const totalSize = (files: readonly SizedFile[]): number => files.reduce((sum, { size }) => sum + size, 0);
