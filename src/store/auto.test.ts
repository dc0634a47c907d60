import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { run } from "../../test/support/cli.ts";
import { filesIn, startHub } from "../../test/support/hub.ts";
import { marianFolder, OWN_MODEL } from "../../test/support/marian.ts";
import { openWithNotices } from "../../test/support/published.ts";
import { refusal } from "../../test/support/runs.ts";
import { train } from "../train/train.ts";
import { listModels } from "./list-models.ts";
import { openModel } from "./open.ts";

vi.mock("node:timers/promises", () => ({ setTimeout: async () => {} }));

const [OPUS, T5, M2M100] = ["Helsinki-NLP/opus-mt-en-fr", "google-t5/t5-small", "facebook/m2m100_418M"];
const FRENCH = { target: "fr" };

/** One small model stands for them all. */
async function hubWith(names, licence = "apache-2.0") {
  const hub = await startHub(
    Object.fromEntries(names.map((name) => [name, { files: filesIn(marianFolder()), licence }])),
  );
  vi.stubEnv("DRAGOMAN_CACHE", join(hub.home, "dragoman"));
  const answer = (name, status) => {
    hub.intercept = ({ url }, response) => url.includes(name) && response.writeHead(status).end();
  };
  return Object.assign(hub, { answer, choice: join(hub.home, "dragoman", "auto", "en_fr.txt") });
}

async function pick(model, languages) {
  const { model: opened, notices } = await openWithNotices(model, languages);
  return { name: opened.name, notices: notices.filter((line) => !line.startsWith("Downloading")) };
}

it.each(["auto", undefined])("takes OPUS-MT for the model %s, with the Hub's size and licence", async (model) => {
  const hub = await hubWith([OPUS, T5], "cc-by-4.0");
  expect((await pick(model, FRENCH)).notices).toEqual([
    expect.stringMatching(/^Fetching Helsinki-NLP\/opus-mt-en-fr \(\d+ kB, CC-BY-4.0\) for English to French\.$/),
    `This choice is remembered. To choose again, delete ${hub.choice}`,
  ]);
});

it.each([
  [404, "not found"],
  [401, "not found"],
  [403, "forbidden"],
])("goes on after a %i, and keeps to that choice until it is forgotten", async (status, answer) => {
  const hub = await hubWith([OPUS, T5]);
  hub.answer(OPUS, status);
  expect((await pick("auto", FRENCH)).notices[0]).toBe(`The Hub answers "${answer}" for ${OPUS}, so ${T5} is next.`);
  Object.assign(hub, { intercept: () => false, requests: 0 });
  expect(await pick("auto", { source: "EN", target: "fra_Latn" })).toEqual({
    name: T5,
    notices: [expect.stringMatching(/^Using google-t5\/t5-small \(\d+ kB, Apache-2.0\) for English to French\.$/)],
  });
  expect(hub.requests).toBe(0);
  rmSync(hub.choice);
  expect((await pick("auto", FRENCH)).name).toBe(OPUS);
});

it.each([
  ["a 429", (hub) => hub.answer(OPUS, 429), /too many requests/],
  ["a 503", (hub) => hub.answer(OPUS, 503), /503/],
  ["a wrong token", () => vi.stubEnv("HF_TOKEN", "hf_old"), /wrong or has expired/],
  ["no network", (hub) => hub.stop(), /Check the connection/],
])("does not go on after %s, but names a cached model", async (_, spoil, cause) => {
  const hub = await hubWith([OPUS, T5]);
  await openModel(T5);
  spoil(hub);
  const message = await refusal(openModel("auto", FRENCH));
  expect(message).toMatch(cause);
  expect(message).toContain(`--model ${T5}`);
  expect(existsSync(hub.choice)).toBe(false);
});

it("makes do with a cached candidate when it is offline, and does not remember it", async () => {
  const hub = await hubWith([OPUS, M2M100]);
  await openModel(M2M100);
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  expect((await pick("auto", FRENCH)).name).toBe(M2M100);
  expect(existsSync(hub.choice)).toBe(false);
  expect(await refusal(openModel("auto", { target: "eo" }))).toMatch(/English to Esperanto is in the cache.*OFFLINE/);
});

