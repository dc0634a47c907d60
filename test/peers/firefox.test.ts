// The library and both pages translate in Firefox as they do in Chromium, with the bundled model.
// Puppeteer drives it, since Playwright needs a Firefox of its own making.
import { join } from "node:path";
import { type Browser, launch } from "puppeteer-core";
import { afterAll, beforeAll, expect, onTestFinished, type TestContext, test } from "vitest";
import { onPath } from "../../bench/browser/chromium.ts";
import { ISOLATION, STRICT_POLICY, serveSite } from "../../bench/browser/site.ts";
import { BUNDLE_FOLDER } from "../../bench/browser/stage.ts";
import { serve } from "../../src/serve/serve.ts";
import { exportModel } from "../../src/store/export.ts";
import { inAnyEngine, suiteBrowser } from "../support/chromium.ts";
import { need } from "../support/peers.ts";
import { suiteFolder } from "../support/runs.ts";

/** Each browser has its own regular expressions, sentence breaks and forms of numbers. */
const LINES = [
  "Yesterday I lost my keys in the garden. It is cold.",
  "Dr. Weber paid $1,234.50 on March 3, 2021. He left at 9:30 p.m. Why?",
  '"Where is the key?" she asked. My brother (a doctor) has 3 children 😀 We go home.',
  "Hello {name}, open notes.txt or https://example.org/a.b now. THE DOG IS HUNGRY.",
];
const MESSAGE = "{count, plural, one {You have # book} other {You have # books}}";
const FILES = {
  "en.html": "<p>The <b>dog</b> is hungry.</p>",
  "en.json": '{ "greeting": "Good morning, {name}!" }',
  "en.md": "# The garden\n\nRead [the book](book.md) today.\n",
};
const FIREFOX = onPath("firefox-esr") ?? onPath("firefox");

const site = join(suiteFolder(), "site");
const launchedChromium = suiteBrowser();
let firefox: Browser | undefined;

beforeAll(() => exportModel({ out: site, format: "web" }));
afterAll(() => firefox?.close());

/** What a script gives at the address in Firefox, which must be what it gives in Chromium. */
async function inBoth(context: TestContext, url: string, script: string) {
  need(context, FIREFOX !== undefined, "firefox is not on the PATH");
  // With no names to look up, it cannot call home.
  const extraPrefsFirefox = { "network.dns.disabled": true, "network.trr.mode": 5, "network.proxy.type": 0 };
  firefox ??= await launch({ browser: "firefox", executablePath: FIREFOX, extraPrefsFirefox, timeout: 120_000 });
  const [found, expected] = await Promise.all(
    [firefox, await launchedChromium(context)].map(async (browser) => {
      const page = await browser.newPage();
      await page.goto(url, { timeout: 0 });
      // As text, since Firefox's protocol gives an object only the first time that it occurs.
      return JSON.parse(await page.evaluate(`${script}.then(JSON.stringify)`).finally(() => page.close()));
    }),
  );
  expect(found).toEqual(inAnyEngine(expected));
  return found;
}

/** Whole results, to the last bit of each score. */
const IN_LIBRARY = `(async () => {
  const { Translator } = await import("/dragoman/index.js");
  const { translateFile } = await import("/dragoman/files.js");
  const translator = await Translator.load("/site/model", { threads: 2 });
  const results = await translator.translate(${JSON.stringify([...LINES, MESSAGE])}, { alternatives: 2 });
  for (const [name, text] of Object.entries(${JSON.stringify(FILES)})) {
    const { bytes } = await translateFile(translator, new TextEncoder().encode(text), { name });
    results.push(new TextDecoder().decode(bytes));
  }
  await translator.dispose();
  return { device: translator.device, results };
})()`;

/** Types a text, picks an alternative and drops a file. */
const ON_PAGE = `(async () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  async function shown(selector) {
    while (all(selector).length === 0) await new Promise((resume) => setTimeout(resume, 50));
    return all(selector)[0];
  }
  (await shown("#input")).value = ${JSON.stringify(LINES.join("\n"))};
  (await shown("#input")).dispatchEvent(new InputEvent("input"));
  await shown("#copy:enabled");
  (await shown("#alternatives button")).click();
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([${JSON.stringify(FILES["en.md"])}], "en.md"));
  dispatchEvent(new DragEvent("drop", { dataTransfer }));
  await shown('a[download="de.md"]');
  return all(".sentence, .file [role=status], #engine").map((part) => part.textContent);
})()`;

test.for([
  ["isolated", ISOLATION, /\d threads/],
  ["not isolated", {}, /1 thread/],
])("the library and the static page, %s", async ([, headers, threads], context) => {
  const { url, close } = await serveSite({ site, dragoman: BUNDLE_FOLDER }, { ...STRICT_POLICY, ...headers });
  onTestFinished(close);
  const { device, results } = await inBoth(context, url, IN_LIBRARY);
  expect([device, results.at(-2)]).toEqual([expect.stringMatching(threads), '{ "greeting": "Guten Morgen, {name}!" }']);
  expect(await inBoth(context, `${url}/site/index.html`, ON_PAGE)).toContain("Es ist kalt.");
});

test("the served page", async (context) => {
  const server = await serve({ port: 0, threads: 1 });
  onTestFinished(() => server.close());
  expect(await inBoth(context, server.url, ON_PAGE)).toContain("Es ist kalt.");
});
