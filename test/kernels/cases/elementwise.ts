import { casesOf, crossed, EXACT } from "../harness.ts";
import type { Kind } from "../stage.ts";
import { LENGTHS, SHAPES, type Shape } from "./shapes.ts";

const ODD_AND_ALIGNED: Shape[] = [
  { rows: 3, columns: 19 },
  { rows: 37, columns: 72 },
];

/** More elements than a GPU is given threads, so that some take a second turn. */
const VAST: Shape = { rows: 1049, columns: 501 };

export const fill = casesOf<Shape & { value: number; out?: Kind }>(
  [
    ...crossed([...SHAPES, VAST], [{ value: 1.5 }]),
    ...crossed([{ rows: 2, columns: 19 }], [{ value: 0 }, { value: -Infinity }]),
    ...crossed(ODD_AND_ALIGNED, [{ value: 1 + 2 ** -20, out: "real" as const }]),
  ],
  (stage, { rows, columns, value, out = "working" }) =>
    stage.kernels.fill(stage[out].output("out", rows, columns, EXACT), value),
);

const MIXTURES = [
  { keep: 0, weight: 0.3 },
  { keep: 0.9, weight: -0.1 },
];

const CONVERSIONS: { x?: Kind; out?: Kind }[] = [{ x: "real" }, { out: "real" }, { x: "real", out: "real" }];

export const blend = casesOf<Shape & { keep: number; weight: number; x?: Kind; out?: Kind }>(
  [
    ...crossed(SHAPES, MIXTURES),
    { rows: 3, columns: 19, keep: 1, weight: 1 },
    { rows: 3, columns: 19, keep: 0.5, weight: 0 },
    ...crossed(crossed(ODD_AND_ALIGNED, CONVERSIONS), [...MIXTURES, { keep: 0, weight: 1 }]),
  ],
  (stage, { rows, columns, keep, weight, x = "working", out: kind = "working" }) => {
    const accuracy = keep === 0 && weight === 1 ? EXACT : { tolerance: 2e-7 };
    const out = stage[kind][keep === 0 ? "output" : "updated"]("out", rows, columns, accuracy);
    stage.kernels.blend(out, keep, stage[x].input("x", rows, columns), weight);
  },
);

export const scatterRows = casesOf<Shape & { out?: Kind }>(
  [...SHAPES, ...crossed(ODD_AND_ALIGNED, [{ out: "real" as const }])],
  (stage, { rows, columns, out = "working" }) => {
    const places = stage.indices(
      "rows",
      Array.from({ length: rows }, (_, row) => [2 * (rows - row) - 1]),
    );
    stage.kernels.scatterRows(
      stage[out].updated("out", 2 * rows, columns, EXACT),
      places,
      stage[out].input("x", rows, columns),
    );
  },
);

export const addColumnSums = casesOf<Shape & { x?: Kind }>(
  [
    ...SHAPES,
    { rows: 3001, columns: 9 },
    // A GPU's last block adds up more shares than it takes at once.
    { rows: 2113, columns: 72 },
    ...crossed([...ODD_AND_ALIGNED, { rows: 2500, columns: 2 }], [{ x: "real" as const }]),
  ],
  (stage, { rows, columns, x = "working" }) => {
    // The terms sum to about sqrt(rows), and a long running sum gathers more roundings.
    const accuracy = { scale: Math.sqrt(rows), tolerance: rows > 1000 ? 5e-6 : 1e-6 };
    const out = stage.real.updated("out", 1, columns, accuracy);
    stage.kernels.addColumnSums(out, stage[x].input("x", rows, columns));
  },
);

export const sumOfSquares = casesOf(
  [
    ...LENGTHS.map((length) => ({ length, size: 1 })),
    // One running float32 sum would lose several digits over so many terms.
    { length: 600_011, size: 1 },
    ...[0, 1e-12, 1e15, Infinity].map((size) => ({ length: 37, size })),
  ],
  (stage, { length, size }) => {
    const x = stage.real.input("x", 1, length, (noise) => noise * size);
    stage.kernels.sumOfSquares(stage.real.output("out", 1, 1, { scale: 0 }), x);
  },
);

export const reluBackward = casesOf(SHAPES, (stage, { rows, columns }) => {
  const edges = [0, -0, 1e-30, -1e-30, Number.NaN];
  const output = stage.working.input("output", rows, columns, (noise, r, c) => edges[(r + c) % 11] ?? noise);
  stage.kernels.reluBackward(stage.working.updated("gradient", rows, columns, EXACT), output);
});
