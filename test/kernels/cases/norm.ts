import { casesOf, crossed } from "../harness.ts";
import type { Accuracy, Numbers } from "../stage.ts";
import { dropoutAt, LARGE, SHAPES, type Shape } from "./shapes.ts";

const EPSILON = 1e-5;

/** What the residual holds, and how well float32 can then normalise it. */
const RESIDUALS = {
  // Two numbers that happen to be close would have almost no variance, and magnify every rounding.
  ordinary: { numbers: (noise, _, column) => noise / 2 + (column % 2 ? 2 : -2), accuracy: {} },
  // The mean itself is rounded by up to 3e-5. Taking mean(x^2) - mean^2 for the variance would be off by 0.1.
  largeMean: { numbers: (noise) => 1000 + noise, accuracy: { tolerance: 3e-4 } },
  // These have exact sums, so the variance is 0 and only epsilon is left.
  constant: { numbers: (_, row) => row * 0.75, accuracy: {} },
  belowEpsilon: { numbers: (noise) => noise * 1e-3, accuracy: {} },
  huge: { numbers: (noise) => noise * 1e12, accuracy: {} },
} satisfies Record<string, { numbers: Numbers; accuracy: Accuracy }>;

interface Options extends Shape {
  readonly residual?: keyof typeof RESIDUALS;
  readonly branch?: boolean;
  readonly dropout?: number;
  readonly rms?: boolean;
  readonly noBias?: boolean;
}

const ODD: Shape = { rows: 5, columns: 37 };

const VARIANTS: Options[] = [
  ...crossed(SHAPES, [{}, { branch: true, dropout: 0.3 }]),
  { ...ODD, branch: true },
  ...crossed(
    [ODD, LARGE, { rows: 67, columns: 512 }],
    [{ rms: true, noBias: true, branch: true, dropout: 0.3 }, { rms: true }, { noBias: true }],
  ),
  // T5's residual stream reaches such sizes.
  { ...ODD, rms: true, noBias: true, residual: "huge" },
  // Dropout is for the branch alone.
  { ...ODD, dropout: 0.5 },
  ...crossed<Shape, Pick<Options, "residual">>(
    [ODD, { rows: 3, columns: 512 }],
    [{ residual: "largeMean" }, { residual: "constant" }, { residual: "belowEpsilon" }, { residual: "huge" }],
  ),
];

const FOR_ALIASING = crossed([ODD, LARGE, { rows: 11, columns: 264 }], [{ branch: true, dropout: 0.1 }]);

export const addNorm = casesOf<Options & { sumIs?: string }>(
  [...VARIANTS, ...crossed(FOR_ALIASING, [{ sumIs: "residual" }, { sumIs: "branch" }]), { ...ODD, sumIs: "residual" }],
  (stage, { rows, columns, residual: kind = "ordinary", branch: hasBranch, dropout, sumIs, rms, noBias }) => {
    const { numbers, accuracy } = RESIDUALS[kind];
    const addend = (name: string, values?: Numbers) =>
      sumIs === name
        ? stage.working.updated(name, rows, columns, {}, values)
        : stage.working.input(name, rows, columns, values);
    const residual = addend("residual", numbers);
    const branch = hasBranch ? addend("branch") : undefined;
    const norm = {
      residual,
      branch,
      // Times 4 is exact, so that device and reference round the same sum to bfloat16.
      dropout: dropoutAt(dropout && stage.narrow ? 0.75 : dropout),
      gain: stage.real.input("gain", 1, columns),
      rms,
      bias: noBias ? undefined : stage.real.input("bias", 1, columns),
      epsilon: EPSILON,
      sum: (sumIs && { residual, branch }[sumIs]) || stage.working.output("sum", rows, columns),
      normed: stage.working.output("normed", rows, columns, accuracy),
      statistics: stage.real.output("statistics", rows, 2, { scale: kind === "huge" ? 1e12 : 1 }),
    };
    stage.kernels.addNorm(norm);
    if (!stage.imitating) return;
    // What is normalised is the sum as it is stored.
    stage.round(norm.sum);
    stage.kernels.addNorm({ ...norm, residual: norm.sum, branch: undefined });
  },
);

export const addNormBackward = casesOf<Options & { sumGradient?: boolean; residualGradientIs?: string }>(
  [
    ...VARIANTS.map((options, i) => ({ ...options, sumGradient: i % 3 === 0 })),
    // More rows than a GPU is given warps.
    { rows: 4111, columns: 16, branch: true, dropout: 0.1 },
    ...crossed(FOR_ALIASING, [
      { residualGradientIs: "normedGradient" },
      { residualGradientIs: "normedGradient", sumGradient: true },
      { residualGradientIs: "sumGradient", sumGradient: true },
    ]),
  ],
  (stage, options) => {
    const { rows, columns, residual: kind = "ordinary", residualGradientIs } = options;
    const { numbers, accuracy } = RESIDUALS[kind];
    const sum = stage.working.updated("sum", rows, columns, {}, numbers);
    const gain = stage.real.input("gain", 1, columns);
    const statistics = stage.real.output("statistics", rows, 2, { scale: kind === "huge" ? 1e12 : 1 });
    const norm = { sum, gain, statistics, rms: options.rms, dropout: dropoutAt(options.dropout) };
    const normed = stage.working.output("normed", rows, columns, accuracy);
    stage.kernels.addNorm({ ...norm, residual: sum, bias: gain, epsilon: EPSILON, normed });
    stage.freeze(sum, statistics);

    // The gradient's terms are divided by the row's deviation.
    const flat = columns === 1 || kind === "constant" || kind === "belowEpsilon";
    const deviation = flat ? Math.sqrt(EPSILON) : kind === "huge" ? 1e12 : 1;
    const ofRows = { ...accuracy, scale: 1 / deviation };
    // A long running sum gathers more roundings.
    const ofColumns = { ...(rows > 1000 ? { tolerance: 5e-6 } : accuracy), scale: Math.sqrt(rows) };
    const incoming = (name: string) =>
      residualGradientIs === name
        ? stage.working.updated(name, rows, columns, ofRows)
        : stage.working.input(name, rows, columns);
    const normedGradient = incoming("normedGradient");
    const sumGradient = options.sumGradient ? incoming("sumGradient") : undefined;
    const alias = residualGradientIs && { normedGradient, sumGradient }[residualGradientIs];
    stage.kernels.addNormBackward({
      ...norm,
      normedGradient,
      sumGradient,
      residualGradient: alias || stage.working.output("residualGradient", rows, columns, ofRows),
      branchGradient: options.branch ? stage.working.output("branchGradient", rows, columns, ofRows) : undefined,
      gainGradient: stage.real.updated("gainGradient", 1, columns, ofColumns),
      biasGradient: options.noBias ? undefined : stage.real.updated("biasGradient", 1, columns, ofColumns),
    });
  },
);
