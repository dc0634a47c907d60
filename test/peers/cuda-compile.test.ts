import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, type TestContext, vi } from "vitest";
import { Compiler } from "../../src/backends/cuda/compiler.ts";
import type { Variant } from "../../src/backends/cuda/launcher.ts";
import { loadNvrtc, type Nvrtc } from "../../src/backends/cuda/load.ts";
import {
  attentionVariant,
  convertingVariant,
  normVariant,
  rowAttentionVariant,
  variantOf,
} from "../../src/backends/cuda/variants.ts";
import type { Heads } from "../../src/backends/kernels.ts";
import { loadKoffi } from "../../src/backends/koffi.ts";
import type { ElementType, Matrix } from "../../src/backends/matrix.ts";
import { readSources } from "../../src/backends/sources.ts";
import { applyPreset } from "../../src/train/recipe/presets.ts";
import { nvidiaFolder } from "../support/cuda.ts";
import { scratchFolder } from "../support/folders.ts";

afterEach(() => vi.unstubAllEnvs());

async function realNvrtc(context: TestContext): Promise<Nvrtc> {
  vi.stubEnv("DRAGOMAN_CUDA_PATH", nvidiaFolder(context));
  return loadNvrtc(await loadKoffi());
}

const rowOf = (type: ElementType, columns: number): Matrix => ({
  type,
  address: 256,
  rows: 1,
  columns,
  stride: columns,
});

function headsOf(type: ElementType, heads: number, dK: number, dV: number): Heads {
  return { heads, queries: rowOf(type, heads * dK), keys: rowOf(type, heads * dK), values: rowOf(type, heads * dV) };
}

const [SINGLE, HALF] = [rowOf("float32", 64), rowOf("bfloat16", 64)];

const distanceBias = { table: SINGLE, buckets: { ...rowOf("int32", 1), values: Int32Array.of(0) } };

/** What the presets train with in bfloat16. */
const TRAINING: readonly Variant[] = [
  ...(["tiny", "base", "big"] as const).flatMap((preset) => {
    const { dModel, heads, dK, dV } = applyPreset(preset, {});
    return [normVariant(rowOf("bfloat16", dModel), 8), attentionVariant(headsOf("bfloat16", heads, dK, dV), 8)];
  }),
  ...[SINGLE, HALF].flatMap((x) => [
    variantOf("column_sums.cu", x, 8),
    convertingVariant("elementwise.cu", x, SINGLE, 8),
    convertingVariant("elementwise.cu", x, HALF, 8),
  ]),
  variantOf("embedding.cu", HALF, 8),
  variantOf("ssru.cu", HALF, 8),
  `${attentionVariant(headsOf("bfloat16", 8, 64, 64), 8)} SPLIT`,
  // And what T5 adds.
  variantOf("activation.cu", HALF, 8),
  normVariant(rowOf("bfloat16", 768), 8, true),
  attentionVariant({ ...headsOf("bfloat16", 12, 64, 64), distanceBias }, 8),
  variantOf("logits.cu", HALF, 8),
  variantOf("optimizer.cu", SINGLE, 8),
];

const BY_ROWS = ["plain_attention.cu", "cache_attention.cu"];

const OTHERS: readonly Variant[] = [
  ...[1, 8].flatMap((pack) => [
    ...[SINGLE, HALF].flatMap((x) => [
      ...["column_sums.cu", "embedding.cu", "logits.cu"].map((file) => variantOf(file, x, pack)),
      convertingVariant("elementwise.cu", x, x, pack),
      normVariant(x, pack),
      ...BY_ROWS.map((file) => rowAttentionVariant(file, headsOf(x.type, 2, 32, 32), pack)),
    ]),
    variantOf("optimizer.cu", SINGLE, pack),
  ]),
  attentionVariant(headsOf("bfloat16", 2, 128, 96), 8),
  ...BY_ROWS.map((file) => rowAttentionVariant(file, { ...headsOf("bfloat16", 2, 64, 64), distanceBias }, 8)),
  variantOf("activation.cu", SINGLE, 1),
  variantOf("ssru.cu", SINGLE, 1),
  convertingVariant("product.cu", SINGLE, SINGLE, 1),
  convertingVariant("product.cu", HALF, SINGLE, 1),
  convertingVariant("product.cu", HALF, HALF, 1),
];

