import { existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { scratchFolder } from "../../../test/support/folders.ts";
import { COMMIT, startHub, TOKEN } from "../../../test/support/hub.ts";
import { marianFolder } from "../../../test/support/marian.ts";
import { parametersOf } from "../../../test/support/parameters.ts";
import { changeFile, flipLastBit, refusal } from "../../../test/support/runs.ts";
import { exportModel } from "../export.ts";
import { openModel } from "../open.ts";

const NAME = "someone/opus-mt";
const WEIGHTS = "model.safetensors";

const filesIn = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));

async function serve(changes = {}, gated = false) {
  const others = { "pytorch_model.bin": Buffer.from("unused"), "README.md": Buffer.from("unused") };
  const hub = await startHub({ [NAME]: { files: { ...filesIn(marianFolder()), ...others, ...changes }, gated } });
  return Object.assign(hub, { cache: join(hub.home, "hub", "models--someone--opus-mt") });
}

async function expectWhole(options = {}) {
  const [fetched, local] = [await openModel(NAME, options), await openModel(marianFolder())];
  expect(fetched).toMatchObject({ name: NAME, search: local.search, languages: local.languages });
  expect(await parametersOf(fetched)).toEqual(await parametersOf(local));
}

it("fetches only the files that it needs, into the usual cache, and says so", async () => {
  const [hub, notices] = [await serve(), []];
  await expectWhole({ onNotice: (line) => notices.push(line) });
  const needed = readdirSync(marianFolder());
  expect(hub.downloads.toSorted()).toEqual(needed.filter((name) => name !== "target.spm")); // the same blob as source.spm
  expect(notices.at(-1)).toMatch(/^Downloading someone\/opus-mt\/model\.safetensors: \d+ kB$/);
  expect(readFileSync(join(hub.cache, "refs", "main"), "utf8")).toBe(COMMIT);
  expect(filesIn(join(hub.cache, "snapshots", COMMIT))).toEqual(filesIn(marianFolder()));
});

it("asks the Hub nothing about a cached model", async () => {
  const hub = await serve();
  await openModel(NAME);
  hub.requests = 0;
  await expectWhole();
  expect(hub.requests).toBe(0);
});

it("obeys HF_HUB_CACHE and HF_HUB_OFFLINE", async () => {
  const [hub, cache] = [await serve(), scratchFolder()];
  vi.stubEnv("HF_HUB_CACHE", cache);
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  expect(await refusal(openModel(NAME))).toMatch(/no such model in the cache.*HF_HUB_OFFLINE/);
  expect(hub.requests).toBe(0);
  vi.stubEnv("HF_HUB_OFFLINE", "0");
  await openModel(NAME);
  expect(readdirSync(cache)).toEqual(["models--someone--opus-mt"]);
  vi.stubEnv("HF_HUB_OFFLINE", "true");
  await expectWhole();
});

it.each([
  ["breaks off", (bytes, response) => response.write(bytes.subarray(0, 99), () => response.destroy()), /interrupted/],
  ["ends early", (bytes, response) => response.end(bytes.subarray(0, 99)), /interrupted/],
  ["is wrong in one bit", (bytes, response) => response.end(flipLastBit(bytes)), /checksum/],
  ["is too long", (bytes, response) => response.end(Buffer.concat([bytes, bytes])), /download of/],
])("keeps nothing of a download that %s, and then fetches that file alone", async (_, spoil, message) => {
  const hub = await serve();
  const { send } = hub;
  hub.send = (file, bytes, response) => (file === WEIGHTS ? spoil(bytes, response) : send(file, bytes, response));
  expect(await refusal(openModel(NAME))).toMatch(message);
  expect(readdirSync(join(hub.cache, "blobs"))).toHaveLength(hub.downloads.length - 1);
  Object.assign(hub, { send, downloads: [] });
  await expectWhole();
  expect(hub.downloads).toEqual([WEIGHTS]);
});

it("stops a download when it is aborted", async () => {
  const [hub, controller] = [await serve(), new AbortController()];
  hub.send = (_, bytes, response) => response.write(bytes.subarray(0, 9));
  const opening = openModel(NAME, { signal: controller.signal, onNotice: () => controller.abort() });
  await expect(opening).rejects.toMatchObject({ name: "AbortError" });
  expect(readdirSync(join(hub.cache, "blobs"))).toEqual([]);
});

it("mends a cached file that was cut off, and clears away what a killed download left", async () => {
  const hub = await serve();
  await openModel(NAME);
  changeFile(join(hub.cache, "snapshots", COMMIT, WEIGHTS), (bytes) => bytes.subarray(0, -1));
  const left = join(hub.cache, "blobs", "left.unfinished");
  writeFileSync(left, "");
  utimesSync(left, 0, 0);
  await expectWhole();
  expect(existsSync(left)).toBe(false);
});

it("lets two callers fetch one model at once", async () => {
  await serve();
  await Promise.all([expectWhole(), expectWhole()]);
});

it("opens a model in Dragoman's own format too", async () => {
  const out = scratchFolder();
  await exportModel({ model: marianFolder(), out, precision: "float32" });
  await startHub({ [NAME]: { files: filesIn(out) } });
  await expectWhole();
});

it("says that a model is gated, and opens it with a token from the environment or from a login", async () => {
  const hub = await serve({}, true);
  expect(await refusal(openModel(NAME))).toMatch(/is a gated model.*set HF_TOKEN/);
  writeFileSync(join(hub.home, "token"), `${TOKEN}\n`);
  vi.stubEnv("HF_TOKEN", "hf_other");
  expect(await refusal(openModel(NAME))).toMatch(/is a gated model.*check that HF_TOKEN/);
  vi.stubEnv("HF_TOKEN", undefined);
  await expectWhole();
});

it("refuses another kind of model after its config alone", async () => {
  const hub = await serve({ "config.json": Buffer.from('{"model_type": "t5"}') });
  expect(await refusal(openModel(NAME))).toMatch(/someone\/opus-mt is a model of the type "t5"/);
  expect(hub.downloads).toEqual(["config.json"]);
});

it("tells a missing model from a Hub that does not answer", async () => {
  const hub = await serve();
  expect(await refusal(openModel("someone/opus"))).toMatch(/no folder someone\/opus here, and no such model/);
  hub.stop();
  expect(await refusal(openModel(NAME))).toMatch(/no folder someone\/opus-mt here, and http.* could not be asked/);
});

it.each(["src/my-model", "./runs/en-de", "my-model", "runs/en-de/", "a/b/c"])(
  "never asks the Hub for the mistyped path %s",
  async (path) => {
    const hub = await serve();
    expect(await refusal(openModel(path))).toContain(`The model ${path} does not exist`);
    expect(hub.requests).toBe(0);
  },
);
