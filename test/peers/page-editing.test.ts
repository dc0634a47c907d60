// What a user does with a text and with a file, on the served page and on the static one, with the bundled model.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, type TestContext, test } from "vitest";
import { translateFile } from "../../src/formats/translate-file.ts";
import { type Server, serve } from "../../src/serve/serve.ts";
import { exportModel } from "../../src/store/export.ts";
import { Translator } from "../../src/translate/translator.ts";
import { suiteBrowser } from "../support/chromium.ts";
import { suiteFolder } from "../support/runs.ts";
import { hostFolder, press, shows } from "./page-setup.ts";

const [FIRST, SECOND] = ["Yesterday I lost my keys in the garden.", "My brother is waiting at the station."];
const site = join(suiteFolder(), "site");
const launched = suiteBrowser();
let server: Server;
let translator: Translator;

beforeAll(async () => {
  // WebAssembly throughout, so that both pages give the same words.
  const device = { device: "wasm", threads: 1, precision: "int8" } as const;
  await exportModel({ out: site, format: "web" });
  server = await serve({ port: 0, batchLimit: 4, ...device });
  translator = await Translator.load(undefined, device);
});
afterAll(() => Promise.all([server.close(), translator.dispose()]));

/** Runs in the page. It notes the texts that go to the server or the worker, and lets only `allowed` calls through. */
function watchCalls() {
  const calls = Object.assign(globalThis, { sent: [], allowed: Infinity });
  async function pass(texts: string[]) {
    calls.sent.push(...texts);
    while (calls.allowed <= 0) await new Promise((resume) => setTimeout(resume, 20));
    calls.allowed--;
  }
  const [fetchNow, postNow] = [fetch, Worker.prototype.postMessage];
  globalThis.fetch = async (url, init) => {
    if (url === "translate") await pass(JSON.parse(init.body).q);
    if (url === "translate_file") await pass([]);
    return fetchNow(url, init);
  };
  Worker.prototype.postMessage = async function (message) {
    if (message.kind === "translate") await pass(message.texts);
    postNow.call(this, message);
  };
}

const allow = (page: Page, calls: number) => page.evaluate(`allowed = ${calls}`);
const takeSent = (page: Page) => page.evaluate("sent.splice(0)");
const wordingsOf = async (text: string) => {
  const [sentence] = (await translator.translate(text, { alternatives: 3 })).sentences;
  return [sentence, ...sentence.alternatives].map((wording) => wording.text);
};

