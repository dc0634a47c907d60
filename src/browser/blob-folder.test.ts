import { createHash, randomBytes } from "node:crypto";
import { expect, it, vi } from "vitest";
import { readRange } from "../store/folder.ts";
import { blobFolder } from "./blob-folder.ts";

const open = (bytes: Uint8Array) => blobFolder("model", async () => new Blob([bytes])).open("weights");

it("reads ranges in any order, across the edge of its window", async () => {
  const bytes = randomBytes(2 ** 23 + 1000);
  const file = await open(bytes);
  for (const position of [2 ** 23 + 900, 5, 2 ** 23 - 50, 2 ** 23 + 1, 2 ** 23 - 100]) {
    expect(Buffer.from(await readRange(file, position, 100))).toEqual(bytes.subarray(position, position + 100));
  }
});

it("hashes alike with crypto.subtle and without it, as on plain HTTP", async ({ onTestFinished }) => {
  const bytes = randomBytes(1000);
  const [file, expected] = [await open(bytes), createHash("sha256").update(bytes.subarray(7)).digest("hex")];
  expect(await file.sha256(7)).toBe(expected);
  vi.stubGlobal("crypto", {});
  onTestFinished(() => void vi.unstubAllGlobals());
  expect(await file.sha256(7)).toBe(expected);
});
