/** Reads the tensors of shards, a few rows at a time. */
import { type HostWeights, toInt8 } from "../../backends/quantize.ts";
import type { Slot } from "../../model/layout.ts";
import { type Folder, usingFile } from "../folder.ts";
import { checkFinite, countOf, readFloats, rowsWithin } from "../tensors.ts";
import { REMEDY, type ShardTensor } from "./shards.ts";

const FLOATS_AT_ONCE = 2 ** 18;

/** Into as many floats. */
function readInto(folder: Folder, tensor: ShardTensor, floats: Float32Array): Promise<void> {
  return usingFile(folder, tensor.file, REMEDY, async (file) => {
    await readFloats(file, tensor, floats);
    checkFinite(floats, tensor.name);
  });
}

export async function floatsOf(folder: Folder, tensor: ShardTensor): Promise<Float32Array> {
  const floats = new Float32Array(countOf(tensor.shape));
  await readInto(folder, tensor, floats);
  return floats;
}

/** A matrix as runs of whole rows. One whose rows lie all over its storage stays whole. */
function bandsOf(matrix: ShardTensor): ShardTensor[] {
  const [rows, columns] = matrix.shape;
  const height = matrix.strides ? rows : Math.ceil(FLOATS_AT_ONCE / columns);
  return Array.from({ length: Math.ceil(rows / height) }, (_, i) => ({
    ...matrix,
    ...rowsWithin(matrix, i * height, Math.min(height, rows - i * height)),
  }));
}

/** For two matrices of one shape. */
export async function areEqual(folder: Folder, a: ShardTensor, b: ShardTensor): Promise<boolean> {
  if (a.file === b.file && a.position === b.position && a.strides?.join() === b.strides?.join()) return true;
  const [these, those] = a.strides || b.strides ? [[a], [b]] : [bandsOf(a), bandsOf(b)];
  for (const [band, tensor] of these.entries()) {
    const [x, y] = [await floatsOf(folder, tensor), await floatsOf(folder, those[band])];
    for (let i = 0; i < x.length; i++) if (x[i] !== y[i]) return false;
  }
  return true;
}

/** Reads slots into memory that it uses again. A slot that is wanted in int8 never exists whole in float32. */
export class SlotReader {
  private readonly buffers = { slot: new ArrayBuffer(0), band: new ArrayBuffer(0) };

  constructor(private readonly folder: Folder) {}

  async read(slot: Slot, tensors: readonly ShardTensor[], inInt8: boolean): Promise<HostWeights> {
    if (inInt8) return this.quantized(slot, tensors);
    const floats = new Float32Array(this.room("slot", 4 * slot.count), 0, slot.count);
    const count = slot.count / tensors.length;
    for (const [i, tensor] of tensors.entries())
      await readInto(this.folder, tensor, floats.subarray(i * count, (i + 1) * count));
    return floats;
  }

  private async quantized(
    { count, shape: [rows, columns] }: Slot,
    tensors: readonly ShardTensor[],
  ): Promise<HostWeights> {
    const [values, scales] = [new Int8Array(this.room("slot", count), 0, count), new Float32Array(rows)];
    let row = 0;
    for (const band of tensors.flatMap(bandsOf)) {
      const [height] = band.shape;
      const floats = new Float32Array(this.room("band", 4 * height * columns), 0, height * columns);
      await readInto(this.folder, band, floats);
      toInt8(floats, height, { values: values.subarray(row * columns), scales: scales.subarray(row) });
      row += height;
    }
    return { values, scales };
  }

  private room(name: "slot" | "band", bytes: number): ArrayBuffer {
    if (this.buffers[name].byteLength < bytes) this.buffers[name] = new ArrayBuffer(bytes);
    return this.buffers[name];
  }
}
