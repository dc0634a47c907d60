/** Dragoman's own safetensors files: a tensor for each slot, and for each int8 matrix another with its rows' scales. */
import type { HostWeights } from "../backends/quantize.ts";
import type { Slot } from "../model/layout.ts";
import type { StoredPrecision } from "../model/load.ts";
import type { OpenFile } from "./folder.ts";
import { type Header, readHeader, verifyChecksum } from "./safetensors.ts";
import { bytesIn, describeType, type FileTensor, readFloats, type TensorType } from "./tensors.ts";

export type { StoredPrecision };

export const scalesName = ({ name }: Slot): string => `${name}.scales`;

/** The factors of products are, and the paper's table of learned positions. */
export const isInt8 = ({ name, role }: Slot, precision: StoredPrecision): boolean =>
  precision === "int8" && (role === "weight" || role === "embedding" || name === "learnedPositions");

export function storedTypes(slots: readonly Slot[], precision: StoredPrecision): Map<string, TensorType> {
  const types = new Map<string, TensorType>();
  for (const slot of slots) {
    types.set(slot.name, { dtype: isInt8(slot, precision) ? "I8" : "F32", shape: slot.shape });
    if (isInt8(slot, precision)) types.set(scalesName(slot), { dtype: "F32", shape: [slot.shape[0]] });
  }
  return types;
}

/** Checks the names and shapes alone, so that memory is never set aside on the word of a wrong config. */
export async function matchHeader(
  file: OpenFile,
  slots: readonly Slot[],
): Promise<Header & { precision: StoredPrecision }> {
  const header = await readHeader(file);
  const precision = header.tensors.get(slots[0].name)?.dtype === "I8" ? "int8" : "float32";
  const wanted = storedTypes(slots, precision);
  for (const [name, tensor] of header.tensors) {
    const type = wanted.get(name);
    if (!type) throw new Error(`it holds a tensor ${name}, which the model's config has no place for`);
    const [found, expected] = [tensor, type].map(describeType);
    if (found !== expected) throw new Error(`${name} is ${found}, but the model's config calls for ${expected}`);
    wanted.delete(name);
  }
  const [missing] = wanted.keys();
  if (missing) throw new Error(`it lacks the tensor ${missing}, which the model's config calls for`);
  return { ...header, precision };
}

/** Each slot's numbers in turn, all in one buffer. */
export async function* readSlots(file: OpenFile, slots: readonly Slot[]): AsyncGenerator<[Slot, HostWeights]> {
  const header = await matchHeader(file, slots);
  await verifyChecksum(file, header);
  const tensorOf = (name: string): FileTensor => header.tensors.get(name) as FileTensor;
  const sizes = slots.map((slot) => slot.count * (isInt8(slot, header.precision) ? 1 : 4));
  const buffer = new ArrayBuffer(Math.max(...sizes));
  for (const slot of slots) {
    if (isInt8(slot, header.precision)) {
      const [values, scales] = [new Int8Array(buffer, 0, slot.count), new Float32Array(slot.shape[0])];
      await file.read(bytesIn(values), tensorOf(slot.name).position);
      await readFloats(file, tensorOf(scalesName(slot)), scales);
      // Dragoman never writes it, so a file with a checksum is spared the search.
      if (header.sha256 === undefined && values.includes(-128)) throw new Error(`${slot.name} goes beyond ±127`);
      yield [slot, { values, scales }];
    } else {
      const floats = new Float32Array(buffer, 0, slot.count);
      await readFloats(file, tensorOf(slot.name), floats);
      yield [slot, floats];
    }
  }
}
