/** Marian and fairseq put all the sines before all the cosines, where the paper interleaves them. */
import type { Architecture } from "../architecture.ts";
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

/**
 * As in Marian's own engine, and so in Firefox's. The slowest frequency is exactly 1 / 10000. An odd width leaves a
 * last column of zeros.
 */
const tensor2tensorWaves: Waves = (position, column, dModel) => {
  const sines = Math.floor(dModel / 2);
  const angle = position / 10000 ** ((column % sines) / (sines - 1));
  return column < sines ? Math.sin(angle) : column < 2 * sines ? Math.cos(angle) : 0;
};

const WAVES: Partial<Record<Architecture["positions"], Waves>> = {
  "sinusoidal-halves": marianWaves,
  "sinusoidal-tensor2tensor": tensor2tensorWaves,
  "sinusoidal-fairseq": (position, column, dModel) =>
    tensor2tensorWaves(position + FAIRSEQ_FIRST_POSITION, column, dModel),
};

export const sinusoidsInHalves: Variant = ({ backend, config, architecture }) => {
  const waves = WAVES[architecture.positions];
  return waves && { positions: fixedPositions(backend, config, waves) };
};
