/** A flat buffer of parameters as a safetensors file. One tensor at a time is on the host. */
import { basename, dirname } from "node:path";
import { type Backend, read, write } from "../backends/backend.ts";
import type { Matrix } from "../backends/matrix.ts";
import { toFloats } from "../backends/quantize.ts";
import { giveWay } from "../base/pacing.ts";
import { type Layout, viewOf } from "../model/layout.ts";
import { diskFolder } from "./disk-folder.ts";
import { streamFile } from "./folder.ts";
import { readSlots, storedTypes } from "./weights-file.ts";
import { writeTensors } from "./write-tensors.ts";

/** A buffer, with what is needed to reach its parameters. */
export interface DeviceBuffer {
  readonly backend: Backend;
  readonly layout: Layout;
  readonly buffer: Matrix;
}

export function saveBuffer(path: string, { backend, layout, buffer }: DeviceBuffer): Promise<void> {
  return writeTensors(path, storedTypes(layout.slots, "float32"), {}, async (put) => {
    for (const slot of layout.slots) {
      const numbers = read(backend, viewOf(buffer, slot));
      put(slot.name, numbers instanceof Float32Array ? numbers : new Float32Array(numbers));
      await giveWay();
    }
  });
}

/** `remedy` is a sentence for when the file is missing or damaged. */
export async function loadBuffer(
  path: string,
  { backend, layout, buffer }: DeviceBuffer,
  remedy: string,
): Promise<void> {
  const slots = streamFile(diskFolder(dirname(path)), basename(path), remedy, (file) => readSlots(file, layout.slots));
  for await (const [slot, numbers] of slots) write(backend, viewOf(buffer, slot), toFloats(numbers));
}
