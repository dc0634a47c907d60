/** The CPU's product in bfloat16. All its matrices are float32, and only the factors are rounded. */
import { expect, it, onTestFinished, type TestContext } from "vitest";
import { createNativeBackend } from "../../src/backends/cpu/native.ts";
import { loadNativeLibrary } from "../../src/backends/cpu/native-library.ts";
import { createReferenceBackend } from "../../src/backends/reference/backend.ts";
import { multiply } from "./cases/multiply.ts";
import { assertAgreement, runCase } from "./harness.ts";
import { roundedToBfloat16, type Stage } from "./stage.ts";

async function open(context: TestContext) {
  const library = await loadNativeLibrary().catch(() => undefined);
  if (!library?.hasBfloat16) return context.skip("this machine has no AVX-512 BF16, or no compiler");
  const backend = createNativeBackend(library, "avx512", 2, "bfloat16");
  onTestFinished(() => backend.dispose());
  return backend;
}

it("agrees with the reference on factors that bfloat16 holds", async (context) => {
  const [backend, reference] = [await open(context), createReferenceBackend()];
  for (const kernelCase of multiply) {
    const answers = runCase(kernelCase, reference, "dense", {});
    const unrounded = new Map([...answers].map(([name, answer]) => [name, { ...answer, narrow: false }]));
    expect(
      () => assertAgreement(runCase(kernelCase, backend, "strided", {}), unrounded),
      kernelCase.name,
    ).not.toThrow();
  }
});

it.for([{}, { transposeA: true }, { transposeB: true }])(
  "rounds both factors to nearest, with %o",
  async (flags, context) => {
    const numbers = Array.from({ length: 37 }, (_, i) => Math.sin(i + 1));
    const run = (stage: Stage) => {
      const diagonal = (name: string) => stage.real.input(name, 37, 37, (_, r, c) => (r === c ? numbers[r] : 0));
      stage.kernels.multiply({ a: diagonal("a"), b: diagonal("b"), out: stage.real.output("out", 37, 37), ...flags });
    };
    const out = runCase({ run }, await open(context), "dense").get("out").numbers;
    expect(numbers.map((_, i) => out[38 * i])).toEqual([...roundedToBfloat16(numbers)].map((x) => x * x));
  },
);
