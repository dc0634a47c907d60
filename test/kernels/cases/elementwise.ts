import { casesOf, crossed, EXACT } from "../harness.ts";
import { LENGTHS, SHAPES } from "./shapes.ts";

export const fill = casesOf(
  [...crossed(SHAPES, [{ value: 1.5 }]), ...crossed([{ rows: 2, columns: 19 }], [{ value: 0 }, { value: -Infinity }])],
  (stage, { rows, columns, value }) => stage.kernels.fill(stage.output("out", rows, columns, EXACT), value),
);

export const blend = casesOf(
  [
    ...crossed(SHAPES, [
      { keep: 0, weight: 0.3 },
      { keep: 0.9, weight: -0.1 },
    ]),
    { rows: 3, columns: 19, keep: 1, weight: 1 },
    { rows: 3, columns: 19, keep: 0.5, weight: 0 },
  ],
  (stage, { rows, columns, keep, weight }) => {
    const accuracy = { tolerance: 2e-7 };
    const out =
      keep === 0 ? stage.output("out", rows, columns, accuracy) : stage.updated("out", rows, columns, accuracy);
    stage.kernels.blend(out, keep, stage.input("x", rows, columns), weight);
  },
);

export const addColumnSums = casesOf([...SHAPES, { rows: 3001, columns: 9 }], (stage, { rows, columns }) => {
  // The terms sum to about sqrt(rows), and a long running sum gathers more roundings.
  const out = stage.updated("out", 1, columns, { scale: Math.sqrt(rows), tolerance: rows > 1000 ? 5e-6 : 1e-6 });
  stage.kernels.addColumnSums(out, stage.input("x", rows, columns));
});

export const sumOfSquares = casesOf(
  [
    ...LENGTHS.map((length) => ({ length, size: 1 })),
    // One running float32 sum would lose several digits over so many terms.
    { length: 600_011, size: 1 },
    ...[0, 1e-12, 1e15, Infinity].map((size) => ({ length: 37, size })),
  ],
  (stage, { length, size }) => {
    const x = stage.input("x", 1, length, (noise) => noise * size);
    stage.kernels.sumOfSquares(stage.output("out", 1, 1, { scale: 0 }), x);
  },
);

export const reluBackward = casesOf(SHAPES, (stage, { rows, columns }) => {
  const edges = [0, -0, 1e-30, -1e-30, Number.NaN];
  const output = stage.input("output", rows, columns, (noise, r, c) => edges[(r + c) % 11] ?? noise);
  stage.kernels.reluBackward(stage.updated("gradient", rows, columns, EXACT), output);
});
