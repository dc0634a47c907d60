/** The stand-in notices the mistakes that it is there for, and the host's side of the backend makes none of them. */
import { afterEach, describe, expect, it, onTestFinished, type TestContext, vi } from "vitest";
import { allocateMatrix, type Backend, OutOfMemory, read, readLater, write } from "../../src/backends/backend.ts";
import { CONSTANTS } from "../../src/backends/cuda/api.ts";
import { Card } from "../../src/backends/cuda/card.ts";
import { Compiler } from "../../src/backends/cuda/compiler.ts";
import { Graphs } from "../../src/backends/cuda/graphs.ts";
import { Launcher } from "../../src/backends/cuda/launcher.ts";
import { loadCudaLibraries } from "../../src/backends/cuda/load.ts";
import { Transfers } from "../../src/backends/cuda/transfers.ts";
import { rowsOf } from "../../src/backends/matrix.ts";
import { readSources } from "../../src/backends/sources.ts";
import { emulatedCudaEnvironment, emulatorCounts, openEmulated } from "../support/cuda.ts";

afterEach(() => vi.unstubAllEnvs());

describe("the stand-in", () => {
  /** A kernel of at most 64 threads, over 64 integers `a.x`. */
  async function trial(context: TestContext, body: string) {
    for (const [name, value] of Object.entries(emulatedCudaEnvironment(context))) vi.stubEnv(name, value);
    const { koffi, driver, nvrtc } = await loadCudaLibraries();
    const card = new Card(driver);
    onTestFinished(() => card.close());
    const source = `#include "reduce.cuh"\nstruct Trial { int* x; };\nKERNEL(trial, 64, Trial, a) { ${body} }`;
    const compiler = new Compiler(nvrtc, 90, { ...readSources("cuda"), "trial.cu": source });
    const transfers = new Transfers(card, koffi);
    const launcher = new Launcher(card, compiler, new Graphs(card, transfers), koffi);
    const variant = "trial.cu REAL=float32 PACK=8";
    const address = card.allocate(256);
    const launch = (blocks = 1, threads = 64): void =>
      launcher.launch(launcher.structure().pointer(address), { variant, name: "trial", blocks, threads });
    const result = (): Int32Array => {
      const numbers = new Int32Array(64);
      transfers.download(address, numbers);
      return numbers;
    };
    return { driver, address, transfers, launch, result };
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
});

describe("the backend", () => {
  async function open(context: TestContext): Promise<Backend> {
    const backend = await openEmulated(context, "float32");
    onTestFinished(() => backend.dispose());
    return backend;
  }

  it("copies more than its page-locked memory holds", async (context) => {
    const backend = await open(context);
    const numbers = Int32Array.from({ length: 3_500_001 }, (_, i) => i);
    const matrix = allocateMatrix(backend, 1, numbers.length, "int32");
    write(backend, matrix, numbers);
    expect(read(backend, matrix).findIndex((x: number, i: number) => x !== i)).toBe(-1);
  });

  it("waits for a late download alone", async (context) => {
    const backend = await open(context);
    const matrix = allocateMatrix(backend, 1, 2);
    backend.kernels.fill(matrix, 1);
    const collect = readLater(backend, matrix);
    backend.kernels.fill(matrix, 2);
    expect(emulatorCounts().queued).toBe(3);
    expect([...collect()]).toEqual([1, 1]);
    expect(emulatorCounts().queued).toBe(1);
  });

  it("leaves room on the card for kernels that are yet to load", async (context) => {
    const total = 2 ** 27;
    vi.stubEnv("EMULATED_CUDA_MEMORY_BYTES", String(total));
    const backend = await open(context);
    const free = total - emulatorCounts().allocatedBytes;
    expect(() => backend.allocate(free - 2 ** 20)).toThrow(OutOfMemory);
    backend.allocate(free - 2 ** 23);
  });

  it.for([
    { status: 0, lookUps: 1 },
    { status: CONSTANTS.CUBLAS_STATUS_NOT_SUPPORTED, lookUps: 3 },
    { status: CONSTANTS.CUBLAS_STATUS_INVALID_VALUE, lookUps: 3 },
  ])("stays with cuBLASLt when an algorithm for a near shape gives status $status", async (expected, context) => {
    vi.stubEnv("EMULATED_CUDA_OTHER_SHAPE_STATUS", String(expected.status));
    const backend = await open(context);
    const [ones, out] = [allocateMatrix(backend, 40, 4), allocateMatrix(backend, 4, 4)];
    backend.kernels.fill(ones, 1);
    const before = emulatorCounts();
    for (const tokens of [33, 37, 33, 40]) {
      const a = rowsOf(ones, 0, tokens);
      backend.kernels.multiply({ a, transposeA: true, b: a, out });
      expect([...read(backend, out)]).toEqual(new Array(16).fill(tokens));
    }
    expect(emulatorCounts()).toMatchObject({
      products: before.products + 4,
      heuristicLookUps: before.heuristicLookUps + expected.lookUps,
    });
  });
});
