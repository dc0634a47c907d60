/** A flat buffer of parameters as a safetensors file. One tensor at a time is on the host. */
import { createHash } from "node:crypto";
import { type FileHandle, open } from "node:fs/promises";
import { type Backend, read, write } from "../backends/backend.ts";
import type { Matrix } from "../backends/matrix.ts";
import { readFailure } from "../files/json.ts";
import { type Layout, type Slot, viewOf } from "../model/layout.ts";
import {
  decodeHeader,
  encodeHeader,
  type Header,
  headerLength,
  PREFIX_BYTES,
  type StoredTensor,
} from "./safetensors.ts";

/** A buffer, with what is needed to reach its parameters. */
export interface DeviceBuffer {
  readonly backend: Backend;
  readonly layout: Layout;
  readonly buffer: Matrix;
}

const storedAs = ({ name, shape, count }: Slot): StoredTensor => ({ name, shape, dtype: "F32", bytes: 4 * count });

export async function saveBuffer(path: string, { backend, layout, buffer }: DeviceBuffer): Promise<void> {
  const headerWith = (sha256: string): Uint8Array =>
    encodeHeader({ tensors: layout.slots.map(storedAs), metadata: { dragomanSha256: sha256 } });
  const hash = createHash("sha256");
  const file = await open(path, "w");
  try {
    await file.writeFile(headerWith("0".repeat(64))); // of the right length, to be overwritten
    for (const slot of layout.slots) {
      const numbers = read(backend, viewOf(buffer, slot));
      const bytes = new Uint8Array((numbers instanceof Float32Array ? numbers : new Float32Array(numbers)).buffer);
      hash.update(bytes);
      await file.writeFile(bytes);
    }
    const header = headerWith(hash.digest("hex"));
    await file.write(header, 0, header.length, 0);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** `remedy` is a sentence for when the file is missing or damaged. The buffer is then left half written. */
export async function loadBuffer(
  path: string,
  { backend, layout, buffer }: DeviceBuffer,
  remedy: string,
): Promise<void> {
  await readSlots(path, layout, remedy, (slot, numbers) => write(backend, viewOf(buffer, slot), numbers));
}

export async function readSlots(
  path: string,
  layout: Layout,
  remedy: string,
  take: (slot: Slot, numbers: Float32Array) => void,
): Promise<void> {
  await withHeader(path, layout, remedy, async (file, { metadata }, slots) => {
    const hash = createHash("sha256");
    for (const slot of slots) {
      const bytes = await readExactly(file, 4 * slot.count);
      hash.update(bytes);
      take(slot, new Float32Array(bytes.buffer));
    }
    // A file that another program wrote has no checksum.
    const { dragomanSha256: expected } = metadata;
    if (expected !== undefined && expected !== hash.digest("hex"))
      throw new Error("its numbers do not match its checksum");
  });
}

/** Checks the names and shapes alone, so that memory is never set aside on the word of a wrong config. */
export function checkBufferFile(path: string, layout: Layout, remedy: string): Promise<void> {
  return withHeader(path, layout, remedy, async () => {});
}

async function withHeader(
  path: string,
  layout: Layout,
  remedy: string,
  use: (file: FileHandle, header: Header, slotsInFileOrder: Slot[]) => Promise<void>,
): Promise<void> {
  let file: FileHandle | undefined;
  try {
    file = await open(path);
    const { size } = await file.stat();
    const length = headerLength(await readExactly(file, PREFIX_BYTES), size);
    const header = decodeHeader(await readExactly(file, length), size - PREFIX_BYTES - length);
    await use(file, header, matchSlots(header.tensors, layout));
  } catch (error) {
    throw readFailure(path, error, remedy);
  } finally {
    await file?.close();
  }
}

function matchSlots(tensors: readonly StoredTensor[], layout: Layout): Slot[] {
  const wanted = new Map(layout.slots.map((slot) => [slot.name, slot]));
  const describe = ({ dtype, shape, bytes }: StoredTensor): string =>
    `${dtype} [${shape.join(", ")}] in ${bytes} bytes`;
  const slots = tensors.map((tensor) => {
    const slot = wanted.get(tensor.name);
    if (!slot) throw new Error(`it holds a tensor ${tensor.name}, which the model's config has no place for`);
    const [found, expected] = [tensor, storedAs(slot)].map(describe);
    if (found !== expected) throw new Error(`${slot.name} is ${found}, but the model's config calls for ${expected}`);
    wanted.delete(slot.name);
    return slot;
  });
  const [missing] = wanted.keys();
  if (missing) throw new Error(`it lacks the tensor ${missing}, which the model's config calls for`);
  return slots;
}

async function readExactly(file: FileHandle, count: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(count);
  for (let filled = 0; filled < count; ) {
    const { bytesRead } = await file.read(bytes, filled, Math.min(count - filled, 2 ** 30));
    if (bytesRead === 0) throw new Error("it is cut off");
    filled += bytesRead;
  }
  return bytes;
}
