/**
 * Marian's binary file: a list of named items. Little-endian, it has a version and a count; four numbers for each item;
 * all the names; all the shapes; padding; and each item's data.
 */
import { countOf } from "../tensors.ts";

export const ItemType = { int8: 0x0101, float32: 0x0404, intgemm8: 0x4101, intgemm16: 0x4102 } as const;

export interface Item {
  readonly name: string;
  readonly type: number;
  readonly shape: readonly number[];
  /** The elements, then an intgemm type's float32 multiplier, and then perhaps padding. */
  readonly data: Uint8Array;
}

const VERSION = 1;
const ALIGNMENT = 256;
const [PROCESSOR_PACKED, INTGEMM] = [0x0800, 0x4000];
/** A layer has about 30 items, and the longest name 50 letters. */
const [MOST_ITEMS, MOST_NAME_BYTES, MOST_DIMENSIONS] = [50_000, 1024, 8];

export const isIntgemm = ({ type }: Item): boolean => (type & INTGEMM) !== 0;

/** Of the elements alone. */
export const elementBytes = ({ type, shape }: Item): number => countOf(shape) * (type & 0xff);

class Cursor {
  private readonly view: DataView;
  position = 0;

  constructor(private readonly file: Uint8Array) {
    this.view = new DataView(file.buffer, file.byteOffset, file.length);
  }

  bytes(count: number): Uint8Array {
    const start = this.advance(count);
    return this.file.subarray(start, start + count);
  }

  u64(): number {
    return Number(this.view.getBigUint64(this.advance(8), true));
  }

  i32(): number {
    return this.view.getInt32(this.advance(4), true);
  }

  private advance(count: number): number {
    if (count > this.file.length - this.position) throw new Error("it is cut off");
    this.position += count;
    return this.position - count;
  }
}

function check(item: Item): void {
  const { name, type, shape, data } = item;
  if (type < 2 ** 16 && type & PROCESSOR_PACKED) {
    throw new Error(`${name} is packed for one kind of processor, where marian-conv's intgemm8 suits all`);
  }
  if (!Object.values<number>(ItemType).includes(type)) {
    throw new Error(`${name} has the type 0x${type.toString(16)}, which is none of float32, intgemm8 and intgemm16`);
  }
  if (shape.some((size) => size < 1) || elementBytes(item) + (isIntgemm(item) ? 4 : 0) > data.length) {
    throw new Error(`${name} has the shape [${shape.join(", ")}], which its ${data.length} bytes cannot hold`);
  }
}

/** By name. The data are views of the file. A plain Error says how it is damaged. */
export function readItems(file: Uint8Array): Map<string, Item> {
  const cursor = new Cursor(file);
  if (cursor.u64() !== VERSION) throw new Error("it does not start as a model in Marian's binary format does");
  const count = cursor.u64();
  if (count > MOST_ITEMS) throw new Error(`it claims ${count} tensors, and the limit is ${MOST_ITEMS}`);
  const headers = Array.from({ length: count }, (_, i) => {
    const [nameBytes, type, rank, dataBytes] = [cursor.u64(), cursor.u64(), cursor.u64(), cursor.u64()];
    if (nameBytes > MOST_NAME_BYTES || rank > MOST_DIMENSIONS)
      throw new Error(`the header of tensor ${i} is malformed`);
    return { nameBytes, type, rank, dataBytes };
  });
  const names = headers.map(({ nameBytes }) => textIn(cursor.bytes(nameBytes)));
  const shapes = headers.map(({ rank }) => Array.from({ length: rank }, () => cursor.i32()));
  cursor.bytes(cursor.u64());
  const items = new Map<string, Item>();
  for (const [i, { type, dataBytes }] of headers.entries()) {
    const item = { name: names[i], type, shape: shapes[i], data: cursor.bytes(dataBytes) };
    check(item);
    if (items.has(item.name)) throw new Error(`it holds ${item.name} twice`);
    items.set(item.name, item);
  }
  // Every tensor after a wrong length would be read from the wrong place.
  if (cursor.position < file.length) throw new Error("it is longer than its tensors");
  return items;
}

/** Up to the NUL that ends it. */
export const textIn = (bytes: Uint8Array): string => new TextDecoder().decode(bytes).split("\0", 1)[0];

/** Text is not padded, so it must come last. */
export function writeItems(items: readonly Item[]): Uint8Array {
  const aligned = (bytes: number): number => Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;
  const names = new TextEncoder().encode(items.map(({ name }) => `${name}\0`).join(""));
  const sizes = items.map(({ type, data }) => (type === ItemType.int8 ? data.length : aligned(data.length)));
  const headers = items.flatMap(({ name, type, shape }, i) => [name.length + 1, type, shape.length, sizes[i]]);
  const u64s = (numbers: number[]): Uint8Array => new Uint8Array(BigUint64Array.from(numbers, BigInt).buffer);
  const shapes = new Uint8Array(Int32Array.from(items.flatMap(({ shape }) => shape)).buffer);
  const head = [u64s([VERSION, items.length, ...headers]), names, shapes];
  const headBytes = head.reduce((sum, part) => sum + part.length, 8);
  const padding = aligned(headBytes + 1) - headBytes;

  const file = new Uint8Array(sizes.reduce((sum, size) => sum + size, headBytes + padding));
  let position = 0;
  const put = (part: Uint8Array, size = part.length): void => {
    file.set(part, position);
    position += size;
  };
  for (const part of head) put(part);
  put(u64s([padding]), 8 + padding);
  for (const [i, { data }] of items.entries()) put(data, sizes[i]);
  return file;
}
