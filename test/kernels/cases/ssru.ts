import type { SsruGates } from "../../../src/backends/kernels.ts";
import type { Indices } from "../../../src/backends/matrix.ts";
import { casesOf } from "../harness.ts";
import type { Stage } from "../stage.ts";
import { SHAPES, type Shape, tabulate } from "./shapes.ts";

interface Options extends Shape {
  readonly biased: boolean;
  /** The lengths of the sentences, over and over until the rows run out. */
  readonly lengths: readonly number[];
}

const VARIANTS: Options[] = [
  ...SHAPES.map((shape, i) => ({ ...shape, biased: i % 3 !== 0, lengths: [3, 1, 1, 70, 2] })),
  { rows: 130, columns: 72, biased: true, lengths: [130] },
  { rows: 5, columns: 16, biased: true, lengths: [1] },
];

/** Gates that are shut, open, and far past either. */
const EDGES = [0, 100, -100, 1e30, -1e30];

const gatesOf = (stage: Stage, { rows, columns, biased }: Options): SsruGates => ({
  x: stage.working.input("x", rows, columns),
  forget: stage.working.input("forget", rows, columns, (noise, r, c) => EDGES[(r + c + 5) % 23] ?? 3 * noise),
  bias: biased ? stage.real.input("bias", 1, columns) : undefined,
});

function positionsOf(stage: Stage, { rows, lengths }: Options): Indices {
  const cycle = lengths.flatMap((length) => tabulate(length, 1, (position) => position));
  return stage.indices(
    "positions",
    tabulate(rows, 1, (row) => cycle[row % cycle.length][0]),
  );
}

function outputsOf(stage: Stage, { rows, columns }: Options) {
  // In bfloat16 a GPU takes the rough exponential.
  const accuracy = { tolerance: 2e-6, scale: 2 };
  return {
    cells: stage.real.output("cells", rows, columns, accuracy),
    out: stage.working.output("out", rows, columns, accuracy),
  };
}

export const ssruScan = casesOf(VARIANTS, (stage, options) => {
  stage.kernels.ssruScan({
    ...gatesOf(stage, options),
    ...outputsOf(stage, options),
    positions: positionsOf(stage, options),
  });
});

export const ssruStep = casesOf(VARIANTS, (stage, options) => {
  const rowsBefore = 5;
  const parents = tabulate(options.rows, 1, (row) => ((5 * row + options.columns) % (rowsBefore + 1)) - 1);
  stage.kernels.ssruStep({
    ...gatesOf(stage, options),
    ...outputsOf(stage, options),
    before: stage.real.input("before", rowsBefore, options.columns),
    parents: stage.indices("parents", parents),
  });
});

export const ssruBackward = casesOf(VARIANTS, (stage, options) => {
  const { rows, columns } = options;
  const accuracy = { tolerance: 2e-6, scale: 8 };
  stage.kernels.ssruBackward({
    ...gatesOf(stage, options),
    positions: positionsOf(stage, options),
    cells: stage.real.input("cells", rows, columns, (noise, r, c) => ((r + c) % 7 === 6 ? 0 : noise)),
    outGradient: stage.working.input("outGradient", rows, columns),
    xGradient: stage.working.output("xGradient", rows, columns, accuracy),
    forgetGradient: stage.working.output("forgetGradient", rows, columns, accuracy),
  });
});
