/** Several ranks on the stand-in for CUDA, whose streams run nothing until something waits for them. */
import { join } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { allocateMatrix } from "../../src/backends/backend.ts";
import { cardOf } from "../../src/backends/cuda/backend.ts";
import { loadNccl, NcclSums, newNcclId } from "../../src/backends/cuda/nccl.ts";
import { checkNccl } from "../cuda/nccl-check.ts";
import { emulatedCudaEnvironment, emulatorCounts, openEmulated } from "../support/cuda.ts";
import { scratchFolder } from "../support/folders.ts";
import { LAUNCHERS, launch, needPrograms, trainingIn } from "../support/ranks.ts";
import { stepsOf, suiteFolder } from "../support/runs.ts";

afterEach(() => vi.unstubAllEnvs());

it("NCCL's stream sums every gradient once, after it is whole and before Adam", async (context) => {
  vi.stubEnv("DRAGOMAN_CUDA_PATH", emulatedCudaEnvironment(context).DRAGOMAN_CUDA_PATH);
  const gpu = await openEmulated(context, "float32");
  expect(await checkNccl(gpu, 3).finally(() => gpu.dispose())).toMatch(/^NCCL 2\./);
  expect(emulatorCounts().liveHandles).toBe(0);
});

it("a rank that fails aborts NCCL before it waits for a sum", async (context) => {
  vi.stubEnv("DRAGOMAN_CUDA_PATH", emulatedCudaEnvironment(context).DRAGOMAN_CUDA_PATH);
  const [gpu, nccl] = [await openEmulated(context, "float32"), await loadNccl()];
  const waitsAtAbort: number[] = [];
  const ncclCommAbort = (communicator: unknown) => {
    waitsAtAbort.push(emulatorCounts().streamSynchronizations);
    nccl.ncclCommAbort(communicator);
  };
  const sums = new NcclSums(cardOf(gpu), { ...nccl, ncclCommAbort }, newNcclId(nccl), 0, 2);
  sums.startSum(allocateMatrix(gpu, 1, 8));
  sums.finishSums();
  const waits = emulatorCounts().streamSynchronizations;
  gpu.dispose();
  expect([waitsAtAbort, emulatorCounts().liveHandles]).toEqual([[waits], 0]);
});

const folder = suiteFolder();
const training = trainingIn(folder);
const ON_GPU = "--device cuda --precision float32 --steps 5 --set dModel=32 --set heads=1";

function expectSameSteps(out: string): void {
  const figuresOf = (run: string) =>
    stepsOf(join(folder, run)).flatMap(({ loss, gradientNorm }) => [loss, gradientNorm]);
  expect(figuresOf(out)).toHaveLength(10);
  expect(figuresOf(out)).toEqual(figuresOf("alone").map((figure) => expect.closeTo(figure, 4)));
}

it("two ranks that share a card sum through MPI, and ranks with a card each through NCCL", async (context) => {
  const [launcher, environment] = [LAUNCHERS["Open MPI"], emulatedCudaEnvironment(context)];
  needPrograms(context, launcher[0]);
  await launch(training("alone", ON_GPU), environment).ended;
  const shared = await launch([...launcher, "-n", "2", ...training("shared", ON_GPU)], environment).ended;
  expect(shared).toMatchObject({ status: 0, printed: expect.stringMatching(/share a GPU.*through Open MPI/s) });
  expectSameSteps("shared");

  const rank = (bus: number) => ["-n", "1", "env", `EMULATED_CUDA_BUS=${bus}`, ...training("apart", ON_GPU)];
  const linked = { ...environment, EMULATED_CUDA_NCCL_FOLDER: scratchFolder() };
  const apart = await launch([...launcher, ...rank(1), ":", ...rank(2)], linked).ended;
  expect(apart).toMatchObject({ status: 0, printed: expect.stringContaining("2 ranks on 1 host, through NCCL 2.") });
  expectSameSteps("apart");
});
