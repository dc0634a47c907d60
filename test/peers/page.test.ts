import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { BrowserContextOptions, Page, Route } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, type TestContext, test } from "vitest";
import { type Server, serve } from "../../src/serve/serve.ts";
import { exportModel } from "../../src/store/export.ts";
import { Translator } from "../../src/translate/translator.ts";
import { suiteBrowser } from "../support/chromium.ts";
import { marianFolder } from "../support/marian.ts";
import { AWKWARD_PAIRS } from "../support/reports.ts";
import { changeFile, changeJson, suiteFolder } from "../support/runs.ts";
import { post, relabelled } from "../support/server.ts";
import { hostFolder, press, shows, trainPageModel } from "./page-setup.ts";

const [FIRST, SECOND] = ["The dog sees the cat.", "The old man sleeps in the garden."];
const folder = suiteFolder();
const launched = suiteBrowser();
let model: string;
let server: Server;
let translator: Translator;

beforeAll(async () => {
  model = await trainPageModel(folder);
  const models = [model, relabelled(folder, "de", "en"), relabelled(folder, "ar", "en")];
  server = await serve({ models, port: 0, threads: 1, charLimit: 300, precision: "int8" });
  translator = await Translator.load(model, { threads: 1, precision: "int8" });
}, 600_000);
afterAll(() => Promise.all([server.close(), translator.dispose()]));

async function open(context: TestContext, url: string, options: BrowserContextOptions = {}) {
  const page = await (await launched(context)).newPage(options);
  onTestFinished(() => page.close());
  const [faults, requests]: string[][] = [[], []];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) =>
    requests.push(
      `${request.postData()?.startsWith("{") ? request.postDataJSON().q : `${request.method()} ${request.url()}`}`,
    ),
  );
  await page.goto(url);
  return { page, faults, requests };
}

async function translates(page: Page, text: string) {
  const expected = await translator.translate(text, { alternatives: 3 });
  await page.fill("#input", text);
  await shows(page, "#output", expected.text);
  return expected;
}

const settled = (page: Page) => page.locator("#output[aria-busy=false]:not(:empty)").waitFor();
const shownWeights = (page: Page) =>
  page
    .locator(".keys > *")
    .evaluateAll((rows) => rows.map((row) => Number.parseInt(row.style.getPropertyValue("--shade"), 10)));

test("the served page translates, offers alternatives, warns, copies and swaps", async (context) => {
  const { page, faults } = await open(context, server.url, { permissions: ["clipboard-read", "clipboard-write"] });
  await shows(page, "#privacy", `Your text is sent to the server at ${new URL(server.url).host}`);
  const { text, alternatives } = await translates(page, FIRST);
  const offered = page.locator("#alternatives button");
  expect(await offered.allTextContents()).toEqual(alternatives.map((each) => each.text));
  await offered.first().click();
  expect(await offered.first().textContent()).toBe(text);
  await page.getByRole("button", { name: "Copy" }).click();
  await shows(page, "#copied", "Copied");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(alternatives[0].text);

  await page.getByRole("button", { name: "Swap languages" }).click();
  expect(await page.inputValue("#input")).toBe(alternatives[0].text);
  await page.reload();
  await expect.poll(() => page.locator(".languages :checked").allTextContents()).toEqual(["German", "English"]);
  await page.getByRole("button", { name: "Swap languages" }).click();

  const odd = "The dog sees 12 cats and 345 houses.";
  const { text: both, warnings } = await translates(page, `${FIRST}\n\n${odd}`);
  expect(warnings).not.toEqual([]);
  expect(await page.locator("#warnings .reason").allTextContents()).toEqual(
    expect.arrayContaining(warnings.map(({ message }) => message)),
  );
  await page.getByRole("button", { name: "Line 3" }).first().click();
  await page.locator("#source").click();
  expect(await page.evaluate(() => String(getSelection()))).toBe(odd);
  await page.getByRole("button", { name: "Swap languages" }).click();
  expect(await page.inputValue("#input")).toBe(both);

  await page.getByRole("button", { name: "Clear" }).click();
  await shows(page, "#output", "");
  await press(page, "Control+z");
  expect(await page.inputValue("#input")).toBe(both);
  await page.fill("#input", "😀".repeat(301));
  await shows(page, "[role=alert]", /301 characters, and the limit is 300/);
  expect(faults).toEqual([]);
});

test("it waits for a pause and for the input method, and cancels what is stale", async (context) => {
  const { page, requests } = await open(context, server.url);
  await page.locator("#output[aria-busy=false]").waitFor({ state: "attached" });
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(60_000);
  requests.length = 0;
  await page.route("**/translate", () => {}, { times: 1 }); // the first is never answered
  await page.locator("#input").pressSequentially("The dog");
  await Promise.all([page.waitForRequest("**/translate"), page.clock.runFor(1000)]);

  const keyboard = await page.context().newCDPSession(page);
  const cancelled = page.waitForEvent("requestfailed");
  await keyboard.send("Input.imeSetComposition", { text: " sl", selectionStart: 3, selectionEnd: 3 });
  await cancelled;
  await page.clock.runFor(1000);
  await keyboard.send("Input.insertText", { text: " sleeps." });
  await page.clock.runFor(1000);
  await settled(page);
  expect(requests.filter((request) => !request.startsWith("GET"))).toEqual(["The dog", "The dog sleeps."]);
});

