// The extension of docs/browser.md, made of that page's own listings.
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, type TestContext, test } from "vitest";
import { CHROMIUM, launchWithExtension } from "../../bench/browser/chromium.ts";
import { serveSite } from "../../bench/browser/site.ts";
import { BUNDLE_FOLDER } from "../../bench/browser/stage.ts";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import { Translator } from "../../src/translate/translator.ts";
import { inAnyEngine } from "../support/chromium.ts";
import { scratchFolder } from "../support/folders.ts";
import { marianFolder, OWN_MODEL } from "../support/marian.ts";
import { need } from "../support/peers.ts";

const TEXT = "The dog sees the cat.";
const MANUAL = readFileSync(join(PACKAGE_FOLDER, "docs", "browser.md"), "utf8");
const LISTINGS = Array.from(MANUAL.matchAll(/^```\w+\n(.*?)^```/gms), ([, code]) => code);
const listing = (mark: string): string => LISTINGS.find((code) => code.includes(mark));

async function inNode(model: string) {
  const translator = await Translator.load(model, { device: "wasm", threads: 1, precision: "int8" });
  return inAnyEngine(await translator.translate(TEXT).finally(() => translator.dispose()));
}

/** `changes` go into the manifest. Returns the browser, and the extension's service worker. */
async function install(context: TestContext, folder: string, changes: object = {}) {
  need(context, CHROMIUM !== undefined, "chromium is not on the PATH");
  cpSync(BUNDLE_FOLDER, join(folder, "dragoman"), { recursive: true });
  cpSync(OWN_MODEL, join(folder, "model"), { recursive: true });
  const manifest = { ...JSON.parse(listing("manifest_version")), ...changes };
  writeFileSync(join(folder, "manifest.json"), JSON.stringify(manifest));
  writeFileSync(join(folder, "offscreen.html"), listing("<!-- offscreen.html"));
  for (const name of ["offscreen.js", "background.js"]) writeFileSync(join(folder, name), listing(`// ${name}`));
  const browser = await launchWithExtension(folder);
  onTestFinished(() => browser.close());
  return { browser, background: browser.serviceWorkers()[0] ?? (await browser.waitForEvent("serviceworker")) };
}

test("an extension's service worker translates through an offscreen document", async (context) => {
  const { background } = await install(context, scratchFolder());
  const expected = await inNode(OWN_MODEL);
  const both = `Promise.all([translate(${JSON.stringify(TEXT)}), translate(7)])`;
  expect(await background.evaluate(both)).toEqual([expected, { error: expect.stringContaining("takes a string") }]);
});

test("its pages load its own models and a server's, and its other scripts are told where to translate", async (context) => {
  const folder = scratchFolder();
  // The reader asks this one for files that it lacks.
  const marian = join(folder, "marian");
  cpSync(marianFolder("zip"), marian, { recursive: true });
  rmSync(join(marian, "generation_config.json"));
  writeFileSync(join(folder, "page.html"), "<!doctype html>");
  writeFileSync(join(folder, "direct.js"), 'import { Translator } from "./dragoman/index.js"; self.T = Translator;');
  writeFileSync(
    join(folder, "content.js"),
    `import(chrome.runtime.getURL("dragoman/index.js"))
      .then(({ Translator }) => Translator.load(chrome.runtime.getURL("model")))
      .catch(({ message }) => document.body.append(message));`,
  );
  const site = await serveSite({ model: OWN_MODEL }, {});
  onTestFinished(site.close);
  const matches = ["http://127.0.0.1/*"];
  const { browser, background } = await install(context, folder, {
    background: { service_worker: "direct.js", type: "module" },
    host_permissions: matches,
    content_scripts: [{ matches, js: ["content.js"] }],
    web_accessible_resources: [{ matches, resources: ["dragoman/*", "model/*"] }],
  });
  const page = await browser.newPage();
  await page.goto(new URL("page.html", background.url()).href);
  const load = (model: string) =>
    page.evaluate(`(async () => {
      const { Translator } = await import("./dragoman/index.js");
      const notices = [];
      const translator = await Translator.load("${model}", { threads: 2, onNotice: (line) => notices.push(line) });
      const translation = await translator.translate(${JSON.stringify(TEXT)});
      await translator.dispose();
      return { translation, notices, device: translator.device };
    })().catch(({ message }) => message)`);

  const own = { translation: await inNode(OWN_MODEL), notices: [], device: "wasm (SIMD, int8, 2 threads)" };
  expect(await load("model")).toEqual(own);
  const onDemand = `(async () => {
    const translator = await (await import("./dragoman/index.js")).Translator.load("model", { threads: 1 });
    const { translateFile } = await import("./dragoman/files.js");
    const { format } = await translateFile(translator, new TextEncoder().encode("a: 1"), { name: "en.yml" });
    return [format, (await translator.translate("<br>", { format: "html" })).text];
  })()`;
  expect(await page.evaluate(onDemand)).toEqual(["yaml", "<br>"]);
  expect(await load("marian")).toMatchObject({ translation: await inNode(marian) });
  expect(await load("absent")).toMatch(/no model at chrome-extension:.*absent\/: .* no such file/);
  expect(await load(`${site.url}/model`)).toEqual(own);
  site.intercept = ({ url }, response) => url.startsWith("/model") && Boolean(response.destroy());
  expect(await load(`${site.url}/model`)).toEqual({ ...own, notices: [expect.stringContaining("out of reach")] });

  expect(await background.evaluate('T.load("model").catch(({ message }) => message)')).toMatch(/offscreen document/);
  await page.goto(site.url);
  expect(await page.locator("body:not(:empty)").textContent()).toMatch(/not in a content script/);
});
