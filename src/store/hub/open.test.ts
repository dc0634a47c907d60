import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { scratchFolder } from "../../../test/support/folders.ts";
import { COMMIT, filesIn, startHub } from "../../../test/support/hub.ts";
import { marianFolder } from "../../../test/support/marian.ts";
import { expectWhole, NAME, openWithNotices, publish, WEIGHTS } from "../../../test/support/published.ts";
import { changeFile, refusal } from "../../../test/support/runs.ts";
import { publishedFolder, shard } from "../../../test/support/tiny-families.ts";
import { exportModel } from "../export.ts";
import { openModel } from "../open.ts";

const UNKNOWN_FAMILY = { "config.json": Buffer.from('{"model_type": "bert"}') };

/** As Python's client leaves it where it cannot link. */
function fillSnapshot({ cache, snapshot }, files) {
  for (const folder of [snapshot, join(cache, "refs")]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(cache, "refs", "main"), COMMIT);
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(snapshot, name), bytes);
}

it("fetches only the files that it needs, into the usual cache, and says so", async () => {
  const hub = await publish({ licence: "apache-2.0" });
  const notices = await expectWhole();
  const needed = readdirSync(marianFolder());
  expect(hub.downloads.toSorted()).toEqual(needed.filter((name) => name !== "target.spm")); // the same blob as source.spm
  expect(notices[0]).toMatch(/^Fetching someone\/opus-mt \(\d+ kB, Apache-2.0\)\.$/);
  expect(notices.at(-1)).toMatch(/^Downloading someone\/opus-mt\/model\.safetensors: \d+ kB$/);
  expect(readFileSync(join(hub.cache, "refs", "main"), "utf8")).toBe(COMMIT);
  expect(filesIn(hub.snapshot)).toEqual(filesIn(marianFolder()));
});

it("asks the Hub nothing about a cached model, even one that lacks an optional file", async () => {
  const { "tokenizer_config.json": _, ...files } = filesIn(marianFolder());
  const hub = await startHub({ [NAME]: { files } });
  await openModel(NAME);
  hub.requests = 0;
  expect((await openWithNotices(NAME)).notices).toEqual([]);
  expect(hub.requests).toBe(0);
});

it.each(["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"])("obeys HF_HUB_CACHE and %s", async (variable) => {
  const [hub, cache] = [await publish(), scratchFolder()];
  vi.stubEnv("HF_HUB_CACHE", cache);
  vi.stubEnv(variable, "1");
  expect(await refusal(openModel(NAME))).toMatch(new RegExp(`no such model in the cache.*${variable}`));
  expect(hub.requests).toBe(0);
  vi.stubEnv(variable, "0");
  await openModel(NAME);
  expect(readdirSync(cache)).toEqual([".locks", "models--someone--opus-mt"]);
  vi.stubEnv(variable, "true");
  await expectWhole();
});

it.each([WEIGHTS, "vocab.json"])("mends a cached %s that was cut off", async (file) => {
  const hub = await publish();
  await openModel(NAME);
  changeFile(join(hub.snapshot, file), (bytes) => bytes.subarray(0, -9));
  hub.downloads = [];
  await expectWhole();
  expect(hub.downloads).toEqual([file]);
});

it.each([WEIGHTS, "vocab.json", "tokenizer_config.json"])("completes a snapshot that lacks %s", async (lacking) => {
  const hub = await publish();
  fillSnapshot(hub, filesIn(marianFolder()));
  rmSync(join(hub.snapshot, lacking));
  await expectWhole();
  expect(hub.downloads).toEqual([lacking]);
});

it("completes sharded weights, and counts all the shards against the disk's room", async () => {
  const folder = await publishedFolder("t5");
  const [, second, third] = shard(folder, 3);
  const [files, sizes] = [filesIn(folder), { [third]: 9e15 }];
  const hub = await publish({ sizes }, folder);
  expect(await refusal(openModel(NAME))).toMatch(/Make room/);
  expect(hub.downloads.filter((file) => file.endsWith(".safetensors"))).toEqual([]);
  delete sizes[third];
  rmSync(hub.cache, { recursive: true });
  fillSnapshot(hub, files);
  for (const lacking of [second, `${WEIGHTS}.index.json`]) {
    rmSync(join(hub.snapshot, lacking));
    hub.downloads = [];
    await openModel(NAME);
    expect(hub.downloads).toEqual([lacking]);
  }
});

