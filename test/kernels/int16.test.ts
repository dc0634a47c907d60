/** The CPU's product in int16. All its matrices are float32, and only the factors are rounded. */
import { describe, expect, it } from "vitest";
import { createNativeBackend } from "../../src/backends/cpu/native.ts";
import { loadNativeLibrary } from "../../src/backends/cpu/native-library.ts";
import { createReferenceBackend } from "../../src/backends/reference/backend.ts";
import { forThisTest } from "../support/models.ts";
import { multiply } from "./cases/multiply.ts";
import { assertAgreement, runCase } from "./harness.ts";
import type { Stage } from "./stage.ts";

const library = await loadNativeLibrary().catch(() => undefined);
const sets = library?.instructionSets.filter((set) => set.startsWith("avx")) ?? [];

it.skipIf(!library)("is refused by the portable kernels, with a remedy", () => {
  expect(() => createNativeBackend(library, "portable", 1, "int16")).toThrow(/needs a processor with AVX2.*float32/);
});

if (sets.length === 0) it.skip("needs AVX2, and a compiler");

describe.each(sets)("%s", (set) => {
  const open = (threads = 2) => forThisTest(createNativeBackend(library, set, threads, "int16"));

  it("agrees with the reference", () => {
    const [backend, reference] = [open(), createReferenceBackend()];
    for (const kernelCase of multiply) {
      const answers = [...runCase(kernelCase, reference, "dense")];
      const loose = new Map(answers.map(([name, answer]) => [name, { ...answer, tolerance: 1.5e-3 }]));
      expect(() => assertAgreement(runCase(kernelCase, backend, "strided"), loose), kernelCase.name).not.toThrow();
    }
  });

  describe.each([{}, { transposeA: true }, { transposeB: true }])("with %o", (flags) => {
    const [SIDE, DEPTH] = [53, 512];
    /** The rows of A B, where `a` and `b` give a number from its noise, its row of A or column of B, and its k. */
    function productOf(a, b, backend = open()) {
      const run = (stage: Stage) => {
        const factor = (name, numbers, isByDepth) =>
          isByDepth
            ? stage.real.input(name, DEPTH, SIDE, (noise, k, i) => numbers(noise, i, k))
            : stage.real.input(name, SIDE, DEPTH, numbers);
        const factors = { a: factor("a", a, flags.transposeA), b: factor("b", b, !flags.transposeB) };
        stage.kernels.multiply({ ...factors, out: stage.real.output("out", SIDE, SIDE), ...flags });
      };
      const { numbers } = runCase({ run }, backend, "dense").get("out");
      return Array.from({ length: SIDE }, (_, row) => [...numbers.subarray(row * SIDE, (row + 1) * SIDE)]);
    }
    const noise = (x) => x;

    it("is as exact for a small row or column as for a large one beside it", () => {
      const size = (i) => 2 ** ((i % 7) * 10 - 36);
      const scaled = (x, i) => x * size(i);
      const expected = productOf(noise, noise).map((row, r) => row.map((x, c) => x * size(r) * size(c)));
      expect(productOf(scaled, scaled)).toEqual(expected);
    });

    it("holds the largest sums and the largest numbers", () => {
      const [even, single] = [(_, i) => (-1) ** i, (_, i, k) => (k === 7 ? (-1) ** i : 0)];
      for (const [numbers, sum] of [
        [even, DEPTH],
        [single, 1],
      ]) {
        const errors = productOf(numbers, numbers).flatMap((row, r) => row.map((x, c) => x / sum - (-1) ** (r + c)));
        expect(Math.max(...errors.map(Math.abs))).toBeLessThan(1e-3);
      }
    });

    it("gives zeros for zeros, and lets no infinity or NaN pass as a number", () => {
      const odd = (x, i, k) => (i === 0 ? 0 : k === 9 && i < 3 ? [Infinity, Number.NaN][i - 1] : x);
      const [zeros, infinite, notANumber, plain] = productOf(odd, noise);
      expect(zeros.every((x) => x === 0) && plain.every(Number.isFinite)).toBe(true);
      expect([...infinite, ...notANumber].filter(Number.isFinite)).toEqual([]);
      expect(productOf(noise, odd)[5].slice(0, 4).map(Number.isFinite)).toEqual([true, false, false, true]);
    });

    it("gives the same bits for any number of threads", () => {
      expect(productOf(noise, noise, open(3))).toEqual(productOf(noise, noise, open(1)));
    });
  });
});
