import { readFileSync } from "node:fs";
import { Uint8ArrayReader, Uint8ArrayWriter, ZipReader, ZipWriter } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { expect, it } from "vitest";
import { countOf, readFloats } from "../tensors.ts";
import { readTorchTensors } from "./torch-file.ts";

const SAVED = new Uint8Array(readFileSync(new URL("../../../test/fixtures/marian/zip.bin", import.meta.url)));

/** A file that starts as a zip archive does, and has `bytes` at `start`, with a hole between. */
function fileWith(bytes: Uint8Array, start = 0) {
  const file = {
    size: start + bytes.length,
    bytesRead: 0,
    async read(into, position) {
      file.bytesRead += into.length;
      for (let i = 0; i < into.length; i++) {
        into[i] = position + i < 4 ? SAVED[position + i] : (bytes[position + i - start] ?? 0);
      }
    },
  };
  return file;
}

async function repacked(options): Promise<Uint8Array> {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, ...options });
  for (const entry of await new ZipReader(new Uint8ArrayReader(SAVED), { useWebWorkers: false }).getEntries()) {
    await zip.add(entry.filename, new Uint8ArrayReader(new Uint8Array(await entry.arrayBuffer())));
  }
  return zip.close();
}

async function numbersIn(file) {
  const numbers = {};
  for (const [name, tensor] of await readTorchTensors(file)) {
    numbers[name] = new Float32Array(countOf(tensor.shape));
    await readFloats(file, tensor, numbers[name]);
  }
  return numbers;
}

it("finds tensors that lie past 4 GB, where they are", async () => {
  const offset = 5.5e9;
  const file = fileWith(await repacked({ level: 0, offset }), offset);
  const positions = Array.from((await readTorchTensors(file)).values(), ({ position }) => position);
  expect(Math.min(...positions)).toBeGreaterThan(offset);
  expect(file.bytesRead).toBeLessThan(2 ** 18);
  expect(await numbersIn(file)).toEqual(await numbersIn(fileWith(SAVED)));
});

it("refuses a file that was compressed, or cut off anywhere", async () => {
  await expect(readTorchTensors(fileWith(await repacked({ level: 6 })))).rejects.toThrow("it is compressed");
  for (const length of [3, 40, SAVED.length >> 1, SAVED.length - 1]) {
    await expect(readTorchTensors(fileWith(SAVED.subarray(0, length)))).rejects.toThrow("it is cut off");
  }
});