it("still translates when the choice cannot be written", async () => {
  const hub = await hubWith([OPUS]);
  writeFileSync(join(hub.home, "dragoman"), "");
  expect((await pick("auto", FRENCH)).notices.at(-1)).toMatch(/cannot be remembered/);
});

it("fetches nothing that the Hub now calls non-commercial", async () => {
  const hub = await hubWith([OPUS], "cc-by-nc-4.0");
  expect(await refusal(openModel("auto", FRENCH))).toMatch(/CC-BY-NC-4.0, so it is used only when named/);
  expect(hub.downloads).toEqual([]);
});

it.each([
  ["auto", {}, /only for a target language.*--target fr/],
  [undefined, { source: "de" }, /only for a target language/],
  [undefined, { target: "en" }, /both English.*--source/],
  [undefined, { target: "klingon" }, /No model can be picked.*dragoman models/],
  [undefined, { target: "../../x" }, /No model can be picked/],
  [undefined, { target: "ace_Latn" }, /No model can be picked for English to A/],
  [undefined, FRENCH, /"not found" for Helsinki.*t5-small.*m2m100_418M\. Check/],
])("refuses the model %s for %j", async (model, languages, message) => {
  await hubWith(["facebook/nllb-200-distilled-600M"]);
  expect(await refusal(openModel(model, languages))).toMatch(message);
});

it.each([{}, { target: "de" }, { source: "en-GB", target: "DE_at" }])("stays offline for %j", async (languages) => {
  const hub = await hubWith([]);
  const { name, notices } = await pick(undefined, languages);
  expect([name, hub.requests]).toEqual(["the bundled model", 0]);
  expect(notices).toEqual([expect.stringContaining("--model auto")]);
});

it("opens a model's folder that is named auto", async () => {
  const hub = await hubWith([]);
  mkdirSync(join(hub.home, "auto"));
  expect((await run(hub.home, "tokenize --model auto")).stderr).toMatch(/only for a target language/);
  cpSync(OWN_MODEL, join(hub.home, "auto"), { recursive: true });
  expect(await run(hub.home, "tokenize --model auto", "a\n")).toMatchObject({ status: 0, stderr: "" });
});

it("picks the model that a run starts from by the run's languages", async () => {
  const hub = await hubWith(["Helsinki-NLP/opus-mt-fr-de"]);
  const notices = [];
  const options = { corpus: [["ab ba", "ba ab"]], valid: [["ab", "ba"]], steps: 1, threads: 1, device: "wasm" };
  await train({
    ...options,
    out: join(hub.home, "run"),
    from: "auto",
    pair: "fr-de",
    onNotice: (line) => notices.push(line),
  });
  expect(notices).toContainEqual(expect.stringMatching(/^Starting from Helsinki-NLP\/opus-mt-fr-de/));
});

it("lists what auto would take, and what is cached, without the Hub", async () => {
  const hub = await hubWith([T5, "someone/own"]);
  const autos = async () => (await listModels(FRENCH)).filter(({ auto }) => auto).map(({ name, auto }) => [name, auto]);
  expect((await autos()).flat()).toEqual([OPUS, "first", T5, "next", M2M100, "next"]);
  await Promise.all([openModel("auto", FRENCH), openModel("someone/own")]);
  hub.requests = 0;
  expect((await autos()).flat()).toEqual([T5, "remembered", OPUS, "next", M2M100, "next"]);
  const facts = { bytes: filesIn(marianFolder())["model.safetensors"].length, licence: "Apache-2.0" };
  expect((await listModels()).filter(({ cached }) => cached)).toMatchObject([
    { name: T5, ...facts },
    { name: "someone/own", ...facts },
  ]);

  const [all, french, json] = await Promise.all(
    ["models", "models --target FR", "models --source ja --json"].map((line) => run(hub.home, line)),
  );
  expect(all.stdout.split("\n").length).toBeLessThan(20);
  expect(all.stdout).toMatch(/nllb-200-distilled-600M +among \d+ +about 2.5 GB +CC-BY-NC-4.0 +non-commercial/);
  expect(french.stdout).toMatch(/t5-small +en to de fr ro +\d+ kB +Apache-2.0 +auto's choice, cached/);
  expect(french.stderr).toContain(`delete ${hub.choice}`);
  expect(JSON.parse(json.stdout)).toContainEqual(expect.objectContaining({ sources: ["ja"], targets: ["en"] }));
  expect(hub.requests).toBe(0);
});