test("the attention view shows the model's weights, by pointer and by keyboard", async (context) => {
  const { page, faults } = await open(context, server.url);
  await translates(page, `${FIRST} ${SECOND}`);
  const [first, second] = (await translator.translate(`${FIRST} ${SECOND}`, { attention: true })).attention;
  async function expectRow(maps: Float32Array[], query: number, keys: number) {
    await expect.poll(() => page.locator(".keys > *").count()).toBe(keys);
    for (const [key, percent] of (await shownWeights(page)).entries()) {
      const mean = maps.reduce((sum, map) => sum + map[query * keys + key], 0) / maps.length;
      expect(Math.abs(percent - 100 * mean)).toBeLessThan(1);
    }
  }
  await page.locator("summary").press("Enter");
  await page.locator(".queries label").nth(1).hover();
  await shows(page, "figcaption span", "Layer 2, all heads");
  await expectRow(first.cross[1], 1, first.source.length);
  await page.mouse.move(0, 0);
  expect(Math.max(...(await shownWeights(page)))).toBe(0);

  await press(page, "Tab", "ArrowRight", "Tab", "ArrowDown");
  await page.locator("#maps[aria-busy=false]").waitFor();
  await press(page, "Tab", "ArrowLeft", "Tab", "ArrowDown", "ArrowDown");
  await shows(page, "figcaption span", "Layer 1, head 2");
  await expectRow([second.encoder[0][1]], 2, second.source.length);
  const largest = Math.max(...(await shownWeights(page)));
  expect(await page.locator(".queries :focus").getAttribute("aria-label")).toMatch(
    new RegExp(`^[^:]+: \\S+ ${largest}%`),
  );

  await page.getByRole("radio", { name: "Decoder" }).check();
  await page.locator(".queries input").nth(3).check();
  await page.getByRole("radio", { name: "Layer 2, head 1" }).check();
  await expectRow([second.decoder[1][0]], 3, second.target.length);

  expect(await page.locator("figcaption").textContent()).not.toContain("Stand-ins");
  await translates(page, "The dog sees {name}.");
  await shows(page, "figcaption", /Stand-ins/);
  expect(faults).toEqual([]);
});

test("text stays text, runs right to left, and fits a phone in the dark", async (context) => {
  const phone = { viewport: { width: 320, height: 640 }, colorScheme: "dark" } as const;
  const { page, faults } = await open(context, `${server.url}/#from=ar&to=de`, phone);
  const q = [...AWKWARD_PAIRS.flat().toReversed(), "x".repeat(80)].join("\n");
  await page.locator("summary").click();
  await page.fill("#input", q);
  await shows(
    page,
    "#output",
    (await post(`${server.url}/translate`, { q, source: "ar", target: "de" })).body.translatedText,
  );
  await page.locator("#sentences").selectOption(await page.locator("option", { hasText: "<img" }).textContent());
  await page.locator("#maps[aria-busy=false] .links").first().waitFor();
  expect(await page.locator("img, script").count()).toBe(2);
  expect(await page.locator("#input[lang=ar]:dir(rtl), #output[lang=de]:dir(rtl), #swap:disabled").count()).toBe(3);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe("rgb(17, 21, 28)");
  expect(faults).toEqual([]);
  await expect(page.addScriptTag({ content: "document.title = 'ran'" })).rejects.toThrow();
});

