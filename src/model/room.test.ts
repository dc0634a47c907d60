import { expect, it } from "vitest";
import { ARCHITECTURES } from "../../test/support/architectures.ts";
import { TOY } from "../../test/support/models.ts";
import { createReferenceBackend } from "../backends/reference/backend.ts";
import { stretchesOf } from "./buffers.ts";
import { Layout } from "./layout.ts";
import { loadTransformer } from "./load.ts";
import { checkRoom } from "./room.ts";

const MADLAD = {
  ...{ ...TOY, ...ARCHITECTURES.flan, distanceBuckets: 32, vocabSize: 256_000, encoderLayers: 32, decoderLayers: 32 },
  ...{ dModel: 1024, dFF: 8192, heads: 16, dK: 128, dV: 128 },
};

it("lays out a model of three billion parameters, in stretches that a kernel can count", () => {
  const { parameterCount } = new Layout(MADLAD);
  expect(parameterCount / 1e9).toBeCloseTo(2.94, 2);
  const stretches = stretchesOf({
    type: "float32",
    address: 64,
    rows: 1,
    columns: parameterCount,
    stride: parameterCount,
  });
  expect(stretches.map(({ address, columns }) => [address, columns])).toEqual([
    [64, 2 ** 30],
    [64 + 2 ** 32, 2 ** 30],
    [64 + 2 ** 33, parameterCount - 2 ** 31],
  ]);
});

it("says what a model needs, and what would fit", () => {
  checkRoom(MADLAD, "int8", 8e9);
  expect(() => checkRoom(MADLAD, "float32", 8e9, "m")).toThrow(
    /^m is too large.*11\.8 GB.*8 GB\. Use the precision int8/,
  );
  expect(() => checkRoom(MADLAD, "training", 16e9)).toThrow("47 GB to train");
});

it("refuses a model that is too large before it reads any of it", async () => {
  const source = { config: MADLAD, precision: "int8", readWeights: () => expect.unreachable() } as const;
  await expect(loadTransformer(source, { ...createReferenceBackend(), memoryBytes: 1e9 })).rejects.toThrow(/too large/);
});
