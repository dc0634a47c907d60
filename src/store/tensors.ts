/** Tensors where they lie in a file, of whichever format, and how to read them as float32. */
import type { OpenFile } from "./folder.ts";

export interface TensorType {
  /** As safetensors names it: "F32". */
  readonly dtype: string;
  readonly shape: readonly number[];
}

/** All of it lies within its file. */
export interface FileTensor extends TensorType {
  /** Of the first element, in bytes. */
  readonly position: number;
  /** In elements, for each dimension. Absent when they lie row after row. */
  readonly strides?: readonly number[];
}

export type FileTensors = ReadonlyMap<string, FileTensor>;

export const ELEMENT_BYTES: ReadonlyMap<string, number> = new Map([
  ["F32", 4],
  ["F16", 2],
  ["BF16", 2],
  ["I8", 1],
]);

export const countOf = (shape: readonly number[]): number => shape.reduce((product, size) => product * size, 1);

export const sizeOf = ({ dtype, shape }: TensorType): number => countOf(shape) * (ELEMENT_BYTES.get(dtype) ?? 0);

/** The number of elements from a tensor's first to its last. */
export const spanOf = (shape: readonly number[], strides: readonly number[]): number =>
  shape.reduce((span, size, i) => span + (size - 1) * strides[i], 1);

export const bytesIn = (view: ArrayBufferView): Uint8Array =>
  new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

export const describeType = ({ dtype, shape }: TensorType): string => `${dtype} [${shape.join(", ")}]`;

/** Rows of a matrix. */
export function rowsWithin(matrix: FileTensor, first: number, count: number): FileTensor {
  const { dtype, shape, strides, position } = matrix;
  const skipped = sizeOf({ dtype, shape: [first, strides?.[0] ?? shape[1]] });
  return { ...matrix, shape: [count, shape[1]], position: position + skipped };
}

/** One sign bit, 5 bits of exponent and 10 of fraction. */
function float16(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return Number.NaN; // or infinity, which is as useless
  return (bits >> 15 ? -1 : 1) * (exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25));
}

let float16Table: Float32Array | undefined;

/** 16-bit numbers are read into the upper half of `floats`, and widened in place. */
async function readRun(file: OpenFile, { dtype, position }: FileTensor, floats: Float32Array): Promise<void> {
  if (dtype === "F32") return file.read(bytesIn(floats), position);
  const { buffer, byteOffset, length } = floats;
  const halves = new Uint16Array(buffer, byteOffset + 2 * length, length);
  await file.read(bytesIn(halves), position);
  if (dtype === "BF16") {
    const bits = new Int32Array(buffer, byteOffset, length);
    for (let i = 0; i < length; i++) bits[i] = halves[i] << 16;
  } else {
    float16Table ??= new Float32Array(2 ** 16).map((_, bits) => float16(bits));
    const table = float16Table;
    for (let i = 0; i < length; i++) floats[i] = table[halves[i]];
  }
}

/** Reads a vector or a matrix of F32, F16 or BF16 into as many floats. */
export async function readFloats(file: OpenFile, tensor: FileTensor, floats: Float32Array): Promise<void> {
  const { shape, strides } = tensor;
  if (!strides) return readRun(file, tensor, floats);
  const run = new Float32Array(spanOf(shape, strides));
  await readRun(file, tensor, run);
  const [columns, columnStride] = [shape[shape.length - 1], strides[shape.length - 1]];
  for (let row = 0, i = 0; i < floats.length; row++) {
    for (let column = 0; column < columns; column++) floats[i++] = run[row * strides[0] + column * columnStride];
  }
}

export function checkFinite(floats: Float32Array, name: string): void {
  const bits = new Int32Array(floats.buffer, floats.byteOffset, floats.length);
  for (let i = 0; i < bits.length; i++) {
    if ((bits[i] & 0x7f800000) === 0x7f800000) throw new Error(`${name} holds a number that is not finite`);
  }
}
