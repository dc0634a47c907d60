import { expect, it } from "vitest";
import type { Kernels } from "../../src/backends/kernels.ts";
import { bytesOf, columnsOf, type Matrix } from "../../src/backends/matrix.ts";
import { createReferenceBackend } from "../../src/backends/reference/backend.ts";
import { assertAgreement, runCase } from "./harness.ts";
import { roundedToBfloat16, type Stage } from "./stage.ts";

const backend = createReferenceBackend();

type Copy = (kernels: Kernels, out: Matrix, x: Matrix) => void;

const copy: Copy = (kernels, out, x) => kernels.blend(out, 0, x, 1);
const shifted = (matrix: Matrix, by: number) => ({ ...matrix, address: matrix.address + bytesOf(matrix.type, by) });

function resultsOf(kernel: Copy) {
  const run = (stage: Stage) =>
    kernel(stage.kernels, stage.working.output("out", 2, 3), stage.working.input("x", 2, 3));
  return runCase({ run }, backend, "strided");
}

it.each<[string, Copy, string]>([
  ["is slightly off", (k, out, x) => k.blend(out, 0, x, 1.0001), "not within"],
  ["reads its output", (k, out, x) => k.blend(out, 1e-30, x, 1), "out[0, 0] is NaN"],
  ["leaves a column out", (k, out, x) => copy(k, columnsOf(out, 0, 2), columnsOf(x, 0, 2)), "out[0, 2] is NaN"],
  ["reads past a row", (k, out, x) => copy(k, out, { ...x, stride: x.stride + 1 }), "out[1, 0] is"],
  ["writes before its output", (k, out) => k.fill(shifted(out, -1), 0), "out[0, -1] was written to"],
  ["writes between rows", (k, out) => k.fill(shifted(out, 1), 0), "out[0, 3] was written to"],
  ["adds after its output", (k, out, x) => k.blend(shifted(out, out.stride), 1, x, 1), "out[1, 4] was written to"],
  ["changes its input", (k, _, x) => k.fill(x, 0), "x[0, 0] was written to"],
])("catches a kernel that %s", (_, faulty, message) => {
  expect(() => assertAgreement(resultsOf(faulty), resultsOf(copy))).toThrow(message);
});

it("allows a bfloat16 result its rounding and no more", () => {
  const run = (stage: Stage) =>
    stage.kernels.blend(stage.working.output("out", 9, 9), 0, stage.working.input("x", 9, 9), 0.3);
  const answers = runCase({ run }, backend, "dense", {});
  const out = answers.get("out");
  const check = (numbers) => () => assertAgreement(new Map([["out", { ...out, numbers }]]), answers);
  const cutShort = new Uint32Array(Float32Array.from(out.numbers).buffer).map((bits) => bits & 0xffff0000);
  expect(check(roundedToBfloat16(out.numbers))).not.toThrow();
  expect(check(new Float32Array(cutShort.buffer))).toThrow("not within");
});