it("fetches no weights that are too large for the memory", async () => {
  const config = JSON.parse(filesIn(marianFolder())["config.json"]);
  const huge = { d_model: 4096, encoder_layers: 24, decoder_layers: 24 };
  const files = { "config.json": Buffer.from(JSON.stringify({ ...config, ...huge })) };
  const hub = await publish({ files });
  fillSnapshot(hub, files);
  vi.spyOn(process, "constrainedMemory").mockReturnValueOnce(1e9);
  expect(await refusal(openModel(NAME))).toMatch(/too large for the memory/);
  expect(hub.downloads).toEqual([]);
});

it("keeps to the weights that another client fetched, though the Hub has them in a better format", async () => {
  const { "pytorch_model.bin": torch } = filesIn(marianFolder("zip"));
  const hub = await publish({ files: { "pytorch_model.bin": torch } });
  fillSnapshot(hub, { "pytorch_model.bin": torch });
  await openModel(NAME);
  expect(hub.downloads).toContain("vocab.json");
  expect(hub.downloads.filter((file) => /bin$|safetensors$/.test(file))).toEqual([]);
  hub.requests = 0;
  await openModel(NAME);
  expect(hub.requests).toBe(0);
});

it("opens a snapshot that may lack an optional file when the Hub cannot be asked", async () => {
  const hub = await publish();
  fillSnapshot(hub, filesIn(marianFolder()));
  rmSync(join(hub.snapshot, "tokenizer_config.json"));
  hub.stop();
  expect(await openWithNotices(NAME)).toMatchObject({ model: { name: NAME }, notices: [] });
});

it("says what is wrong with a cached copy that the Hub will not mend", async () => {
  const hub = await publish();
  await openModel(NAME);
  changeFile(join(hub.snapshot, WEIGHTS), (bytes) => bytes.subarray(0, -9));
  hub.intercept = (_, response) => response.writeHead(403).end();
  expect(await refusal(openModel(NAME))).toMatch(/cached copy will not do: .*safetensors is damaged.*status 403/);
});

it("refuses another kind of model after its config alone, and fetches nothing for a cached one", async () => {
  const hub = await publish({ files: UNKNOWN_FAMILY });
  const refused = /someone\/opus-mt is a model of the type "bert"/;
  expect(await refusal(openModel(NAME))).toMatch(refused);
  expect(hub.downloads).toEqual(["config.json"]);
  fillSnapshot(hub, {});
  hub.requests = 0;
  expect(await refusal(openModel(NAME))).toMatch(refused);
  expect(hub.requests).toBe(0);
});

it("opens a model in Dragoman's own format too", async () => {
  const out = scratchFolder();
  await exportModel({ model: marianFolder(), out, precision: "float32" });
  await startHub({ [NAME]: { files: filesIn(out) } });
  await expectWhole();
});

it("says each time that a model is non-commercial", async () => {
  await publish({ licence: "cc-by-nc-4.0" });
  const line = "someone/opus-mt is for non-commercial use only (CC-BY-NC-4.0).";
  expect(await expectWhole()).toContain(line);
  expect(await expectWhole()).toEqual([line]);
});

it.each(["src/my-model", "./runs/en-de", "my-model", "runs/en-de/", "a/b/c"])(
  "never asks the Hub for the mistyped path %s",
  async (path) => {
    const hub = await publish();
    expect(await refusal(openModel(path))).toContain(`The model ${path} does not exist`);
    expect(hub.requests).toBe(0);
  },
);

it.each(["google-t5/t5-small", "google/flan-t5-base", "Helsinki-NLP/opus-mt-de-en", "facebook/m2m100_418M"])(
  "gives the full name of %s for its second part",
  async (name) => {
    expect(await refusal(openModel(name.split("/")[1]))).toContain(`full name: ${name}`);
  },
);
