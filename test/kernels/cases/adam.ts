import { casesOf, crossed } from "../harness.ts";
import { LENGTHS } from "./shapes.ts";

interface Options {
  readonly length: number;
  readonly step?: number;
  readonly squaredNorm?: number;
  readonly clipNorm?: number;
  readonly beta2?: number;
  /** Of the gradients. */
  readonly size?: number;
}

export const adam = casesOf<Options>(
  [
    ...LENGTHS.map((length) => ({ length })),
    ...crossed<Options, Partial<Options>>(
      [{ length: 37 }],
      [
        { step: 1 },
        { step: 1, beta2: 0.999 },
        { step: 100_000 },
        { squaredNorm: 25, clipNorm: 2 },
        { squaredNorm: 3, clipNorm: 2 },
        { squaredNorm: 1e30 },
        { step: 1, size: 0, squaredNorm: 0, clipNorm: 1 },
        // As small as epsilon, so that its place in the formula shows.
        { size: 1e-9 },
        { size: 1e6 },
      ],
    ),
    ...crossed(
      [{ length: 37 }, { length: 20_011, clipNorm: 1 }, { length: 40 }],
      [{ squaredNorm: Number.NaN }, { squaredNorm: Infinity }],
    ),
  ],
  (stage, { length, step = 3, squaredNorm = 4, clipNorm = Infinity, beta2 = 0.98, size = 1 }) => {
    const skipped = !Number.isFinite(squaredNorm);
    const tolerance = skipped ? 0 : 1e-6;
    const past = step === 1 ? 0 : size;
    const rate = 0.01;
    const gradient = (noise: number, _: number, i: number) => (skipped && i === 5 ? squaredNorm : noise * size);
    stage.kernels.adam({
      // No larger than an update, which would otherwise be lost in their rounding.
      weights: stage.real.updated("weights", 1, length, { tolerance, scale: rate }, (noise) => noise * rate),
      gradients: stage.real.updated("gradients", 1, length, { tolerance: 0 }, gradient),
      mean: stage.real.updated("mean", 1, length, { tolerance, scale: size / 10 }, (noise) => (noise * past) / 4),
      variance: stage.real.updated("variance", 1, length, { tolerance, scale: 0 }, (noise) => (noise * past) ** 2 / 16),
      squaredNorm: stage.real.input("squaredNorm", 1, 1, () => squaredNorm),
      clipNorm,
      rate,
      beta1: 0.9,
      beta2,
      epsilon: 1e-9,
      step,
    });
  },
);
