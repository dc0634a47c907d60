// Training and translating on the stand-in for CUDA, whose stream runs nothing until the host waits for it.
import { afterEach, describe, expect, it, type TestContext, vi } from "vitest";
import { Translator } from "../../src/translate/translator.ts";
import { copier, copies, gradientError } from "../cuda/copying.ts";
import { emulatedCudaEnvironment, emulatorCounts, openEmulated } from "../support/cuda.ts";
import { scratchFolder } from "../support/folders.ts";
import { expectClose, forThisTest } from "../support/models.ts";
import { logOf, PAIRS, stepsOf, suiteFolder, trainSmall, weightsOf } from "../support/runs.ts";

afterEach(() => vi.unstubAllEnvs());

function useStandIn(context: TestContext): void {
  for (const [name, value] of Object.entries(emulatedCudaEnvironment(context))) vi.stubEnv(name, value);
}

const limitMemoryTo = (bytes: number) => vi.stubEnv("EMULATED_CUDA_MEMORY_BYTES", String(Math.round(bytes)));

const SHORT = { dModel: 32, heads: 1, batchTokens: 64, steps: 12, checkpointEvery: 4, validation: false };
const upTo = (last: number) => Array.from({ length: last }, (_, i) => i + 1);
const untimed = (run: string) => logOf(run).map(({ seconds: _, ...line }) => line);

async function abortAt(last: number, out: string, options: object): Promise<void> {
  const controller = new AbortController();
  const onProgress = ({ step }) => step === last && controller.abort(new Error("enough"));
  await expect(trainSmall(out, { ...options, signal: controller.signal, onProgress })).rejects.toThrow("enough");
}

it("moves a checkpoint from the CPU to the GPU and back", async (context) => {
  const [whole, moved] = [scratchFolder(), scratchFolder()];
  const onCpu = { ...SHORT, device: "cpu" } as const;
  emulatedCudaEnvironment(context);
  await trainSmall(whole, onCpu);
  await abortAt(3, moved, onCpu);
  useStandIn(context);
  await abortAt(8, moved, { ...SHORT, device: "cuda", precision: "float32" });
  vi.unstubAllEnvs();
  expect((await trainSmall(moved, onCpu)).notices).toContain("Resuming after step 8.");
  const [actual, expected] = [moved, whole].map((run) => stepsOf(run).map(({ loss }) => loss));
  expectClose(actual, expected, 1e-4);
});

describe("with the GPU one step ahead", () => {
  const options = { ...SHORT, device: "cuda", validation: true, valid: PAIRS.slice(0, 1), validateEvery: 10 } as const;
  const whole = suiteFolder();
  const reported: number[] = [];
  let trained: Promise<unknown>;

  async function trainWhole(context: TestContext): Promise<void> {
    useStandIn(context);
    trained ??= trainSmall(whole, { ...options, onProgress: ({ step }) => reported.push(step) });
    await trained;
  }

  it("logs every step once and in order, each with its own figures", async (context) => {
    await trainWhole(context);
    expect(reported).toEqual(upTo(12));
    expect(logOf(whole).map(({ step }) => step)).toEqual([...upTo(10), 10, 11, 12]);

    vi.unstubAllEnvs();
    const onCpu = scratchFolder();
    await trainSmall(onCpu, { ...options, device: "cpu" });
    const columnOf = (run: string, key: string) => stepsOf(run).map((line) => line[key]);
    for (const key of ["learningRate", "targetTokens"]) expect(columnOf(whole, key)).toEqual(columnOf(onCpu, key));
    expectClose(columnOf(whole, "loss"), columnOf(onCpu, "loss"), 0.02);
  });

  // When step 5 is reported, step 6 is already queued. Step 8 is waited for, because it is saved.
  it.for([
    [5, 6],
    [8, 8],
  ])("resumes an abort at step %i after step %i, and ends as if it had not stopped", async ([last, saved], context) => {
    await trainWhole(context);
    const out = scratchFolder();
    await abortAt(last, out, options);
    expect((await trainSmall(out, options)).notices).toContain(`Resuming after step ${saved}.`);
    expect(untimed(out)).toEqual(untimed(whole));
    expect(weightsOf(out).equals(weightsOf(whole))).toBe(true);
  });

  it("neither drains the stream nor looks up algorithms in steady steps", async (context) => {
    useStandIn(context);
    const counts = [];
    const onProgress = () => counts.push(emulatorCounts());
    await trainSmall(scratchFolder(), { ...SHORT, device: "cuda", steps: 40, checkpointEvery: 100, onProgress });
    const steady = counts.slice(24, 39);
    const growthOf = (name: string) => steady.at(-1)[name] - steady[0][name];
    expect(growthOf("products")).toBeGreaterThan(0);
    expect([growthOf("streamSynchronizations"), growthOf("heuristicLookUps"), growthOf("liveHandles")]).toEqual([
      0, 0, 0,
    ]);
    expect(Math.min(...steady.map(({ queued }) => queued))).toBeGreaterThan(50);
  });
});

describe("on a card with little memory", () => {
  it("splits a batch, and gets the same gradients", async (context) => {
    const gpu = forThisTest(await openEmulated(context, "float32"));
    const notices: string[] = [];
    // Dropout's masks follow the parts.
    const settings = { dropout: 0, attentionDropout: 0 };
    const [roomy, cramped] = [copier(gpu, settings), copier(gpu, settings, (notice) => notices.push(notice))];
    const batch = copies(1, [17, 9, 20, 16, 7, 15, 14, 9, 11, 13, 8, 12]);
    await roomy.crossEntropy(batch.slice(0, 1)); // the backend's own memory is now taken
    const before = emulatorCounts().allocatedBytes;
    await roomy.addGradients(batch, 1);
    const after = emulatorCounts().allocatedBytes;

    // Enough for the forward pass to end, so that some gradients have been added when the memory runs out.
    limitMemoryTo(after + 0.9 * (after - before));
    await cramped.addGradients(batch, 1);
    expect(notices[0]).toContain("ran out of memory");
    expect(gradientError(cramped, roomy).error).toBeLessThan(1e-5);
  });

  it("splits a search, and gets the CPU's translations", async (context) => {
    const model = scratchFolder();
    emulatedCudaEnvironment(context);
    await trainSmall(model, { ...SHORT, device: "cpu", steps: 150, batchTokens: 256, checkpointEvery: 150 });
    const sources = PAIRS.slice(0, 12).map(([source]) => source);

    async function translate(device: "cpu" | "cuda") {
      const translator = await Translator.load(model, { device, precision: "float32", threads: 1 });
      const allocated = () => emulatorCounts().allocatedBytes;
      try {
        await translator.translate(sources[0], { maxLength: 1 });
        const before = allocated();
        let batches = 0;
        const found = await translator.translate(sources, { maxLength: 10, onProgress: () => batches++ });
        return { texts: found.map(({ text }) => text), batches, before, after: allocated() };
      } finally {
        await translator.dispose();
      }
    }

    const { texts } = await translate("cpu");
    expect(new Set(texts).size).toBeGreaterThan(6);
    useStandIn(context);
    const roomy = await translate("cuda");
    expect(roomy).toMatchObject({ texts, batches: 1 });
    limitMemoryTo((roomy.before + roomy.after) / 2);
    const cramped = await translate("cuda");
    expect(cramped.texts).toEqual(texts);
    expect(cramped.batches).toBeGreaterThan(1);
  });
});
