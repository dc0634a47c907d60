/**
 * A tiny Marian model that test/peers/marian_peer.py had transformers build, with the same weights in three files.
 * It has ReLU, its end token in the middle of the vocabulary, a start row that is not zero, and a logit bias. In the two
 * PyTorch files the layers' tensors are transposed views of one storage.
 */
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { encodeHeader, headerLength, PREFIX_BYTES } from "../../src/store/safetensors.ts";
import { bytesIn, type TensorType } from "../../src/store/tensors.ts";
import { scratchFolder } from "./folders.ts";

const fixture = (path: string): string => fileURLToPath(new URL(`../fixtures/${path}`, import.meta.url));

export const OWN_MODEL = fixture("format-1/run");

/** The logits that transformers gave for the examples. */
export const RECORDED = JSON.parse(readFileSync(fixture("marian/recorded.json"), "utf8"));

export const WEIGHT_FILES = {
  safetensors: ["model.safetensors", "model.safetensors"],
  zip: ["zip.bin", "pytorch_model.bin"],
  stream: ["stream.bin", "pytorch_model.bin"],
} as const;

export function marianFolder(layout: keyof typeof WEIGHT_FILES = "safetensors"): string {
  const folder = scratchFolder();
  const settings = ["config", "generation_config", "tokenizer_config", "vocab"].map((name) => `${name}.json`);
  for (const [from, to] of [...settings.map((name) => [name, name]), WEIGHT_FILES[layout]]) {
    copyFileSync(fixture(`marian/${from}`), join(folder, to));
  }
  for (const side of ["source", "target"]) copyFileSync(join(OWN_MODEL, "subwords.spm"), join(folder, `${side}.spm`));
  return folder;
}

type Tensors = Record<string, TensorType & { numbers: Float32Array | Uint16Array }>;

/** Writes a folder's float32 safetensors file again, as `change` leaves or returns its tensors. */
export function changeTensors(folder: string, change: (tensors: Tensors) => Tensors | undefined): void {
  const path = join(folder, "model.safetensors");
  const file = readFileSync(path);
  const start = PREFIX_BYTES + headerLength(file, file.length);
  const { __metadata__: _, ...entries } = JSON.parse(file.toString("utf8", PREFIX_BYTES, start));
  const found: Tensors = {};
  for (const [name, { dtype, shape, data_offsets: offsets }] of Object.entries(entries)) {
    const bytes = Uint8Array.from(file.subarray(start + offsets[0], start + offsets[1]));
    found[name] = { dtype, shape, numbers: new Float32Array(bytes.buffer) };
  }
  const tensors = change(found) ?? found;
  const { bytes, offsets } = encodeHeader(new Map(Object.entries(tensors)), {});
  writeFileSync(path, Buffer.concat([bytes, ...[...offsets.keys()].map((name) => bytesIn(tensors[name].numbers))]));
}
