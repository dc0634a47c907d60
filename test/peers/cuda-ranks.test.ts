/** Several ranks on the stand-in for CUDA, whose streams run nothing until something waits for them. */
import { join } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { checkNccl } from "../cuda/nccl-check.ts";
import { emulatedCudaEnvironment, emulatorCounts, openEmulated } from "../support/cuda.ts";
import { LAUNCHERS, launch, needPrograms, trainingIn } from "../support/ranks.ts";
import { stepsOf, suiteFolder } from "../support/runs.ts";

afterEach(() => vi.unstubAllEnvs());

it("NCCL's stream sums every gradient once, after it is whole and before Adam", async (context) => {
  vi.stubEnv("DRAGOMAN_CUDA_PATH", emulatedCudaEnvironment(context).DRAGOMAN_CUDA_PATH);
  const gpu = await openEmulated(context, "float32");
  expect(await checkNccl(gpu, 3).finally(() => gpu.dispose())).toMatch(/^NCCL 2\./);
  expect(emulatorCounts().liveHandles).toBe(0);
});

const folder = suiteFolder();
const training = trainingIn(folder);
const ON_GPU = "--device cuda --precision float32 --steps 5 --set dModel=32 --set heads=1";

it("two ranks that share a card sum through MPI, and ranks with a card each through NCCL", async (context) => {
  const [launcher, environment] = [LAUNCHERS["Open MPI"], emulatedCudaEnvironment(context)];
  needPrograms(context, launcher[0]);
  await launch(training("alone", ON_GPU), environment).ended;
  const shared = await launch([...launcher, "-n", "2", ...training("shared", ON_GPU)], environment).ended;
  expect(shared).toMatchObject({ status: 0, printed: expect.stringMatching(/share a GPU.*through Open MPI/s) });
  expect(stepsOf(join(folder, "shared"))).toMatchObject(
    stepsOf(join(folder, "alone")).map(({ loss }) => ({ loss: expect.closeTo(loss, 4) })),
  );

  const rank = (bus: number) => ["-n", "1", "env", `EMULATED_CUDA_BUS=${bus}`, ...training("apart", ON_GPU)];
  const apart = await launch([...launcher, ...rank(1), ":", ...rank(2)], environment).ended;
  expect(apart).toMatchObject({ status: 0, printed: expect.stringContaining("2 ranks on 1 host, through NCCL 2.") });
});
