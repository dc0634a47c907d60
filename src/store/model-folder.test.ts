import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { scratchFolder } from "../../test/support/folders.ts";
import {
  changeFile,
  changeJson,
  flipLastBit,
  refusal,
  suiteFolder,
  trainSmall,
  weightsOf,
} from "../../test/support/runs.ts";
import { openBackend } from "../backends/devices.ts";
import { DragomanError } from "../base/errors.ts";
import { Layout } from "../model/layout.ts";
import { Translator } from "../translate/translator.ts";
import { loadBuffer, saveBuffer } from "./buffer-file.ts";
import { saveConfigAndSubwords } from "./model-folder.ts";
import { openModel } from "./open.ts";

const model = suiteFolder();
beforeAll(() => trainSmall(model, { steps: 1, validation: false }).then(() => {}));

async function emptyBuffer() {
  const backend = await openBackend({ threads: 1 });
  onTestFinished(() => backend.dispose());
  const layout = new Layout((await openModel(model)).config);
  return { backend, layout, buffer: layout.allocate(backend) };
}

it("writes again, byte for byte, the model that it read", async () => {
  const [copy, buffer] = [scratchFolder(), await emptyBuffer()];
  await loadBuffer(join(model, "model.safetensors"), buffer, "");
  await saveConfigAndSubwords(copy, await openModel(model));
  await saveBuffer(join(copy, "model.safetensors"), buffer);
  for (const file of ["config.json", "subwords.spm", "model.safetensors"]) {
    expect(readFileSync(join(copy, file)).equals(readFileSync(join(model, file))), file).toBe(true);
  }
});

const halve = (path) => changeFile(path, (bytes) => bytes.subarray(0, bytes.length >> 1));
const flip = (path) => changeFile(path, flipLastBit);
const set = (changes) => (path) => changeJson(path, changes);

it.each([
  ["model.safetensors", "cut off", halve, /model\.safetensors is damaged/],
  ["model.safetensors", "empty", (path) => writeFileSync(path, ""), /cut off/],
  ["model.safetensors", "wrong in one bit", flip, /checksum/],
  ["model.safetensors", "missing", rmSync, /model\.safetensors is missing/],
  ["subwords.spm", "wrong in one bit", flip, /subwords\.spm is damaged/],
  ["subwords.spm", "missing", rmSync, /subwords\.spm is missing/],
  ["config.json", "cut off", halve, /config\.json is damaged/],
  ["config.json", "not JSON", (path) => writeFileSync(path, "a:\n  b\n"), /config\.json is damaged/],
  ["config.json", "missing", rmSync, /has no config\.json/],
  ["config.json", "newer", set({ formatVersion: 99, experts: 8 }), /version 99.*Upgrade/],
  ["config.json", "of another width", set({ dFF: 64 }), /config calls for/],
  ["config.json", "of a deeper model", set({ decoderLayers: 2 }), /lacks the tensor/],
  ["config.json", "of another vocabulary", set({ vocabSize: 401 }), /400 subwords.*says 401/],
  ["config.json", "of a model of gigabytes", set({ dModel: 8192, dFF: 50_000 }), /config calls for/],
  [
    "config.json",
    "beyond any memory",
    set({ dModel: 16_384, dFF: 65_536, encoderLayers: 256 }),
    /config calls for F32 \[400, 16384\]/,
  ],
  ["config.json", "out of range", set({ maxPositions: 1e15 }), /"maxPositions" must be/],
])("refuses a model whose %s is %s", async (file, _, damage, message) => {
  const copy = scratchFolder();
  cpSync(model, copy, { recursive: true });
  damage(join(copy, file));
  expect(await refusal(Translator.load(copy, { threads: 1 }))).toMatch(message);
});

it("either refuses damaged weights or reads the right numbers", async () => {
  const [path, buffer, whole] = [join(scratchFolder(), "weights"), await emptyBuffer(), weightsOf(model)];
  const headerEnd = 8 + whole.readUInt32LE(0);
  const place = fc.oneof(fc.nat(7), fc.nat(headerEnd), fc.nat(whole.length - 1));
  const damaged = fc.oneof(
    fc.tuple(place, fc.nat(7)).map(([at, bit]) => whole.with(at, whole[at] ^ (1 << bit))),
    place.map((at) => whole.subarray(0, at)),
    fc.uint8Array(),
  );
  const property = fc.asyncProperty(damaged, async (bytes) => {
    writeFileSync(path, bytes);
    const error = await loadBuffer(path, buffer, "").catch((thrown) => thrown);
    if (error) return error instanceof DragomanError;
    await saveBuffer(path, buffer);
    return readFileSync(path).equals(whole);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
