/** The stand-in notices the mistakes that it is there for. */
import { afterEach, describe, expect, it, onTestFinished, type TestContext, vi } from "vitest";
import { CONSTANTS } from "../../src/backends/cuda/api.ts";
import { Card } from "../../src/backends/cuda/card.ts";
import { Compiler } from "../../src/backends/cuda/compiler.ts";
import { Graphs } from "../../src/backends/cuda/graphs.ts";
import { identify } from "../../src/backends/cuda/identity.ts";
import { Launcher } from "../../src/backends/cuda/launcher.ts";
import { loadCudaLibraries, startDriver } from "../../src/backends/cuda/load.ts";
import { Transfers } from "../../src/backends/cuda/transfers.ts";
import { readSources } from "../../src/backends/sources.ts";
import { emulatedCudaEnvironment } from "../support/cuda.ts";

afterEach(() => vi.unstubAllEnvs());

describe("the stand-in", () => {
  /** A kernel of at most 64 threads, over 64 integers `a.x`. */
  async function trial(context: TestContext, body: string) {
    for (const [name, value] of Object.entries(emulatedCudaEnvironment(context))) vi.stubEnv(name, value);
    const { koffi, driver } = await startDriver();
    const { nvrtc } = loadCudaLibraries(koffi, driver);
    const card = new Card(driver, identify(driver, 0));
    onTestFinished(() => card.close());
    const source = `#include "reduce.cuh"\nstruct Trial { int* x; };\nKERNEL(trial, 64, Trial, a) { ${body} }`;
    const compiler = new Compiler(nvrtc, 90, { ...readSources("cuda"), "trial.cu": source });
    const transfers = new Transfers(card, koffi);
    const launcher = new Launcher(card, compiler, new Graphs(card, transfers, console.error), koffi);
    const variant = "trial.cu REAL=float32 PACK=8";
    const address = card.allocate(256);
    const launch = (blocks = 1, threads = 64): void =>
      launcher.launch(launcher.structure().pointer(address), { variant, name: "trial", blocks, threads });
    const result = (): Int32Array => {
      const numbers = new Int32Array(64);
      transfers.download(address, numbers);
      return numbers;
    };
    return { driver, card, address, transfers, launch, result };
  }

  it.for([
    ["if (lane_number() != 7) from_lane(1, 0);", /waits at from_lane on line \d+, but thread \d+ has ended/],
    ["if (warp_number() == 0) sync_block();", /waits at sync_block on line 3, but thread 32 has ended/],
    ["if (lane_number() < 9) transposed(1); else sync_block();", /waits at transposed .* waits at sync_block/],
    ["a.x[0] = load((float*)a.x + 2).at[0];", /misaligned address at matrix\.cuh:\d+/],
    ["store((bfloat16*)a.x + 4, Pack{});", /misaligned address at matrix\.cuh:\d+/],
  ] as const)("fails on %s", async ([body, message], context) => {
    const { launch, result } = await trial(context, body);
    launch();
    expect(result).toThrow(message);
  });

  it.for([
    ["blocks", "if (thread_number() == 0) a.x[0] = block_number();"],
    ["warps", "a.x[0] = warp_number();"],
    ["lanes", "a.x[0] = lane_number();"],
  ])("varies the order of %s", async ([, body], context) => {
    const { launch, result } = await trial(context, body);
    const lastWriters = Array.from({ length: 20 }, () => {
      launch(2);
      return result()[0];
    });
    expect(new Set(lastWriters).size).toBeGreaterThan(1);
  });

  it("poisons device memory, and shared memory for each block", async (context) => {
    const { launch, result } = await trial(
      context,
      "SHARED int kept; if (thread_number() == 0) a.x[block_number()] = kept - 1, kept = 5;",
    );
    launch(2);
    expect([...result().subarray(0, 3)]).toEqual([-2, -2, -1]);
  });

  it("refuses what a driver would, and the freeing of memory that queued work uses", async (context) => {
    const { driver, address, transfers, launch } = await trial(context, "*a.x = 1;");
    expect(() => launch(0)).toThrow("the grid is empty");
    expect(() => launch(1, 96)).toThrow("exceeds the launch bound");
    expect(() => transfers.upload(address + 4, new Int32Array(64))).toThrow("a copy must stay within");
    launch();
    expect(() => driver.cuMemFree_v2(address)).toThrow("queued work still uses");
  });

  describe("in a capture", () => {
    const [GLOBAL, RELAXED] = [0, CONSTANTS.CU_STREAM_CAPTURE_MODE_RELAXED];

    async function capturing(context: TestContext, mode = RELAXED) {
      const tools = await trial(context, "if (thread_number() == 0) ++*a.x;");
      const { driver, card } = tools;
      driver.cuStreamBeginCapture_v2(card.stream, mode);
      const end = (): number => card.own((out) => driver.cuStreamEndCapture(card.stream, out), driver.cuGraphDestroy);
      return { ...tools, end };
    }

    it("runs nothing until the graph is launched, and never on freed memory", async (context) => {
      const { driver, card, address, launch, result, end } = await capturing(context);
      launch();
      const graph = end();
      const runnable = card.own((out) => driver.cuGraphInstantiateWithFlags(out, graph, 0), driver.cuGraphExecDestroy);
      const replay = (): void => driver.cuGraphLaunch(runnable, card.stream);
      expect(result()[0]).toBe(-1);
      replay();
      replay();
      expect(result()[0]).toBe(1);
      card.free(address);
      expect(replay).toThrow("uses freed memory");
    });

    it.for([
      { call: "waiting for the stream", mode: RELAXED, act: ({ card }) => card.synchronize() },
      { call: "allocating", mode: GLOBAL, act: ({ card }) => card.allocate(4) },
      {
        call: "recorded in a capture",
        mode: RELAXED,
        act: ({ transfers, address }) => transfers.downloadLater(address, new Int32Array(1))(),
      },
    ])("refuses $call, and then all else", async ({ call, mode, act }, context) => {
      const tools = await capturing(context, mode);
      expect(() => act(tools)).toThrow(call);
      expect(() => tools.launch()).toThrow("invalidated");
      expect(tools.end).toThrow("invalidated");
      expect(tools.end).toThrow("not being captured");
    });
  });
});
