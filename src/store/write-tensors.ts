import { writeSync } from "node:fs";
import { open } from "node:fs/promises";
import { openDiskFile } from "./disk-folder.ts";
import { encodeHeader } from "./safetensors.ts";
import { bytesIn, type TensorType } from "./tensors.ts";

/** Has written the numbers by the time it returns. */
type PutTensor = (name: string, numbers: ArrayBufferView) => void;

/** Writes a safetensors file with a checksum, and flushes it. `fill` gives each tensor once, in any order. */
export async function writeTensors(
  path: string,
  types: ReadonlyMap<string, TensorType>,
  metadata: Readonly<Record<string, string>>,
  fill: (put: PutTensor) => Promise<void>,
): Promise<void> {
  const headerWith = (dragomanSha256: string) => encodeHeader(types, { ...metadata, dragomanSha256 });
  const { bytes: header, offsets } = headerWith("0".repeat(64));
  const file = await open(path, "w");
  const writeAt = (position: number, bytes: Uint8Array): void => {
    for (let done = 0; done < bytes.length; ) {
      done += writeSync(file.fd, bytes, done, Math.min(bytes.length - done, 2 ** 30), position + done);
    }
  };
  try {
    await fill((name, numbers) => {
      const offset = offsets.get(name);
      if (offset === undefined) throw new RangeError(`${name} has no place in ${path}`);
      writeAt(header.length + offset, bytesIn(numbers));
    });
    const written = await openDiskFile(path);
    writeAt(0, headerWith(await written.sha256(header.length).finally(written.close)).bytes);
    await file.sync();
  } finally {
    await file.close();
  }
}