describe.for(["served", "static"])("the %s page", (kind) => {
  async function open(context: TestContext): Promise<Page> {
    const page = await (await launched(context)).newPage({ permissions: ["clipboard-read", "clipboard-write"] });
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
    onTestFinished(() => page.close().then(() => expect(faults).toEqual([])));
    await page.addInitScript(`(${watchCalls})()`);
    await page.goto(kind === "served" ? server.url : await hostFolder(site));
    await page.locator("#small-model").waitFor();
    return page;
  }

  test("keeps each sentence's pick through edits and a reload, and copies only what is current", async (context) => {
    const page = await open(context);
    expect(await page.locator("#small-model").innerText()).toMatch(
      kind === "served" ? /small .* --model auto/ : /small .* wrong\.$/,
    );
    const [first, second, third] = await Promise.all([FIRST, SECOND, "It is cold."].map(wordingsOf));
    const [offered, copy] = [page.locator("#alternatives button"), page.getByRole("button", { name: "Copy" })];
    await page.fill("#input", `${FIRST} ${SECOND}`);
    await shows(page, "#output", `${first[0]} ${second[0]}`);
    expect(await offered.allTextContents()).toEqual(first.slice(1));
    await offered.nth(1).click();

    await page.locator(".sentence").first().focus();
    await press(page, "ArrowRight");
    expect(await offered.allTextContents()).toEqual(second.slice(1));
    await press(page, "Enter", "Enter", "Escape");
    expect(await page.locator(".sentence:focus").textContent()).toBe(second[1]);
    await shows(page, "#output", `${first[2]} ${second[1]}`);

    await takeSent(page);
    await allow(page, 0);
    await page.fill("#input", `It is cold. ${FIRST} ${SECOND}`);
    expect(await copy.isDisabled()).toBe(true);
    await expect.poll(() => page.evaluate("sent")).toEqual(["It is cold."]);
    expect(await copy.isDisabled()).toBe(true);
    await allow(page, Infinity);
    await copy.click();
    await shows(page, "#copied", "Copied");
    const picked = `${third[0]} ${first[2]} ${second[1]}`;
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(picked);

    await page.reload();
    await shows(page, "#output", picked);
    expect(await page.inputValue("#input")).toBe(`It is cold. ${FIRST} ${SECOND}`);
  });

  test("shows a long text as it comes, redoes only what changed, and waits for the input method", async (context) => {
    const page = await open(context);
    const things = "dog cat book car bag key hat pen ball cup map coat".split(" ");
    const text = things
      .map((thing, i) => `Dr. Weber has bought a new ${thing}.${i % 5 === 4 ? "\n\n  " : " "}`)
      .join("");
    await allow(page, 1);
    await page.fill("#input", text);
    await page.getByRole("progressbar", { name: "Translating" }).waitFor();
    const [come, awaited] = await Promise.all(
      [".sentence", "[data-awaited]"].map((part) => page.locator(part).count()),
    );
    expect([come > 0, awaited > 0, come + awaited]).toEqual([true, true, things.length]);
    expect(await page.locator("#translated").evaluate((bar) => bar.value)).toBeCloseTo(come / things.length, 0.7);
    expect(await page.getByRole("button", { name: "Copy" }).isDisabled()).toBe(true);
    await allow(page, Infinity);
    await shows(page, "#output", (await translator.translate(text)).text);
    expect(await page.getByRole("progressbar").count()).toBe(0);

    await takeSent(page);
    const edited = text.replace("hat", "house");
    await page.fill("#input", edited);
    const keyboard = await page.context().newCDPSession(page);
    await page.locator("#copy:enabled").waitFor();
    expect(await takeSent(page)).toEqual(["Dr. Weber has bought a new house."]);

    await page.clock.install();
    await keyboard.send("Input.imeSetComposition", { text: "Tha", selectionStart: 3, selectionEnd: 3 });
    await page.locator("#to").dispatchEvent("change");
    await page.clock.runFor(1000);
    expect(await page.locator("#copy").isDisabled()).toBe(true);
    await keyboard.send("Input.insertText", { text: "Thank you." });
    await page.locator("#copy:enabled").waitFor();
    expect(await takeSent(page)).toEqual(["Thank you."]);
    const last = await translator.translate("Dr. Weber has bought a new house.");
    expect(await page.locator(".sentence").nth(6).textContent()).toBe(last.text);
  });

  test("translates a chosen file and a dropped one, and says why it cannot", async (context) => {
    const page = await open(context);
    const buffer = Buffer.from(`${FIRST}\r\n\r\n${"x".repeat(300)}\r\n`);
    const expected = await translateFile(translator, buffer, { name: "notes.txt" });
    await allow(page, 0);
    const [chooser] = await Promise.all([
      page.waitForEvent("filechooser"),
      page.getByRole("button", { name: "Translate a file" }).click(),
    ]);
    await chooser.setFiles({ name: "notes.txt", mimeType: "text/plain", buffer });
    const card = page.getByRole("region", { name: "notes.txt" });
    await card.getByRole("progressbar").waitFor();
    await allow(page, Infinity);
    const [download] = await Promise.all([page.waitForEvent("download"), card.getByRole("link").click()]);
    expect([download.suggestedFilename(), readFileSync(await download.path())]).toEqual([
      "notes.de.txt",
      Buffer.from(expected.bytes),
    ]);
    expect(await card.locator("li", { hasText: "Line 3" }).textContent()).toContain(expected.warnings.at(-1).message);

    const dataTransfer = await page.evaluateHandle(() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(["%PDF-1.7"], "<i>scan.pdf"));
      transfer.items.add(new File(["<p>Good <b>morning</b>!</p>"], "en.html"));
      return transfer;
    });
    await page.dispatchEvent("#input", "dragover", { dataTransfer });
    await page.getByText("Drop a file").dispatchEvent("drop", { dataTransfer });
    await shows(
      page,
      ".failed [role=status]",
      kind === "served" ? /only files that end in .*\.docx/ : /^<i>scan\.pdf is a PDF[^-]*$/,
    );
    await page.locator('a[download="de.html"]').waitFor();
    await card.getByRole("button", { name: "Close" }).click();
    expect(await page.locator(".file h2").allTextContents()).toEqual(["<i>scan.pdf", "en.html"]);
  });
});

test("a doubtful sentence has its warning beside it, which follows the pick and is not copied", async (context) => {
  const page = await (await launched(context)).newPage({ permissions: ["clipboard-read", "clipboard-write"] });
  onTestFinished(() => page.close());
  const lost = { kind: "digits", line: 1, message: '"$20" is missing.' };
  const unsure = { kind: "doubtful", line: 1, message: "The model is unsure." };
  const wording = (text: string, confidence: number, ...warnings) => ({ text, confidence, warnings });
  const sentences = [
    [
      {
        source: "It costs $20.",
        start: 0,
        ...wording("Es kostet.", 0.6, lost),
        alternatives: [wording("Es kostet 20 $.", 0.5)],
      },
    ],
    [{ source: "Fine.", start: 0, ...wording("Gut.", 0.9), alternatives: [wording("Strafe.", 0.49, unsure)] }],
  ];
  const json = { translatedText: ["Es kostet.", "Gut."], warnings: [[lost], []], sentences };
  await page.route("**/translate", (route) => route.fulfill({ json }));
  await page.goto(server.url);
  await page.fill("#input", "It costs $20.\nFine.");
  const inOutput = (name: string) => page.locator("#output").getByRole("button", { name: new RegExp(`^${name}$`) });
  await inOutput('Es kostet. ?"\\$20" is missing.').waitFor();
  expect(await page.locator("#warnings li").allTextContents()).toEqual([`Line 1Es kostet.${lost.message}`]);
  await page.locator("#output").selectText();
  await press(page, "Control+c");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("Es kostet.\nGut.");

  await page.locator("#alternatives button").click();
  await inOutput("Es kostet 20 \\$.").waitFor();
  expect(await page.locator("#warnings").isVisible()).toBe(false);
  await inOutput("Gut.").click();
  await page.locator("#alternatives").getByRole("button", { name: "The model is unsure." }).click();
  await inOutput("Strafe. ?The model is unsure.").waitFor();
});