const VARIANTS = [...new Set([...TRAINING, ...OTHERS])];

/** From the report of `ptxas -v`. top_tokens shares a file with the loss, but never runs in bfloat16. */
function spillsIn(log: string): string[] {
  const kernels = [...log.matchAll(/Function properties for (\w+)\n.* (\d+) bytes spill stores/g)];
  expect(kernels, log).not.toEqual([]);
  return kernels
    .filter(([, name, bytes]) => name !== "top_tokens" && bytes !== "0")
    .map(([, name, bytes]) => `${name} spills ${bytes} bytes`);
}

it("the variants leave out no file", () => {
  const files = Object.keys(readSources("cuda")).filter((name) => name.endsWith(".cu"));
  expect(new Set(VARIANTS.map((variant) => variant.split(" ")[0]))).toEqual(new Set(files));
});

it.for([80, 90])("NVRTC compiles for sm_%i with no warning, and with no spill in training", async (arch, context) => {
  const compiler = new Compiler(await realNvrtc(context), arch);
  const complaints = VARIANTS.flatMap((variant) => {
    const [file, ...defines] = variant.split(" ");
    // NVRTC's own cache would leave the log empty.
    const { log } = compiler.compile(file, defines, ["--ptxas-options=-v", "--no-cache"]);
    const warnings = log.split("\n").filter((line) => /warning/i.test(line));
    const spills = TRAINING.includes(variant) ? spillsIn(log) : [];
    return [...warnings, ...spills].map((complaint) => `${variant}: ${complaint}`);
  });
  expect(complaints).toEqual([]);
});

it("a mistake in a source, and a GPU that NVRTC does not know, are explained", async (context) => {
  const nvrtc = await realNvrtc(context);
  const sources = { "wrong.cu": "\n__global__ void kernel() { missing(); }" };
  expect(() => new Compiler(nvrtc, 90, sources).compile("wrong.cu", [])).toThrow(/wrong\.cu\(2\).*"missing"/);
  expect(() => new Compiler(nvrtc, 990, sources).compile("wrong.cu", [])).toThrow("does not know this GPU (sm_990)");
});

describe("the cache", () => {
  const sourceOf = (value: string) => ({ "one.cu": `extern "C" __global__ void one(int* x) { *x = ${value}; }` });

  /** Each cubin is asked of a new compiler, as in a new process. */
  async function setUp(context: TestContext) {
    const real = await realNvrtc(context);
    const nvrtcCompileProgram = vi.fn(real.nvrtcCompileProgram);
    const cache = scratchFolder();
    vi.stubEnv("DRAGOMAN_CACHE", cache);
    const cubin = (architecture = 90, value = "N", defines = ["N=1"]): Uint8Array =>
      new Compiler({ ...real, nvrtcCompileProgram }, architecture, sourceOf(value)).cubin("one.cu", defines);
    return { cubin, compilations: () => nvrtcCompileProgram.mock.calls.length, folder: join(cache, "cuda") };
  }

  it("serves the same request again, and no other", async (context) => {
    const { cubin, compilations } = await setUp(context);
    const first = cubin();
    expect(cubin()).toEqual(first);
    expect(compilations()).toBe(1);
    for (const other of [cubin(80), cubin(90, "N + 1"), cubin(90, "N", ["N=3"])]) expect(other).not.toEqual(first);
  });

  it.for([
    { damage: "emptied", change: () => new Uint8Array() },
    { damage: "cut short", change: (bytes: Uint8Array) => bytes.subarray(0, -1) },
    { damage: "changed in one bit", change: (bytes: Uint8Array) => bytes.map((x, i) => (i === 500 ? x ^ 1 : x)) },
  ])("replaces a file that was $damage", async ({ change }, context) => {
    const { cubin, compilations, folder } = await setUp(context);
    const first = cubin();
    const path = join(folder, readdirSync(folder)[0]);
    writeFileSync(path, change(readFileSync(path)));
    expect([cubin(), cubin()]).toEqual([first, first]);
    expect(compilations()).toBe(2);
  });

  it("is done without when it cannot be written", async (context) => {
    const { cubin, compilations, folder } = await setUp(context);
    writeFileSync(folder, "");
    expect(cubin()).toEqual(cubin());
    expect(compilations()).toBe(2);
  });
});
