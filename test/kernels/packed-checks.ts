/** The packed kernels against their formulas, for any backend that has them. */
import assert from "node:assert/strict";
import { allocateMatrix, type Backend } from "../../src/backends/backend.ts";
import { NO_DROPOUT } from "../../src/backends/kernels.ts";
import { narrowWidth, type PackedType } from "../../src/backends/packed.ts";
import { toFloats, toInt8 } from "../../src/backends/quantize.ts";
import { createReferenceBackend } from "../../src/backends/reference/backend.ts";
import { Random } from "../../src/base/random.ts";
import { assertAgreement, runCase } from "./harness.ts";
import type { Numbers, Stage } from "./stage.ts";

/** [rows, outputs, inputs]: the edges of vectors, quads, tiles, panels, row blocks and the vocabulary's parts. */
const SIZES = [
  ...[1, 2, 3, 4, 5, 6, 7, 13].map((rows, i) => [
    rows,
    [1, 7, 16, 17, 63, 64, 65, 130][i],
    [1, 3, 4, 5, 17, 64, 66, 131][i],
  ]),
  [300, 70, 9],
  [2, 9, 2100],
  // The widest rows need the most working memory.
  [7, 3, 65_536],
  [9, 4500, 33],
];

/**
 * Inputs that int8 holds exactly, so that the float64 reference gives the right answer for both types: whole numbers
 * whose mean magnitude is 14, times a scale that differs from row to row. Row 1 is all zeros, row 2 all of one size, and
 * row 3 sparse.
 */
function exactInputs(width: number): Numbers {
  if (width < 128) return exactlyTo127(width);
  return (noise, row, column) => {
    const isPaired = (column | 1) < width;
    const offset = isPaired ? (column % 2 ? 1 : -1) * ((7 * row + 5 * (column >> 1) + 3) % 15) : 0;
    const magnitude = { 1: 0, 2: 127, 3: column % 10 ? 0 : 127 }[row] ?? 14 + offset;
    return magnitude && (magnitude * (noise < 0 ? -1 : 1)) / 2 ** (6 + (row % 3));
  };
}

/** Likewise for narrow rows and the cache's heads, whose largest number always becomes 127. */
function exactlyTo127(width: number): Numbers {
  return (noise, row, column) => {
    const whole = column === row % width || row === 2 ? 127 : Math.max(-127, Math.min(127, Math.round(50 * noise)));
    return row === 1 ? 0 : (whole * (row % 2 ? -1 : 1)) / 2 ** (6 + (row % 3));
  };
}

function weightsFor(type: PackedType, outputs: number, inputs: number) {
  const random = new Random(outputs, inputs);
  const floats = Float32Array.from({ length: outputs * inputs }, (_, i) => (i < inputs ? -0.5 : 0.3 * random.normal()));
  return type === "int8" ? toInt8(floats, outputs) : floats;
}

function checkProducts(backend: Backend, type: PackedType): void {
  const reference = createReferenceBackend();
  for (const [i, [rows, outputs, inputs]] of SIZES.entries()) {
    const numbers = weightsFor(type, outputs, inputs);
    const floats = toFloats(numbers);
    const weights = backend.packed?.pack(numbers, outputs);
    const accuracy = { scale: Math.sqrt(inputs), tolerance: 4e-6 };
    const activation = i % 2 ? "relu" : "none";

    const run = (stage: Stage) => {
      const packed = stage.kernels === backend.kernels ? backend.packed : undefined;
      const x = stage.real.input("x", rows, inputs, exactInputs(inputs));
      const b = stage.real.input("b", outputs, inputs, (_, r, c) => floats[r * inputs + c]);
      const bias = i % 3 ? stage.real.input("bias", 1, outputs) : undefined;
      const out = stage.real.output("out", rows, outputs, accuracy);
      const choice = {
        bans: stage.real.input("bans", 1, outputs, (_, _row, token) => (token % 5 === 1 ? -Infinity : 0)),
        tokens: stage.integerOutput("tokens", rows, 5),
        logProbabilities: stage.real.output("logProbabilities", rows, 5, { ...accuracy, tolerance: 2e-5 }),
      };
      const tokens = stage.indices("ids", [[outputs - 1], [-1], [outputs >> 1]]);
      const embedding = {
        tokens,
        positions: stage.indices("positions", [[1], [0], [1]]),
        scale: 3,
        dropout: NO_DROPOUT,
      };
      const positionTable = stage.real.input("positionTable", 2, inputs);
      const embedded = stage.real.output("embedded", 3, inputs);
      if (packed && weights) {
        packed.topTokens({ x, weights, bias }, choice);
        packed.multiply({ x, weights, bias }, activation, out);
        packed.embed(embedding, weights, positionTable, embedded);
      } else {
        stage.kernels.multiply({ a: x, b, transposeB: true, bias, out });
        stage.kernels.topTokens({ logits: out, ...choice });
        stage.kernels.multiply({ a: x, b, transposeB: true, bias, activation, out });
        stage.kernels.embed(embedding, b, positionTable, embedded);
      }
    };
    const compare = () => assertAgreement(runCase({ run }, backend, "strided"), runCase({ run }, reference, "dense"));
    assert.equal(weights?.type, type);
    assert.doesNotThrow(compare, `${rows} x ${inputs} to ${outputs}`);
  }
}

