import { type Activated, CURVES, type Curve } from "../../../src/backends/kernels.ts";
import { casesOf, crossed } from "../harness.ts";
import type { Stage } from "../stage.ts";
import { LARGE, SHAPES, type Shape } from "./shapes.ts";

interface Options extends Shape {
  readonly curve: Curve;
  readonly gated?: boolean;
  readonly inPlace?: boolean;
}

const EVERY_CURVE = CURVES.map((curve) => ({ curve }));

const VARIANTS: Options[] = [
  ...SHAPES.map((shape, i) => ({ ...shape, curve: CURVES[i % CURVES.length], gated: i % 3 === 0 })),
  ...crossed(
    crossed(
      [
        { rows: 3, columns: 19 },
        { rows: 9, columns: 72 },
      ],
      EVERY_CURVE,
    ),
    [{ gated: true }, { inPlace: true }],
  ),
  { ...LARGE, curve: "gelu-tanh", gated: true, inPlace: true },
];

const EDGES = [0, 100, -100, 1e30, -1e30, -1.278];
const edgy = (noise: number, r: number, c: number) => EDGES[(r + c) % 11] ?? 3 * noise;

const factorOf = (stage: Stage, { rows, columns, gated }: Options): Activated["factor"] =>
  gated ? stage.working.input("factor", rows, columns) : undefined;

export const activate = casesOf(VARIANTS, (stage, options) => {
  const { rows, columns, curve, inPlace } = options;
  const accuracy = { tolerance: 2e-6 };
  const x = inPlace
    ? stage.working.updated("x", rows, columns, accuracy, edgy)
    : stage.working.input("x", rows, columns, edgy);
  const out = inPlace ? x : stage.working.output("out", rows, columns, accuracy);
  stage.kernels.activate({ curve, x, factor: factorOf(stage, options) }, out);
});

export const activateBackward = casesOf(VARIANTS, (stage, options) => {
  const { rows, columns, curve, gated, inPlace } = options;
  const accuracy = { tolerance: 4e-6, scale: gated ? 3 : 1 };
  const outGradient = inPlace
    ? stage.working.updated("outGradient", rows, columns, accuracy)
    : stage.working.input("outGradient", rows, columns);
  stage.kernels.activateBackward({
    ...{ curve, x: stage.working.input("x", rows, columns, edgy), factor: factorOf(stage, options), outGradient },
    xGradient: inPlace ? outGradient : stage.working.output("xGradient", rows, columns, accuracy),
    factorGradient: gated ? stage.working.output("factorGradient", rows, columns, accuracy) : undefined,
  });
});
