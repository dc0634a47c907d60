/** The packed kernels over kernels/cpu/packed.h. */
import type { Backend } from "../backend.ts";
import { Check } from "../checks.ts";
import type { Matrix } from "../matrix.ts";
import type { PackedKernels, PackedMatrix, PackedProduct, PackedType } from "../packed.ts";
import type { HostWeights } from "../quantize.ts";
import { type Argument, type CallKernel, embeddingArguments } from "./bindings.ts";

/** A multiple of every instruction set's panel. */
const PANEL_ROWS = 64;
/** Weights go to the device about this many words at a time, so that no second copy of them is ever whole. */
const WORDS_AT_A_TIME = 2 ** 17;

/** What the kernels' fixed working memory holds. */
const MOST_COLUMNS = 65_536;
const MOST_CANDIDATES = 4096;

export type Memory = Pick<Backend, "allocate" | "free" | "upload">;

const argumentsOf = ({ address, rows, columns, type }: PackedMatrix): Argument[] => [
  address,
  rows,
  columns,
  type === "int8",
];

/** Rows of int8 as 32-bit words, with zeros to fill the last. */
function asWords(values: Int8Array, rows: number): Int32Array {
  const columns = values.length / rows;
  if (columns % 4 === 0 && values.byteOffset % 4 === 0) {
    return new Int32Array(values.buffer, values.byteOffset, values.length / 4);
  }
  const stride = 4 * Math.ceil(columns / 4);
  const padded = new Int8Array(rows * stride);
  for (let row = 0; row < rows; row++) padded.set(values.subarray(row * columns, (row + 1) * columns), row * stride);
  return new Int32Array(padded.buffer);
}

function pack(call: CallKernel, memory: Memory, numbers: HostWeights, rows: number): PackedMatrix {
  const { values, scales } = numbers instanceof Float32Array ? { values: numbers, scales: undefined } : numbers;
  const columns = values.length / rows;
  if (!Number.isInteger(columns) || columns < 1 || columns > MOST_COLUMNS || (scales && scales.length !== rows)) {
    throw new RangeError(`${values.length} numbers cannot be packed as ${rows} rows`);
  }
  const words = values instanceof Int8Array ? asWords(values, rows) : values;
  const width = words.length / rows;
  const address = memory.allocate(4 * Math.ceil(rows / PANEL_ROWS) * PANEL_ROWS * (width + 2));
  const packed: PackedMatrix = { type: scales ? "int8" : "float32", address, rows, columns };

  const step = PANEL_ROWS * Math.ceil(Math.min(rows, WORDS_AT_A_TIME / width) / PANEL_ROWS);
  const staging = memory.allocate(4 * step * (width + 1));
  for (let first = 0; first < rows; first += step) {
    const count = Math.min(step, rows - first);
    const part: Matrix = { type: "float32", address: staging, rows: count, columns: width, stride: width };
    const partScales = { ...part, address: staging + 4 * step * width, rows: 1, columns: count };
    memory.upload(part.address, words.subarray(first * width, (first + count) * width));
    if (scales) memory.upload(partScales.address, scales.subarray(first, first + count));
    call("pack_weights", ...argumentsOf(packed), first, part, partScales);
  }
  memory.free(staging);
  return packed;
}

export function bindPackedKernels(call: CallKernel, memory: Memory, type?: PackedType): PackedKernels {
  const check = new Check("packed", "float32", "float32");

  function productArguments({ x, weights, bias }: PackedProduct): Argument[] {
    check.shape("x", x, x.rows, weights.columns);
    if (bias) check.shape("bias", bias, 1, weights.rows);
    return [x, ...argumentsOf(weights), bias];
  }

  return {
    type,
    pack: (numbers, rows) => pack(call, memory, numbers, rows),
    multiply(product, activation, out) {
      check.shape("out", out, product.x.rows, product.weights.rows);
      call("multiply_packed", ...productArguments(product), activation === "relu", out);
    },
    embed(embedding, table, positionTable, out) {
      check.shape("out", out, out.rows, table.columns);
      check.embedding(embedding, out, table.rows, positionTable);
      call("embed_packed", ...embeddingArguments(embedding), ...argumentsOf(table), positionTable, out);
    },
    topTokens(product, choice) {
      const { bans, tokens, logProbabilities } = choice;
      check.choice(choice, product.x.rows, product.weights.rows);
      if (tokens.columns > MOST_CANDIDATES) check.fail("tokens", `has more than ${MOST_CANDIDATES} columns`);
      call("top_tokens_packed", ...productArguments(product), bans, tokens, logProbabilities);
    },
  };
}
