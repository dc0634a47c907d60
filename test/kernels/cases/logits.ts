import { casesOf, crossed } from "../harness.ts";
import type { Numbers } from "../stage.ts";
import { SHAPES, type Shape, tabulate } from "./shapes.ts";

const LOGITS: Record<string, Numbers> = {
  ordinary: (noise) => 3 * noise,
  equal: () => 2,
  fewValues: (noise) => Math.round(noise),
  rising: (_noise, _row, token) => token / 8,
  extreme: (noise) => Math.sign(noise) * 1e4 + noise,
  // A vector's unused lanes must not count as logits of 0.
  farBelowZero: (noise) => noise - 1e4,
  farAboveZero: (noise) => noise + 1e4,
  oneCertain: (noise, row, token) => (token === row ? 200 : noise),
};

const ODD: Shape = { rows: 4, columns: 37 };
/** A GPU gives a row more threads above 1,024 tokens, and again above 16,384. */
const VOCABULARIES = [8003, 1032, 16_384, 16_385, 37_000];
const SHAPES_AND_VOCABULARIES = [...SHAPES, ...VOCABULARIES.map((columns) => ({ rows: 3, columns }))];
const EVERY_KIND = crossed(
  [ODD, { rows: 4, columns: 40 }],
  Object.keys(LOGITS).map((logits) => ({ logits })),
);

/** A CPU sums the denominator in as few as four running totals, which gather roundings over so many terms. */
const toleranceFor = (vocabulary: number, usual: number): number => (vocabulary > 20_000 ? 4 * usual : usual);

interface LossOptions extends Shape {
  readonly logits?: string;
  readonly smoothing: number;
  readonly gradientScale?: number;
  /** Every other row has the target -1. */
  readonly filler?: boolean;
}

export const crossEntropy = casesOf<LossOptions>(
  [
    ...crossed(
      [...SHAPES_AND_VOCABULARIES, ...EVERY_KIND],
      [{ smoothing: 0.1 }, { smoothing: 0.1, gradientScale: 0.25 }],
    ),
    ...crossed(EVERY_KIND, [{ smoothing: 0, gradientScale: 1 }]),
    { ...ODD, smoothing: 0.5, gradientScale: 0 },
    ...crossed(
      [ODD, { rows: 5, columns: 1032 }],
      [{}, { gradientScale: 0.25 }].map((gradient) => ({ filler: true, smoothing: 0.1, ...gradient })),
    ),
  ],
  (stage, { rows, columns, logits = "ordinary", smoothing, gradientScale, filler }) => {
    const targetOf = (row: number): number => [columns - 1, 1 % columns, 0][row] ?? (row * 7) % columns;
    const targets = tabulate(rows, 1, (row) => (filler && row % 2 === 0 ? -1 : targetOf(row)));
    // Small enough that a missing smoothing / vocabulary shows.
    const accuracy = { tolerance: toleranceFor(columns, 2e-6), scale: (gradientScale ?? 0) / 10 };
    // The mean of logits near 1e4 is rounded as they are, and the smoothed loss holds a share of it.
    const lossScale = /extreme|Zero/.test(logits) ? 1 + smoothing * 1e4 : 1;
    stage.kernels.crossEntropy({
      logits:
        gradientScale === undefined
          ? stage.working.input("logits", rows, columns, LOGITS[logits])
          : stage.working.updated("logits", rows, columns, accuracy, LOGITS[logits]),
      targets: stage.indices("targets", targets),
      smoothing,
      gradientScale,
      losses: stage.real.output("losses", rows, 2, { scale: lossScale }),
    });
  },
);

const BANS: Record<string, (token: number) => boolean> = {
  none: () => false,
  everyThird: (token) => token % 3 === 0,
  allButTwo: (token) => token !== 2 && token !== 36,
  all: () => true,
};

/** Row 1 has no softmax. The rows beside it do. */
const SPOILED: Record<string, Numbers> = {
  oneNaN: (noise, row, token) => (row === 1 && token === 20 ? Number.NaN : noise),
  allNaN: (noise, row) => (row === 1 ? Number.NaN : noise),
  oneInfinity: (noise, row, token) => (row === 1 && token === 20 ? Infinity : noise),
};

export const topTokens = casesOf<Shape & { k: number; logits?: string; bans?: string }>(
  [
    ...crossed(SHAPES_AND_VOCABULARIES, [{ k: 1 }, { k: 8, bans: "everyThird" }]),
    ...crossed(EVERY_KIND, [{ k: 5 }, { k: 5, bans: "everyThird" }]),
    ...crossed([{ ...ODD, k: 4 }], [{ bans: "allButTwo" }, { bans: "all" }]),
    ...Object.keys(SPOILED).map((logits) => ({ ...ODD, k: 3, logits })),
    ...[36, 37, 38].map((k) => ({ ...ODD, k, logits: "fewValues" })),
    { rows: 2, columns: 1031, k: 200, logits: "fewValues" },
    // One thread of a GPU has all of the best, or they tie across its warps.
    ...crossed([{ rows: 2, columns: 2048, k: 12 }], [{ logits: "rising" }, { logits: "fewValues" }]),
  ],
  (stage, { rows, columns, k, logits = "ordinary", bans = "none" }) => {
    stage.kernels.topTokens({
      logits: stage.real.input("logits", rows, columns, LOGITS[logits] ?? SPOILED[logits]),
      bans: stage.real.input("bans", 1, columns, (_noise, _row, token) => (BANS[bans](token) ? -Infinity : 0)),
      tokens: stage.integerOutput("tokens", rows, k),
      logProbabilities: stage.real.output("logProbabilities", rows, k, { tolerance: toleranceFor(columns, 1e-6) }),
    });
  },
);