test("it asks for the key until it is right, and says when the server is gone", async (context) => {
  const locked = await serve({ models: [model], port: 0, threads: 1, precision: "int8", apiKey: "sésame" });
  onTestFinished(() => locked.close());
  // A phone, half of which its keyboard covers.
  const { page } = await open(context, locked.url, { viewport: { width: 320, height: 280 } });
  await page.getByLabel("This server needs an API key").fill("wrong");
  await press(page, "Enter");
  await page.keyboard.insertText(FIRST);
  await page.evaluate(() => scrollTo(0, 1000));
  const prompt = page.getByLabel("The server refused that API key");
  await prompt.waitFor();
  const isInSight = (form: Element) =>
    scrollY > 100 && form.getBoundingClientRect().top >= 0 && form.getBoundingClientRect().bottom <= innerHeight;
  await page.evaluate(() => scrollTo(0, 200));
  expect(await page.locator("#key-form").evaluate(isInSight)).toBe(true);
  await prompt.fill("sésame");
  await press(page, "Enter");
  await shows(page, "#output", (await translator.translate(FIRST)).text);

  await page.context().setOffline(true);
  await page.fill("#input", SECOND);
  await shows(page, "[role=alert]", /cannot be reached/);
  await shows(page, "#output", "");
  await page.context().setOffline(false);
  await page.getByRole("button", { name: "Try again" }).click();
  await shows(page, "#output", (await translator.translate(SECOND)).text);
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("a server that hangs is reported, from the first request on, and may yet answer", async (context) => {
  const { page } = await open(context, "about:blank");
  await page.clock.install();
  const held: Route[] = [];
  for (const path of ["languages", "translate"])
    await page.route(`**/${path}`, (route) => void held.push(route), { times: 1 });
  async function reportsSilence(requests: number) {
    await expect.poll(() => held.length).toBe(requests);
    await page.clock.fastForward(10_000);
    await shows(page, "[role=alert]:visible", /has not answered for 10 seconds/);
  }
  await page.goto(server.url);
  await page.fill("#input", FIRST);
  await reportsSilence(1);
  await page.getByRole("button", { name: "Try again" }).click();
  await reportsSilence(2);
  await held[1].continue();
  await shows(page, "#output", (await translator.translate(FIRST)).text);
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("the static page translates under a sub-path with the exported headers, and sends nothing", async (context) => {
  const out = join(folder, "site");
  await exportModel({ model, out, format: "web" });
  const lines = readFileSync(join(out, "_headers"), "utf8").matchAll(/^ +(\S+): (.+)$/gm);
  const url = await hostFolder(out, Object.fromEntries(Array.from(lines, (line) => line.slice(1))));
  const { page, faults, requests } = await open(context, url);
  await shows(page, "#privacy", "Your text stays on this device");
  await shows(page, "footer", /Runs in this browser/);
  const cores = await page.evaluate(() => navigator.hardwareConcurrency);
  expect(await page.locator("footer").textContent()).toContain(`${Math.min(4, cores)} thread`);
  expect(await page.locator(".languages :checked").allTextContents()).toEqual(["English", "German"]);
  expect(requests.filter((request) => !request.startsWith(`GET ${url}`))).toEqual([]);

  requests.length = 0;
  await translates(page, FIRST);
  expect(await page.locator("#alternatives li").count()).toBe(3);
  await page.locator("summary").click();
  await page.locator(".queries label").first().hover();
  expect((await shownWeights(page)).reduce((sum, percent) => sum + percent) / 100).toBeCloseTo(1, 1);
  expect([...faults, ...requests.filter((request) => !request.endsWith("icon.svg"))]).toEqual([]);
});

test("a download that fails is reported and tried again, for a model that names no languages too", async (context) => {
  const [unnamed, out] = [relabelled(folder, "xx", "yy"), join(folder, "unnamed")];
  changeJson(join(unnamed, "config.json"), { languages: undefined });
  await exportModel({ model: unnamed, out, format: "web" });
  const weights = join(out, "model", "model.safetensors");
  renameSync(weights, `${weights}.away`);
  const { page } = await open(context, await hostFolder(out));
  await page.fill("#input", FIRST);
  await shows(
    page,
    "[role=alert]",
    /^The model did not load. Check your connection, and try again. \(\S+model\.safetensors is missing\)$/,
  );

  renameSync(`${weights}.away`, weights);
  await page.getByRole("button", { name: "Try again" }).click();
  await settled(page);
  expect(await page.locator("#loading-label").textContent()).toMatch(/^Downloading the model: ([\d.]+) of \1 MB$/);
  expect(await page.getByRole("progressbar").count()).toBe(0);
  expect(await page.locator(".languages :checked").allTextContents()).toEqual(["Source", "Target"]);
  expect(await page.locator("#small-model").isVisible()).toBe(false);

  renameSync(join(out, "model"), join(out, "moved"));
  await page.reload();
  await shows(page, "[role=alert]", /\(There is no model at \S+ asked for config\.json, the server answered 404\)$/);
});

test("a Marian model with several target languages offers each of them", async (context) => {
  const [marian, out] = [marianFolder(), join(folder, "several")];
  changeFile(join(marian, "vocab.json"), (bytes) => bytes.toString().replace('"z"', '">>nld<<"'));
  await exportModel({ model: marian, out, format: "web" });
  const { page, faults } = await open(context, await hostFolder(out));
  await page.getByLabel("Translate into").selectOption("Dutch");
  await page.fill("#input", "the the");
  await page.locator("#output[lang=nl]:not(:empty)").waitFor();
  expect(await page.locator("#to option").allTextContents()).toEqual(["Dutch", "German"]);
  expect(faults).toEqual([]);
});

test("a model that reads prefixes offers their directions, and is given the one that is chosen", async (context) => {
  const [prefixed, out] = [join(folder, "prefixed"), join(folder, "prefixed-site")];
  await exportModel({ model, out: prefixed });
  const prefixes = [
    { source: "en", target: "de", text: "dog " },
    { source: "en", target: "fr", text: "cat " },
  ];
  changeJson(join(prefixed, "config.json"), { languages: undefined, steering: { by: "prefix", prefixes } });
  await exportModel({ model: prefixed, out, format: "web" });
  const { page, faults } = await open(context, await hostFolder(out));
  await page.getByLabel("Translate into").selectOption("French");
  await page.fill("#input", SECOND);
  const steered = await Translator.load(prefixed, { target: "fr", threads: 1 });
  onTestFinished(() => steered.dispose());
  await shows(page, "#output", (await steered.translate(SECOND)).text);
  expect(await page.locator("#to option").allTextContents()).toEqual(["French", "German"]);
  expect(faults).toEqual([]);
});
