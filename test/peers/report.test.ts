import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { BrowserContextOptions } from "playwright-core";
import { expect, type TestContext, test } from "vitest";
import type { ReportData } from "../../src/report/data.ts";
import { htmlOf } from "../../src/report/html.ts";
import { suiteBrowser } from "../support/chromium.ts";
import { scratchFolder } from "../support/folders.ts";
import { AWKWARD_PAIRS } from "../support/reports.ts";

/** Two layers of sixteen heads. Head h of layer l puts 10 (l + 1) + h per cent on the first key of the first query. */
const maps = (size: number): string[][] =>
  [10, 20].map((tens) =>
    Array.from({ length: 16 }, (_, head) => Buffer.alloc(size).with(0, Math.round(2.55 * (tens + head)))).map((map) =>
      Buffer.from(map).toString("base64"),
    ),
  );

const DATA: ReportData = {
  ...{
    name: AWKWARD_PAIRS[0][0],
    device: "cpu",
    parameters: 1000,
    settings: { dropout: 0.1 },
    samplesFrom: "validation",
  },
  status: { state: "finished" },
  curves: {
    training: [1, 2, 3, 4].map((step) => ({ step, loss: 9 - step, learningRate: step / 1000, tokensPerSecond: 500 })),
    validation: [{ step: 2, loss: 6.5, bleu: 12.34 }],
    ...{ targetTokens: 2000, seconds: 4 },
  },
  samples: AWKWARD_PAIRS.map(([source, reference]) => ({
    ...{ source, reference, output: reference },
    attention: {
      sourcePieces: [source, "▁b", "c"],
      outputPieces: [reference, "y"],
      cross: maps(6),
      encoder: maps(9),
      decoder: maps(4),
    },
  })),
};

const launched = suiteBrowser();

async function open(context: TestContext, data: ReportData, options: BrowserContextOptions = {}) {
  const browser = await launched(context);
  const file = join(scratchFolder(), "report.html");
  const write = async (latest: ReportData) => writeFileSync(file, await htmlOf(latest));
  await write(data);
  const page = await browser.newPage(options);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  await page.clock.install();
  await page.goto(pathToFileURL(file).href);
  return { page, faults, write };
}

test("a corpus's text stays text, nothing is fetched, and it all fits a phone in the dark", async (context) => {
  const { page, faults } = await open(context, DATA, { viewport: { width: 340, height: 700 }, colorScheme: "dark" });
  expect(await page.title()).toBe(`${DATA.name} · Dragoman`);
  expect(await page.locator(".sample dd").allTextContents()).toEqual(AWKWARD_PAIRS.flatMap(([a, b]) => [a, b, b]));
  expect(await page.locator(".map th").allTextContents()).toEqual([
    AWKWARD_PAIRS[0][0],
    "▁b",
    "c",
    AWKWARD_PAIRS[0][1],
    "y",
  ]);
  expect(await page.locator("img, script").count()).toBe(2);
  expect(
    await page
      .locator(".sample dd")
      .last()
      .evaluate((text) => getComputedStyle(text).direction),
  ).toBe("rtl");
  expect(await page.locator(".uplot canvas").count()).toBe(4);
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(340);
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe("rgb(17, 21, 28)");
  expect(faults).toEqual([]);
  await expect(page.addScriptTag({ content: "document.title = 'ran'" })).rejects.toThrow();
});

test("the keyboard reads the curves and reaches every map", async (context) => {
  const { page, faults } = await open(context, DATA);
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const legend = () => page.locator(".u-legend").first().locator(".u-value").allTextContents();
  expect(await legend()).toEqual(["4", "5.000", "6.500 at step 2"]);
  await press("Tab", "Home", "ArrowRight");
  await expect.poll(legend).toEqual(["1", "8.000", "6.500"]);

  await press("Tab", "Tab", "Tab", "Tab", "ArrowRight", "Tab", "ArrowDown", "Tab", "ArrowLeft");
  for (const _ of ["before a reload", "after it"]) {
    expect(await page.locator(".detail figcaption").textContent()).toMatch(/^Layer 1, head 16/);
    expect(await page.locator(".map [scope=row]").allTextContents()).toEqual([AWKWARD_PAIRS[1][0], "▁b", "c"]);
    expect(await page.locator(".map th + td").first().textContent()).toBe("25");
    await page.reload();
  }
  expect(faults).toEqual([]);
});

test("a recurrent decoder's self-attention is not offered, even if the address asks for it", async (context) => {
  const samples = DATA.samples.map((sample) => ({ ...sample, attention: { ...sample.attention, decoder: [] } }));
  const { page, faults } = await open(context, { ...DATA, samples });
  await page.goto(`${page.url()}#kind=decoder`);
  await page.reload();
  expect(await page.locator(".kinds label").allTextContents()).toEqual(["Cross-attention", "Encoder"]);
  expect(await page.getByRole("radio", { name: "Cross-attention" }).isChecked()).toBe(true);
  expect(faults).toEqual([]);
});

test("the final model is plotted, the tiles' figures stand under the charts, and the corpus is named", async (context) => {
  const { page, faults } = await open(context, {
    ...DATA,
    status: { state: "finished", validation: { loss: 4.25, bleu: 20.06 } },
    curves: { ...DATA.curves, seconds: 5 },
    corpus: { files: ["a.tsv", "<b>.tmx"], pairs: 1200 },
    validationText: { files: [], pairs: 50, isHeldOut: true },
  });
  expect(await page.locator(".origin").textContent()).toBe(
    "Trained on 1,200 pairs of a.tsv and <b>.tmx, and validated on 50 pairs held out.",
  );
  expect(await page.locator(".tiles dt + dd").allTextContents()).toEqual(["4", "20.1", "4.250", "5.000", "5 s", "400"]);
  expect(await page.locator(".u-series:last-child").allTextContents()).toEqual([
    "Final model4.250",
    "Final model20.1",
    "Rate4.00e-3",
    "Target tokens a second400 on average",
  ]);
  const greenPixels = (canvas: HTMLCanvasElement) => {
    const { data } = canvas.getContext("2d").getImageData(canvas.width - 30, 0, 30, canvas.height);
    return data.filter((red, i) => i % 4 === 0 && red === 0x17 && data[i + 1] === 0x77).length;
  };
  for (const chart of [0, 1])
    await expect.poll(() => page.locator(".uplot canvas").nth(chart).evaluate(greenPixels)).toBeGreaterThan(20);
  expect(faults).toEqual([]);
});

test("the page of a run with no validation reloads until the run is over", async (context) => {
  const early = { ...DATA, samples: [], curves: { ...DATA.curves, validation: [] } };
  const { page, faults, write } = await open(context, { ...early, status: { state: "training", writtenAt: 0 } });
  expect(await page.locator("figcaption").allTextContents()).toEqual(["Loss", "Learning rate", "Speed"]);
  await write(early);
  await page.getByRole("checkbox").uncheck();
  await page.clock.runFor(60_000);
  expect(await page.locator(".state").textContent()).toBe("Training");
  await page.getByRole("checkbox").check();
  await Promise.all([page.waitForEvent("load"), page.clock.fastForward(31_000)]);
  expect(await page.locator(".state").textContent()).toBe("Finished");
  expect(await page.getByRole("checkbox").count()).toBe(0);
  expect(faults).toEqual([]);
});
