import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { Backend } from "../../src/backends/backend.ts";
import { createReferenceBackend } from "../../src/backends/reference/backend.ts";
import { cpuVariants } from "../support/backends.ts";
import { CASE_TABLE } from "./cases/table.ts";
import { assertAgreement, type Case, runCase } from "./harness.ts";
import { LAYOUTS, type Result } from "./stage.ts";

const reference = createReferenceBackend();
const answers = new Map<Case, Map<string, Result>>();

function answerTo(kernelCase: Case): Map<string, Result> {
  const answer = answers.get(kernelCase) ?? runCase(kernelCase, reference, "dense");
  answers.set(kernelCase, answer);
  return answer;
}

/** Tries every case, so that one run shows which sizes fail and which do not. */
function failuresOf(cases: Case[], backend: Backend): string[] {
  return cases.flatMap((kernelCase) =>
    LAYOUTS.flatMap((layout) => {
      try {
        assertAgreement(runCase(kernelCase, backend, layout), answerTo(kernelCase));
        return [];
      } catch (error) {
        return [`${kernelCase.name} (${layout}): ${error}`];
      }
    }),
  );
}

it("has cases for every kernel", () => {
  expect(Object.keys(CASE_TABLE).sort()).toEqual(Object.keys(reference.kernels).sort());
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
