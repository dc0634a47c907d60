/** Marian and fairseq put all the sines before all the cosines, where the paper interleaves them. */
import type { Variant } from "../blocks.ts";
import { fixedPositions, type Waves } from "../sinusoids.ts";

/** Where a dimension of the paper's sinusoids lies when all the sines come first. */
export const columnInHalves = (dimension: number, dModel: number): number =>
  (dimension >> 1) + (dimension % 2) * Math.ceil(dModel / 2);

/** The paper's frequencies, as transformers has them for Marian. */
export const marianWaves: Waves = (position, column, dModel) => {
  const sines = Math.ceil(dModel / 2);
  return (column < sines ? Math.sin : Math.cos)(position / 10000 ** ((2 * (column % sines)) / dModel));
};

/** fairseq counts positions from after its padding token, whose id is 1. */
export const FAIRSEQ_FIRST_POSITION = 2;

/** The slowest frequency is exactly 1 / 10000. An odd width leaves a last column of zeros. */
const fairseqWaves: Waves = (position, column, dModel) => {
  const sines = Math.floor(dModel / 2);
  const angle = (position + FAIRSEQ_FIRST_POSITION) / 10000 ** ((column % sines) / (sines - 1));
  return column < sines ? Math.sin(angle) : column < 2 * sines ? Math.cos(angle) : 0;
};

export const sinusoidsInHalves: Variant = ({ backend, config, architecture: { positions } }) => {
  if (positions !== "sinusoidal-halves" && positions !== "sinusoidal-fairseq") return undefined;
  return { positions: fixedPositions(backend, config, positions === "sinusoidal-halves" ? marianWaves : fairseqWaves) };
};
