import { readdirSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { afterEach, expect, it, onTestFinished, vi } from "vitest";
import { scratchFolder } from "../../../test/support/folders.ts";
import { PAIRS } from "../../../test/support/runs.ts";
import { openSubwords } from "../../subwords/files.ts";
import { encodePair } from "./encode-pair.ts";
import { CorpusPreparer } from "./preparer.ts";

/** Just enough for two threads and the cache. Long words make it quick. */
const LARGE = Array.from({ length: 9000 }, (_, i) =>
  PAIRS[i % PAIRS.length].map((text) => `${text} ${i}${" Donaudampfschifffahrtsgesellschaftskapitän".repeat(11)}`),
);

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

async function prepare(pairs, { threads = 2, vocabSize = 500, mostTokens = 256, signal = undefined } = {}) {
  const notices = [];
  const notify = (line) => notices.push(line);
  const folder = scratchFolder();
  const preparer = new CorpusPreparer(folder, { threads, signal }, notify);
  onTestFinished(() => preparer.dispose());
  const request = { corpora: [pairs], corpusOptions: { keepDuplicates: true }, validation: false, notify };
  const { training, fingerprints } = await preparer.read(request);
  const files = await preparer.subwords(training, fingerprints.training, { vocabSize });
  const examples = await preparer.ids(training, { text: fingerprints.training, files, mostTokens });
  expect(readdirSync(folder)).toEqual([]);
  return { files, examples, notices: notices.join("\n") };
}

function expectEncoded({ files, examples }, pairs): void {
  const subwords = openSubwords(files, ".");
  expect(examples.length).toBe(pairs.length);
  for (let i = pairs.length - 1; i >= 0; i -= 97) expect(examples.at(i)).toEqual(encodePair(pairs[i], subwords));
}

it("does a large text's work once, with the same result on any number of threads", async () => {
  const stopped = vi.spyOn(Worker.prototype, "terminate");
  vi.stubEnv("DRAGOMAN_CACHE", scratchFolder());
  const first = await prepare(LARGE);
  expect(stopped).toHaveBeenCalledTimes(4);
  expectEncoded(first, LARGE);

  const again = await prepare(LARGE);
  expect(again.notices).toContain("in the cache");
  expect(again.notices).not.toMatch(/Learning|Encoding/);
  expectEncoded(again, LARGE);
  const shorter = await prepare(LARGE, { threads: 1, mostTokens: 60 });
  expect(shorter.examples.tooLong).toBeGreaterThan(0);
  expect(shorter.notices).not.toContain("Learning");

  vi.stubEnv("DRAGOMAN_CACHE", "/dev/null/cache");
  const alone = await prepare(LARGE, { threads: 1 });
  expect(alone.notices).toContain("cannot be written");
  expect(alone.files).toEqual(first.files);
  expectEncoded(alone, LARGE);
  expect(stopped).toHaveBeenCalledTimes(4);
});

it("stops its threads on an abort", async () => {
  vi.stubEnv("DRAGOMAN_CACHE", scratchFolder());
  const controller = new AbortController();
  const stopped = vi.spyOn(Worker.prototype, "terminate");
  const { postMessage } = Worker.prototype;
  vi.spyOn(Worker.prototype, "postMessage").mockImplementation(function (message) {
    controller.abort("enough");
    postMessage.call(this, message);
  });
  await expect(prepare(LARGE, { signal: controller.signal })).rejects.toBe("enough");
  expect(stopped).toHaveBeenCalledTimes(2);
});

it("needs neither threads nor the cache for a small text", async () => {
  const cache = scratchFolder();
  vi.stubEnv("DRAGOMAN_CACHE", cache);
  const stopped = vi.spyOn(Worker.prototype, "terminate");
  expectEncoded(await prepare(PAIRS, { threads: 8 }), PAIRS);
  expect([stopped.mock.calls, readdirSync(cache)]).toEqual([[], []]);
});
