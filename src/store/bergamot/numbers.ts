/** Between Marian's tensors and our rows of numbers. */
import { type HostWeights, toFloats } from "../../backends/quantize.ts";
import type { Slot } from "../../model/layout.ts";
import { bytesIn, checkFinite, countOf } from "../tensors.ts";
import { elementBytes, type Item, ItemType, isIntgemm } from "./items.ts";

/** The bytes of an intgemm matrix are the transpose of what it declares, unless it is an embedding. */
const liesTransposed = (item: Item): boolean => isIntgemm(item) && !item.name.includes("Wemb");

function transposed<Numbers extends Int8Array | Float32Array>(numbers: Numbers, rows: number): Numbers {
  const result = numbers.slice() as Numbers;
  const columns = numbers.length / rows;
  for (let row = 0, i = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) result[column * rows + row] = numbers[i++];
  }
  return result;
}

/** What an intgemm item's integers are multiplied by. */
function scaleOf(item: Item): number {
  const { buffer, byteOffset } = item.data;
  const scale = Math.fround(1 / new DataView(buffer, byteOffset).getFloat32(elementBytes(item), true));
  if (!(scale >= 0 && scale < Infinity)) throw new Error(`${item.name} has a multiplier that is not above 0`);
  return scale;
}

/** In the order of the file. The bytes of wider elements are copied, since they need not be aligned. */
function elementsOf(item: Item): Int8Array | Float32Array {
  const { type, data } = item;
  if (type === ItemType.intgemm8) {
    const values = new Int8Array(data.buffer, data.byteOffset, elementBytes(item));
    // Marian never writes it, and the kernels' sums have no room for it.
    if (values.includes(-128)) throw new Error(`${item.name} goes beyond ±127`);
    return values;
  }
  const { buffer } = new Uint8Array(data.subarray(0, elementBytes(item)));
  const scale = type === ItemType.intgemm16 ? scaleOf(item) : undefined;
  const floats =
    scale === undefined ? new Float32Array(buffer) : Float32Array.from(new Int16Array(buffer), (x) => x * scale);
  checkFinite(floats, item.name);
  return floats;
}

/** Output by input. Integers stay as they are, and every row has the matrix's one scale. */
function rowsOf(item: Item, { role }: Slot): HostWeights {
  const [declared, lying] = [item.shape, liesTransposed(item) ? [...item.shape].reverse() : item.shape];
  const elements = elementsOf(item);
  const isInOrder = liesTransposed(item) === (role === "weight");
  const values = isInOrder ? elements : transposed(elements, lying[0]);
  if (values instanceof Float32Array) return values;
  return { values, scales: new Float32Array(declared[role === "weight" ? 1 : 0]).fill(scaleOf(item)) };
}

function joined<Numbers extends Int8Array | Float32Array>(parts: readonly Numbers[], whole: Numbers): Numbers {
  for (const [i, part] of parts.entries()) whole.set(part, i * part.length);
  return whole;
}

/** `items` are the slot's parts, and have its shape. A plain Error says how one is damaged. */
export function numbersOf(slot: Slot, items: readonly Item[]): HostWeights {
  const parts = items.map((item) => rowsOf(item, slot));
  if (parts.length === 1) return parts[0];
  const integers = parts.flatMap((part) => (part instanceof Float32Array ? [] : [part]));
  if (integers.length < parts.length || slot.shape.length === 1) {
    return joined(parts.map(toFloats), new Float32Array(slot.count));
  }
  const [values, scales] = [integers.map((part) => part.values), integers.map((part) => part.scales)];
  return { values: joined(values, new Int8Array(slot.count)), scales: joined(scales, new Float32Array(slot.shape[0])) };
}

/** `numbers` are output by input, or a row for each token. They are copied. */
export function floatItem(name: string, shape: readonly number[], numbers: Float32Array, isWeight = false): Item {
  const data = bytesIn(isWeight ? transposed(numbers, shape[1]) : numbers.slice());
  return { name, type: ItemType.float32, shape, data };
}

/** As `floatItem`, for a matrix. Its largest magnitude becomes 127. */
export function intgemmItem(name: string, shape: readonly number[], numbers: Float32Array): Item {
  let largest = 0;
  for (let i = 0; i < numbers.length; i++) largest = Math.max(largest, Math.abs(numbers[i]));
  const multiplier = Math.fround(largest > 1e-30 ? 127 / largest : 1);
  const values = new Int8Array(countOf(shape) + 4);
  for (let i = 0; i < numbers.length; i++) values[i] = Math.round(numbers[i] * multiplier);
  new DataView(values.buffer).setFloat32(numbers.length, multiplier, true);
  return { name, type: ItemType.intgemm8, shape, data: bytesIn(values) };
}
