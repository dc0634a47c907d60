/** A GPU that cannot be trusted or is too small, on the stand-in. */
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { afterEach, expect, it, type TestContext, vi } from "vitest";
import { nativeLibrary } from "../../src/backends/cpu/compile.ts";
import { errorsOn, mostErrorOn } from "../../src/backends/cuda/self-check.ts";
import { readSources } from "../../src/backends/sources.ts";
import { run } from "../support/cli.ts";
import { emulatedCudaEnvironment, openEmulated } from "../support/cuda.ts";
import { scratchFolder } from "../support/folders.ts";
import { forThisTest } from "../support/models.ts";

afterEach(() => vi.unstubAllEnvs());

/** The bundled model, on a card that has yet to be checked. Only the compiled kernels are shared with other tests. */
async function newMachine(context: TestContext) {
  const [environment, cache] = [emulatedCudaEnvironment(context), scratchFolder()];
  mkdirSync(join(environment.DRAGOMAN_CACHE, "cuda"), { recursive: true });
  symlinkSync(join(environment.DRAGOMAN_CACHE, "cuda"), join(cache, "cuda"));
  const native = await nativeLibrary();
  symlinkSync(native, join(cache, basename(native)));
  const translate = (device: string, settings = {}) =>
    run(cache, `translate --threads 1 --beam 1 --device ${device}`, "Where is the station?\n", {
      ...{ ...environment, DRAGOMAN_CACHE: cache, DRAGOMAN_CUDA_CHECK: "" },
      ...settings,
    });
  return { translate, verdicts: () => readdirSync(join(cache, "cuda-checks")) };
}

const BROKEN = { EMULATED_CUDA_BROKEN_KERNEL: "attend_cache" };
let onCpu: ReturnType<typeof run> | undefined;

it.for([
  ["a broken kernel", BROKEN, /failed its check against the CPU \(wrong in attention\); use --device cpu/],
  ["too little memory for the model", { EMULATED_CUDA_MEMORY_BYTES: `${72 * 2 ** 20}` }, /model does not fit/],
  ["too little memory for anything", { EMULATED_CUDA_MEMORY_BYTES: `${2 ** 20}` }, /its memory is full/],
  ["an old card", { EMULATED_CUDA_CAPABILITY: "75" }, /compute capability 7\.5/],
] as const)("with %s, auto takes the CPU and cuda fails, and both say why", async ([, settings, reason], context) => {
  const { translate } = await newMachine(context);
  onCpu ??= translate("auto", { EMULATED_CUDA_NO_DEVICE: "1" });
  const [expected, auto] = [await onCpu, await translate("auto", settings)];
  expect(expected.stdout).toMatch(/\w/);
  expect([auto.status, auto.stdout]).toEqual([0, expected.stdout]);
  const [line] = /^Not using the GPU: .*\n/m.exec(auto.stderr) ?? [""];
  expect(line).toMatch(reason);
  expect(auto.stderr.replace(line, "")).toBe(expected.stderr);

  const named = await translate("cuda", settings);
  expect(named).toMatchObject({ status: 1, stdout: "", stderr: expect.stringMatching(reason) });
});

it("a sound card is used, and checked again only with another driver", async (context) => {
  const { translate, verdicts } = await newMachine(context);
  onCpu ??= translate("auto", { EMULATED_CUDA_NO_DEVICE: "1" });
  const { stdout } = await onCpu;
  // Translating never calls this kernel, so only the check can tell.
  const broken = { EMULATED_CUDA_BROKEN_KERNEL: "adam" };
  for (const settings of [{}, broken]) {
    expect(await translate("auto", settings)).toMatchObject({
      stdout,
      stderr: expect.stringContaining("Device: cuda"),
    });
  }
  const updated = await translate("auto", { ...broken, EMULATED_CUDA_DRIVER_VERSION: "13990" });
  expect([updated.stderr, verdicts().length]).toEqual([expect.stringContaining("wrong in Adam"), 2]);
});

it("the self-check notices any kernel that does nothing", async (context) => {
  const gpu = forThisTest(await openEmulated(context, "bfloat16"));
  const kernels = new Set(
    Object.values(readSources("cuda"))
      .join()
      .match(/(?<=^KERNEL\()(?!split_)\w+/gm),
  );
  kernels.delete("multiply"); // only for shapes that cuBLASLt refuses
  expect(kernels.size).toBeGreaterThan(15);
  const unnoticed = [...kernels].filter((kernel) => {
    vi.stubEnv("EMULATED_CUDA_BROKEN_KERNEL", kernel);
    return errorsOn(gpu).every(([, error]) => error <= mostErrorOn(gpu));
  });
  expect(unnoticed).toEqual([]);
});
