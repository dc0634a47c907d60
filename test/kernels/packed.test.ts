import { describe, expect, it, onTestFinished } from "vitest";
import type { Backend } from "../../src/backends/backend.ts";
import { toFloats, toInt8 } from "../../src/backends/quantize.ts";
import { Random } from "../../src/base/random.ts";
import { cpuVariants } from "../support/backends.ts";
import { runCase } from "./harness.ts";
import { checkPackedKernels } from "./packed-checks.ts";
import type { Stage } from "./stage.ts";

const random = new Random(1);
const normals = (count: number) => Float32Array.from({ length: count }, () => random.normal());

it("quantizes each row to within half a step, and a second time changes nothing", () => {
  const numbers = Float32Array.from([...normals(50), ...normals(50).map((x) => x / 1000), ...new Array(50).fill(0)]);
  const quantized = toInt8(numbers, 3);
  for (const [i, x] of toFloats(quantized).entries()) {
    expect(Math.abs(x - numbers[i])).toBeLessThanOrEqual(0.5001 * quantized.scales[Math.floor(i / 50)]);
  }
  expect(Math.max(...quantized.values.subarray(50).map(Math.abs))).toBe(127);
  expect(toInt8(toFloats(quantized), 3).values).toEqual(quantized.values);
});

/** Each row has a 127, and gets so many zeros before it that its scale is 1. */
function expectExactSums(backend: Backend, dense: number[][], denseValues: Int8Array) {
  const [rows, width, outputs] = [dense.length, dense[0].length, denseValues.length / dense[0].length];
  const [zeros, inputs] = [12 * width, 13 * width];
  const x = dense.map((row) => [...new Array(zeros).fill(0), ...row]);
  const values = new Int8Array(outputs * inputs).fill(1);
  for (let i = 0; i < outputs; i++) values.set(denseValues.subarray(i * width, (i + 1) * width), i * inputs + zeros);
  const weights = backend.packed.pack({ values, scales: new Float32Array(outputs).fill(1) }, outputs);
  const run = (stage: Stage) => {
    const given = stage.real.input("x", rows, inputs, (_, row, column) => x[row][column]);
    backend.packed.multiply({ x: given, weights }, "none", stage.real.output("out", rows, outputs));
  };
  const exact = x.flatMap((row) =>
    Array.from({ length: outputs }, (_, output) => row.reduce((sum, n, k) => sum + n * values[output * inputs + k], 0)),
  );
  expect([...runCase({ run }, backend, "dense").get("out").numbers]).toEqual(exact);
}

describe.each(await cpuVariants())("$name", ({ open }) => {
  async function opened(threads: number) {
    const backend = await open(threads);
    onTestFinished(() => backend.dispose());
    return backend;
  }

  it.each(["float32", "int8"] as const)("agrees with the reference on %s weights", async (type) => {
    checkPackedKernels(await opened(2), type);
  });

  it.each([1, 5, 13])("sums exactly, for %i rows that would overflow 16 bits in every way", async (rows) => {
    const [backend, inputs, outputs] = [await opened(1), 200, 20];
    // Steady sizes round those at which a pair, or a run of pairs, stops fitting; then sparse and noisy rows.
    const patterns = [
      ...[127, 65, 64, 43, 33, 1].map((size) => () => size),
      (column) => (column % 4 < 2 ? 127 : -127),
      (column) => (column % 2 ? 127 : -127),
      (column) => [-127, -2, -64, -65][column % 4],
      (column) => (column % 37 ? 0 : -127),
      ...[127, 60, 9].map((size) => () => random.below(2 * size + 1) - size),
    ];
    const x = Array.from({ length: rows }, (_, row) =>
      Array.from({ length: inputs }, (_, column) =>
        column === inputs - 1 ? 127 : patterns[(row + rows) % 13](column),
      ),
    );
    // Each output's weights have the signs of one row, or the opposite ones.
    const values = Int8Array.from({ length: outputs * inputs }, (_, i) => {
      const output = Math.floor(i / inputs);
      return (x[output % rows][i % inputs] < 0 !== output >= 13 ? -1 : 1) * 127;
    });
    expectExactSums(backend, x, values);
  });

  it.each([3, 16, 61, 520])("sums exactly, for rows of %i inputs with more and more zeros", async (inputs) => {
    const backend = await opened(1);
    const values = Int8Array.from({ length: 11 * inputs }, () => random.below(255) - 127);
    for (const least of [0, -127]) {
      const x = Array.from({ length: 67 }, (_, row) =>
        Array.from({ length: inputs }, (_, column) => {
          if (column === row % inputs) return 127;
          return random.next() < 0.5 * 0.93 ** row ? least + random.below(128 - least) : 0;
        }),
      );
      expectExactSums(backend, x, values);
    }
  });

  it.each([
    ["to the nearest of 127 steps", 128, 0, [8, -8]],
    ["as finely in a narrow row, however large they are", 127, 90, [8, -8]],
    // 14 * 254 / 90 rounds to 40 steps, of 6.35 each.
    ["in fewer steps if their mean magnitude would pass 14", 128, 90, [Math.fround(6.35), -Math.fround(6.35)]],
  ])("rounds inputs %s", async (_, inputs, others, expected) => {
    const backend = await opened(1);
    const values = Int8Array.from({ length: 2 * inputs }, (_, i) => Number(i === 1 || i === inputs + 2));
    const weights = backend.packed.pack({ values, scales: Float32Array.of(1, 1) }, 2);
    const run = (stage: Stage) => {
      const x = stage.real.input("x", 1, inputs, (_, _row, column) => [-254, 8.9, -7.1][column] ?? others);
      backend.packed.multiply({ x, weights }, "none", stage.real.output("out", 1, 2));
    };
    expect([...runCase({ run }, backend, "dense").get("out").numbers]).toEqual(expected);
  });

  it.each(["float32", "int8"])(
    "gives a row the same bits in %s, whatever the threads and the other rows",
    async (type) => {
      const [floats, inputs] = [normals(5000 * 40), normals(30 * 40)];
      async function lastRow(threads: number, rows: number) {
        const backend = await opened(threads);
        const weights = backend.packed.pack(type === "int8" ? toInt8(floats, 5000) : floats, 5000);
        const run = (stage: Stage) => {
          const x = stage.real.input("x", rows, 40, (_, row, column) => inputs[(rows - 1 - row) * 40 + column]);
          backend.packed.multiply({ x, weights }, "none", stage.real.output("out", rows, 5000));
          const [tokens, logProbabilities] = [
            stage.integerOutput("tokens", rows, 5),
            stage.real.output("scores", rows, 5),
          ];
          backend.packed.topTokens(
            { x, weights },
            { bans: stage.real.input("bans", 1, 5000, () => 0), tokens, logProbabilities },
          );
        };
        return [...runCase({ run }, backend, "dense").values()].map(({ numbers, columns }) => numbers.slice(-columns));
      }
      expect(await lastRow(5, 30)).toEqual(await lastRow(1, 1));
    },
  );
});