/** A list of tokens must give what a matrix of only their rows gives. */
function checkListedTokens(backend: Backend, type: PackedType, hasCommon: boolean): void {
  const reference = createReferenceBackend();
  for (const [i, [rows, outputs, inputs]] of [...SIZES.filter(([rows]) => rows < 100), [11, 900, 70]].entries()) {
    const numbers = weightsFor(type, outputs, inputs);
    const floats = toFloats(numbers);
    const whole = backend.packed?.pack(numbers, outputs);
    const weights = whole && backend.packed?.byRows(whole);
    const all = Array.from({ length: outputs }, (_, token) => token);
    const common = all.filter((token) => hasCommon && token % 3 === 1);
    const listed = all.filter((token) => token % 3 === 0 || (!hasCommon && token % 3 === 1));
    const biasOf = (token: number): number => Math.sin(token);
    const isBanned = (token: number): boolean => token % 5 === 1;

    const run = (stage: Stage) => {
      const x = stage.real.input("x", rows, inputs, exactInputs(inputs));
      const b = stage.real.input("b", outputs, inputs, (_, r, c) => floats[r * inputs + c]);
      const packed = stage.kernels === backend.kernels ? backend.packed : undefined;
      // The reference leaves a token out by its bias.
      const bias = stage.real.input("bias", 1, outputs, (_, _row, token) =>
        !packed && token % 3 === 2 ? -1e30 : biasOf(token),
      );
      const choice = {
        bans: stage.real.input("bans", 1, outputs, (_, _row, t) => (isBanned(t) || t % 3 === 2 ? -Infinity : 0)),
        tokens: stage.integerOutput("tokens", rows, 5),
        logProbabilities: stage.real.output("logProbabilities", rows, 5, { scale: Math.sqrt(inputs), tolerance: 2e-5 }),
      };
      const tokens = stage.indices("listed", [listed]);
      const part =
        common.length === 0
          ? undefined
          : {
              tokens: stage.indices("common", [common]),
              bias: stage.real.input("commonBias", 1, common.length, (_, _row, at) => biasOf(common[at])),
              bans: stage.real.input("commonBans", 1, common.length, (_, _row, at) =>
                isBanned(common[at]) ? -Infinity : 0,
              ),
            };
      if (packed && whole && weights) {
        const sizes = rows > 1 && i % 2 ? [1, rows - 1] : [rows];
        packed.topListed(
          { x, weights, bias },
          sizes.map((size) => ({ rows: size, tokens })),
          choice,
          part && { ...part, weights: packed.pick(whole, part.tokens) },
        );
      } else {
        const out = allocateMatrix(reference, rows, outputs);
        stage.kernels.multiply({ a: x, b, transposeB: true, bias, out });
        stage.kernels.topTokens({ logits: out, ...choice });
      }
    };
    const compare = () => assertAgreement(runCase({ run }, backend, "strided"), runCase({ run }, reference, "dense"));
    assert.doesNotThrow(compare, `${rows} x ${inputs} to a list of ${outputs}`);
  }
}

/**
 * Queries and keys are exact in 8 bits here, so the weights must be right to rounding. A value may be off by half a
 * step, which the reference allows for.
 */
function checkNarrowCache(backend: Backend): void {
  const reference = createReferenceBackend();
  const shapes = [
    [1, 4, 4, 1],
    [8, 64, 64, 17],
    [2, 32, 96, 40],
    [3, 132, 12, 5],
    [35, 8, 4, 3],
  ];
  for (const [heads, dK, dV, length] of shapes) {
    const run = (stage: Stage) => {
      const packed = stage.kernels === backend.kernels ? backend.packed : undefined;
      const exact: Numbers = (noise, row, column) =>
        exactlyTo127(dK)(noise, row, column % dK) / (1 + Math.floor(column / dK));
      const [queries, keys] = [
        stage.real.input("queries", 3, heads * dK, exact),
        stage.real.input("keys", length, heads * dK, exact),
      ];
      const values = stage.real.input("values", length, heads * dV, (noise, row) => Math.tanh(noise) / (1 + (row % 2)));
      const rows = stage.indices(
        "rows",
        Array.from({ length }, (_, row) => [length - 1 - row]),
      );
      const attention = {
        ...{ heads, queries, keyRows: rows },
        lists: stage.indices("lists", [
          [0, length],
          [0, length],
          [length >> 1, length - (length >> 1)],
        ]),
        distanceBias: {
          table: stage.real.input("table", 3, heads),
          buckets: stage.indices("buckets", [[2, 1, 0, 0, 0]]),
        },
        out: stage.real.output("out", 3, heads * dV, { scale: 1000, tolerance: 0.51 / 127 / 1000 }),
      };
      if (packed) {
        const cache = allocateMatrix(backend, length, narrowWidth(heads, heads * (dK + dV)));
        packed.scatterNarrow(cache, rows, { heads, keys, values });
        packed.attendNarrow(attention, cache);
      } else {
        const keyRows = stage.indices(
          "inOrder",
          Array.from({ length }, (_, row) => [row]),
        );
        stage.kernels.attendCache({ ...attention, keys, values, keyRows });
      }
    };
    const compare = () => assertAgreement(runCase({ run }, backend, "strided"), runCase({ run }, reference, "dense"));
    assert.doesNotThrow(compare, `${heads} heads of ${dK} and ${dV} over ${length} keys`);
  }
}

export function checkPackedKernels(backend: Backend, type: PackedType): void {
  checkProducts(backend, type);
  for (const hasCommon of [false, true]) checkListedTokens(backend, type, hasCommon);
  if (type === "int8") checkNarrowCache(backend);
}
