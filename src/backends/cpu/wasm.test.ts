import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, it, vi } from "vitest";
import { WASM_FILE } from "./build-settings.ts";
import { createWasmBackend } from "./wasm.ts";
import { createMemory, PAGES } from "./wasm-memory.ts";

const PROGRAM = `
  import { allocateMatrix } from ${JSON.stringify(new URL("../backend.ts", import.meta.url))};
  import { openBackend } from ${JSON.stringify(new URL("../devices.ts", import.meta.url))};
  const pause = () => new Promise((resume) => setTimeout(resume, 500));
  const workers = [];
  process.on("worker", (worker) => workers.push(worker));
  const [disposed, forgotten] = await Promise.all([2, 2].map((threads) => openBackend({ device: "wasm", threads })));
  for (const backend of [disposed, forgotten]) backend.kernels.fill(allocateMatrix(backend, 1000, 1000), 1);
  const helpers = workers.slice(-2);
  const ended = Promise.any(helpers.map((helper) => new Promise((resume) => helper.on("exit", resume))));
  disposed.dispose();
  await Promise.all([ended, pause()]);
  const before = process.cpuUsage();
  await pause();
  console.log(JSON.stringify({ device: forgotten.description, idle: process.cpuUsage(before).user / 1000 }));
`;

it("has helpers that sleep when idle, end on dispose, and never keep a program alive", async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [
    "--import=tsx",
    "--input-type=module",
    "-e",
    PROGRAM,
  ]);
  const { device, idle } = JSON.parse(stdout);
  expect(device).toBe("wasm (SIMD, 2 threads)");
  expect(idle).toBeLessThan(150); // of 500 ms
});

it("stops the helpers that started when one does not", async () => {
  const stop = vi.fn();
  const startHelper = ({ member }) => ({
    started: member === 2 ? Promise.reject(new Error("no more")) : Promise.resolve(),
    stop,
  });
  const module = await WebAssembly.compile(readFileSync(WASM_FILE));
  await expect(createWasmBackend(module, { threads: 3, cores: 3, startHelper })).rejects.toThrow(
    "3 threads did not start (no more). Ask for fewer.",
  );
  expect(stop).toHaveBeenCalledTimes(2);
});

it("settles for a smaller memory where the largest is refused", ({ onTestFinished }) => {
  const { Memory } = WebAssembly;
  const spy = vi.spyOn(WebAssembly, "Memory").mockImplementation(function refusing(limits) {
    if (limits.maximum > PAGES.most / 8) throw new RangeError("Out of memory");
    return new Memory(limits);
  });
  onTestFinished(() => spy.mockRestore());
  expect(() => createMemory().grow(PAGES.most / 8)).toThrow(RangeError);
  expect(spy.mock.calls.map(([{ maximum }]) => maximum)).toEqual([65536, 32768, 16384, 8192]);
});
