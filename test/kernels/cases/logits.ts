import { casesOf, crossed } from "../harness.ts";
import type { Numbers } from "../stage.ts";
import { SHAPES, type Shape, tabulate } from "./shapes.ts";

const LOGITS = {
  ordinary: (noise) => 3 * noise,
  equal: () => 2,
  fewValues: (noise) => Math.round(noise),
  rising: (_noise, _row, token) => token / 8,
  extreme: (noise) => Math.sign(noise) * 1e4 + noise,
  // A vector's unused lanes must not count as logits of 0.
  farBelowZero: (noise) => noise - 1e4,
  farAboveZero: (noise) => noise + 1e4,
  oneCertain: (noise, row, token) => (token === row ? 200 : noise),
} satisfies Record<string, Numbers>;

const ODD: Shape = { rows: 4, columns: 37 };
const SHAPES_AND_VOCABULARIES = [...SHAPES, { rows: 3, columns: 8003 }];
const EVERY_KIND = Object.keys(LOGITS).map((logits) => ({ ...ODD, logits }));

export const crossEntropy = casesOf<Shape & { logits?: string; smoothing: number; gradientScale?: number }>(
  [
    ...crossed(
      [...SHAPES_AND_VOCABULARIES, ...EVERY_KIND],
      [{ smoothing: 0.1 }, { smoothing: 0.1, gradientScale: 0.25 }],
    ),
    ...crossed(EVERY_KIND, [{ smoothing: 0, gradientScale: 1 }]),
    { ...ODD, smoothing: 0.5, gradientScale: 0 },
  ],
  (stage, { rows, columns, logits = "ordinary", smoothing, gradientScale }) => {
    const targets = tabulate(rows, 1, (row) => [columns - 1, 1 % columns, 0][row] ?? (row * 7) % columns);
    // Small enough that a missing smoothing / vocabulary shows.
    const accuracy = { tolerance: 2e-6, scale: (gradientScale ?? 0) / 10 };
    // The mean of logits near 1e4 is rounded as they are, and the smoothed loss holds a share of it.
    const lossScale = /extreme|Zero/.test(logits) ? 1 + smoothing * 1e4 : 1;
    stage.kernels.crossEntropy({
      logits:
        gradientScale === undefined
          ? stage.input("logits", rows, columns, LOGITS[logits])
          : stage.updated("logits", rows, columns, accuracy, LOGITS[logits]),
      targets: stage.indices("targets", targets),
      smoothing,
      gradientScale,
      losses: stage.output("losses", rows, 2, { scale: lossScale }),
    });
  },
);

const BANS = {
  none: () => false,
  everyThird: (token: number) => token % 3 === 0,
  allButTwo: (token: number) => token !== 2 && token !== 36,
  all: () => true,
};

/** Row 1 has no softmax. The rows beside it do. */
const SPOILED = {
  oneNaN: (noise, row, token) => (row === 1 && token === 20 ? Number.NaN : noise),
  allNaN: (noise, row) => (row === 1 ? Number.NaN : noise),
  oneInfinity: (noise, row, token) => (row === 1 && token === 20 ? Infinity : noise),
} satisfies Record<string, Numbers>;

export const topTokens = casesOf<Shape & { k: number; logits?: string; bans?: string }>(
  [
    ...crossed(SHAPES_AND_VOCABULARIES, [{ k: 1 }, { k: 8, bans: "everyThird" }]),
    ...crossed(EVERY_KIND, [{ k: 5 }, { k: 5, bans: "everyThird" }]),
    ...crossed([{ ...ODD, k: 4 }], [{ bans: "allButTwo" }, { bans: "all" }]),
    ...Object.keys(SPOILED).map((logits) => ({ ...ODD, k: 3, logits })),
    ...[36, 37, 38].map((k) => ({ ...ODD, k, logits: "fewValues" })),
    { rows: 2, columns: 1031, k: 200, logits: "fewValues" },
  ],
  (stage, { rows, columns, k, logits = "ordinary", bans = "none" }) => {
    stage.kernels.topTokens({
      logits: stage.input("logits", rows, columns, LOGITS[logits] ?? SPOILED[logits]),
      bans: stage.input("bans", 1, columns, (_noise, _row, token) => (BANS[bans](token) ? -Infinity : 0)),
      tokens: stage.integerOutput("tokens", rows, k),
      logProbabilities: stage.output("logProbabilities", rows, k),
    });
  },
);
