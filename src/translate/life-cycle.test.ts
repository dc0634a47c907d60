import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, renameSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { generatePairs } from "../../demo/grammar.ts";
import { scratchFolder } from "../../test/support/folders.ts";
import { OWN_MODEL } from "../../test/support/marian.ts";
import { changeFile, refusal } from "../../test/support/runs.ts";
import { Translator } from "./translator.ts";

const BUILT = new URL("../../dist/index.js", import.meta.url);
const TEXT = "The dog sees the cat.";
/** They must differ in more than their numbers, or they are one search. */
const MANY = generatePairs(500, 1).map(([source]) => source);

/** Runs a program that has `load()` and `text`, on the built library, to its natural end. Gives what it printed. */
async function program(body: string, threads = 2) {
  const source = `import { Translator } from ${JSON.stringify(BUILT)};
    const load = () => Translator.load(${JSON.stringify(OWN_MODEL)}, { device: "auto", threads: ${threads} });
    const text = ${JSON.stringify(TEXT)};
    ${body}`;
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", source]);
  expect(stderr).toBe("");
  return stdout.trim();
}

it("keeps a program alive while it works, and not afterwards", async () => {
  const body = `const [idle, busy] = await Promise.all([load(), load()]);
    const { signal } = new AbortController();
    Promise.all(Array.from({ length: 300 }, () => busy.translate(text, { signal }))).then(({ length }) => console.log(length));`;
  expect(await program(body)).toBe("300");
});

it("lets a program exit in the middle of a search", async () => {
  const body = `const onProgress = () => { console.log("leaving"); process.exit(0); };
    await (await load()).translate(${JSON.stringify(MANY)}, { onProgress });`;
  expect(await program(body)).toBe("leaving");
});

it("starts from the bytecode that it kept, unless that is damaged or cannot be kept", async () => {
  const cache = scratchFolder();
  const translate = (folder: string) =>
    program(`process.env.DRAGOMAN_CACHE = ${JSON.stringify(folder)};
      const translator = await Translator.load(${JSON.stringify(OWN_MODEL)}, { device: "wasm", threads: 1 });
      console.log((await translator.translate(text)).text);
      await translator.dispose();`);
  const first = await translate(cache);
  const [file] = readdirSync(join(cache, "bytecode")).map((name) => join(cache, "bytecode", name));
  utimesSync(file, 0, 0);
  expect([await translate(cache), statSync(file).mtimeMs]).toEqual([first, 0]);

  changeFile(file, (bytes) => bytes.fill(7, bytes.length >> 1));
  utimesSync(file, 0, 0);
  expect(await translate(cache)).toBe(first);
  expect(statSync(file).mtimeMs).toBeGreaterThan(0);
  expect(await translate(file)).toBe(first);
});

it.runIf(process.platform === "linux")("returns its threads when disposed of", async () => {
  const body = `const { readdirSync } = await import("node:fs");
    const threads = () => readdirSync("/proc/self/task").length;
    const before = threads();
    const translator = await load();
    const during = threads();
    await translator[Symbol.asyncDispose]();
    console.log(during > before, threads() - before);`;
  expect(await program(body, 8)).toBe("true 0");
});

it("fails the calls in flight when its worker dies, and replaces it, even after a try that failed", async () => {
  const model = join(scratchFolder(), "model");
  cpSync(OWN_MODEL, model, { recursive: true });
  const started = once(process, "worker");
  const notices: string[] = [];
  const translator = await Translator.load(model, { threads: 1, onNotice: (notice) => notices.push(notice) });
  const [worker] = await started;
  const before = await translator.translate(TEXT);

  // It dies at its first word, and nothing that it says arrives, so no answer can be quicker than its end.
  worker.removeAllListeners("message").once("message", () => worker.terminate());
  const calls = [translator.translate(MANY), translator.translate(MANY)];
  for (const message of await Promise.all(calls.map(refusal))) expect(message).toContain("stopped");

  renameSync(model, `${model}-gone`);
  expect(await refusal(translator.translate(TEXT))).toContain(model);
  renameSync(`${model}-gone`, model);
  expect(await Promise.all([TEXT, TEXT].map((text) => translator.translate(text)))).toEqual([before, before]);
  expect(notices.filter((notice) => notice.includes("Starting a new one"))).toHaveLength(2);
  await translator.dispose();
});

it("stops loading at an abort, and leaves no worker", async () => {
  const controller = new AbortController();
  const loading = Translator.load(OWN_MODEL, { threads: 1, signal: controller.signal });
  const [worker] = await once(process, "worker");
  controller.abort(new Error("enough"));
  await expect(loading).rejects.toThrow("enough");
  expect(worker.threadId).toBe(-1);
});
