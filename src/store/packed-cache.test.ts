import { mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { scratchFolder } from "../../test/support/folders.ts";
import { changeTensors } from "../../test/support/marian.ts";
import { changeFile } from "../../test/support/runs.ts";
import { publishedFolder } from "../../test/support/tiny-families.ts";
import { openBackend } from "../backends/devices.ts";
import { searchAll } from "../decode/scheduler.ts";
import { Searcher } from "../decode/searcher.ts";
import { loadTransformer } from "../model/load.ts";
import { diskFolder } from "./disk-folder.ts";
import { withPackedCache } from "./packed-cache.ts";
import { readModel } from "./read-model.ts";

afterEach(() => void vi.unstubAllEnvs());

async function setUp() {
  // No multiple of a panel or of the alignment.
  const [folder, cache] = [await publishedFolder("t5", { d_ff: 15_001 }), scratchFolder()];
  mkdirSync(join(cache, "int8"));
  vi.stubEnv("DRAGOMAN_CACHE", cache);
  /** One start: what its weights compute, and how often it went to the published ones. */
  async function start(precision = "int8", signal?: AbortSignal, packing?: string) {
    const [model, notices] = [await readModel(diskFolder(folder)), []];
    const reads = vi.spyOn(model, "readWeights");
    const backend = await openBackend({ device: "wasm", threads: 1, precision });
    try {
      const cached = withPackedCache(model, { signal, onNotice: (line) => notices.push(line) });
      const transformer = await loadTransformer(cached, packing ? { ...backend, packing } : backend);
      const searcher = new Searcher(transformer, model.subwords.target);
      const weights = await searchAll(searcher, [[0, 5, 6, 1]], { ...model.search, beam: 2, nBest: 2, maxLength: 3 });
      expect(weights[0]).toHaveLength(2);
      return { weights: JSON.stringify(weights), reads: reads.mock.calls.length, notices };
    } finally {
      backend.dispose();
    }
  }
  const kept = () => readdirSync(join(cache, "int8")).map((name) => join(cache, "int8", name));
  return { folder, cache, start, kept };
}

it("quantises at the first start only, and leaves float32 alone", async () => {
  const { start } = await setUp();
  const first = await start();
  expect(first.reads).toBe(1);
  expect(await start()).toEqual({ ...first, reads: 0 });
  expect((await start("float32")).reads).toBe(1);
});

it("never gives one build of the kernels what another packed", async () => {
  const { start } = await setUp();
  await start();
  expect((await start("int8", undefined, "other kernels")).reads).toBe(1);
  expect((await start()).reads).toBe(0);
});

it("notices that the model has changed, and drops what is outdated or long unused", async () => {
  const { folder, cache, start, kept } = await setUp();
  const before = await start();
  writeFileSync(join(cache, "int8", "forgotten"), "");
  utimesSync(join(cache, "int8", "forgotten"), 0, 0);
  changeTensors(folder, (tensors) => void tensors["shared.weight"].numbers.fill(1, 0, 5));
  expect((await start()).weights).not.toBe(before.weights);
  expect(kept()).toHaveLength(1);
});

it("drops what a killed start left, but not what another is still writing", async () => {
  const { start, kept } = await setUp();
  await start();
  const [whole] = kept();
  const [abandoned, growing] = ["a", "b"].map((id) => `${whole}.${id}.unfinished`);
  for (const path of [abandoned, growing]) writeFileSync(path, "");
  const yesterday = new Date(Date.now() - 24 * 3600_000);
  for (const path of [abandoned, whole]) utimesSync(path, yesterday, yesterday);
  expect((await start()).reads).toBe(0);
  expect(kept().sort()).toEqual([whole, growing]);
});

it("stops quantising when it is told to, and keeps nothing", async () => {
  const { start, kept } = await setUp();
  await expect(start("int8", AbortSignal.abort())).rejects.toMatchObject({ name: "AbortError" });
  expect(kept()).toEqual([]);
});

it.for([
  ["wrong in one bit", (bytes) => bytes.with(-9, bytes.at(-9) ^ 1)],
  ["cut off", (bytes) => bytes.subarray(0, -64)],
])("makes a copy again that is %s", async ([, damage]) => {
  const { start, kept } = await setUp();
  const first = await start();
  changeFile(kept()[0], damage);
  expect(await start()).toEqual(first);
  expect((await start()).reads).toBe(0);
});

it("gives the same weights where it cannot write, and says so", async () => {
  const { folder, start } = await setUp();
  const { weights } = await start();
  vi.stubEnv("DRAGOMAN_CACHE", join(folder, "config.json"));
  expect(await start()).toMatchObject({
    weights,
    notices: [expect.stringMatching(/cannot be written.*DRAGOMAN_CACHE/)],
  });
});
