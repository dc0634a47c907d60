import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { Backend } from "../../src/backends/backend.ts";
import { createReferenceBackend } from "../../src/backends/reference/backend.ts";
import { cpuVariants } from "../support/backends.ts";
import { failuresOf } from "./agreement.ts";
import { CASE_TABLE } from "./cases/table.ts";

it("has cases for every kernel", () => {
  expect(Object.keys(CASE_TABLE).sort()).toEqual(Object.keys(createReferenceBackend().kernels).sort());
});

// The reference takes part for the guards and strides, which it must respect like any other.
const backends = [{ name: "reference", open: async () => createReferenceBackend() }, ...(await cpuVariants())];

describe.each(backends)("$name", ({ open }) => {
  let backend: Backend;
  beforeAll(async () => {
    backend = await open(2);
  });
  afterAll(() => backend?.dispose());

  it.each(Object.entries(CASE_TABLE))("%s agrees with the reference", (_, cases) => {
    expect(failuresOf(cases, backend)).toEqual([]);
  });
});
