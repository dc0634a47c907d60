/**
 * Dragoman beside Bergamot's engine, both as WebAssembly on one thread, in Node and in Chromium. Both read the same
 * exported files and search greedily, with its shortlist and then without. Dragoman's time has all its handling of text.
 */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import type { Browser, Page } from "playwright-core";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import { formatNumber } from "../../src/base/wording.ts";
import { parseLanguages, readAllPairs } from "../../src/corpus/corpus.ts";
import { bleu } from "../../src/metrics/bleu.ts";
import { wordsOf } from "../../src/metrics/whitespace.ts";
import { exportModel } from "../../src/store/export.ts";
import type { Translator } from "../../src/translate/translator.ts";
import { launchChromium } from "../browser/chromium.ts";
import { ISOLATION, serveSite } from "../browser/site.ts";
import { BUNDLE_FOLDER } from "../browser/stage.ts";
import { DATA_FOLDER } from "../workloads.ts";
import { ENGINE_FOLDER, ENGINE_SCRIPT, engineInNode, engineScript, filesIn, namesIn } from "./engine-in-node.ts";
import { type Course, type Finish, type Race, race, wallClock } from "./race.ts";

const { values: flags } = parseArgs({
  options: {
    model: { type: "string" },
    /** By default, the model's own. */
    shortlist: { type: "string" },
    calibration: { type: "string" },
    corpus: { type: "string", default: join(DATA_FOLDER, "tatoeba/test.tsv") },
    pair: { type: "string", default: "en-de" },
    lines: { type: "string", default: "600" },
    rounds: { type: "string", default: "3" },
    in: { type: "string", default: "node,chromium" },
    /** For a machine that is not idle. It has all threads, so compilers and collectors too. */
    "processor-time": { type: "boolean" },
  },
});
if (!flags.model) throw new Error("Give --model, a model that was trained with --preset student and has a shortlist.");

/** As it is shipped. tsx would name every closure anew as it is made. */
const BUILT_LIBRARY = pathToFileURL(join(PACKAGE_FOLDER, "dist", "index.js")).href;

const work = join(PACKAGE_FOLDER, "build", "bench", "bergamot", flags.in);
const model = join(work, "model");

function ownProcessorClock(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

async function inNode(course: Course): Promise<Race> {
  const shortlist = course.withShortlist ? undefined : false;
  const library: { Translator: typeof Translator } = await import(BUILT_LIBRARY);
  const translator = await library.Translator.load(model, { device: "wasm", threads: 1, shortlist });
  const engine = await engineInNode();
  const clock = flags["processor-time"] ? ownProcessorClock : wallClock;
  try {
    return await race({ translator, engine, files: await filesIn(model), clock }, course);
  } finally {
    engine.stop();
    await translator.dispose();
  }
}

async function lendProcessorClock(browser: Browser, page: Page): Promise<void> {
  const session = await browser.newBrowserCDPSession();
  await page.exposeFunction("processorClock", async () => {
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    return processInfo.reduce((sum, { type, cpuTime }) => sum + (type === "renderer" ? cpuTime : 0), 0);
  });
}

async function inChromium(course: Course): Promise<Race> {
  const entry = fileURLToPath(new URL("in-page.ts", import.meta.url));
  await build({ entryPoints: [entry], outdir: work, bundle: true, format: "esm" });
  const site = await serveSite({ model, bench: work, dragoman: BUNDLE_FOLDER, engine: ENGINE_FOLDER }, ISOLATION);
  const script = `/engine/${ENGINE_SCRIPT}`;
  site.intercept = ({ url }, response) =>
    url === script && !!response.setHeader("Content-Type", "text/javascript").end(engineScript());
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    if (flags["processor-time"]) await lendProcessorClock(browser, page);
    await page.goto(site.url);
    const given = JSON.stringify([namesIn(model), script, course]);
    const call = `import("/bench/in-page.js").then((module) => module.raceInPage(...${given}))`;
    const result = await page.evaluate<Race>(call);
    return { ...result, device: `${result.device} in Chromium ${browser.version()}` };
  } finally {
    await browser.close();
    site.close();
  }
}

const PLACES: Readonly<Record<string, typeof inNode>> = { node: inNode, chromium: inChromium };
const places = flags.in.split(",");
if (!places.every((place) => Object.hasOwn(PLACES, place))) throw new Error("--in takes node, chromium or both.");

rmSync(work, { recursive: true, force: true });
const { shortlist, calibration } = flags;
await exportModel({
  model: flags.model,
  shortlist,
  calibration,
  out: model,
  format: "bergamot",
  onNotice: console.error,
});
const kinds = namesIn(model).shortlist ? [true, false] : [false];

// Dragoman would translate a repeated line only once.
const distinct = new Map(await readAllPairs(flags.corpus, { languages: parseLanguages(flags.pair) }));
const pairs = [...distinct].slice(0, Number(flags.lines));
const [lines, references] = [0, 1].map((side) => pairs.map((pair) => pair[side]));
const countWords = (texts: readonly string[]): number => texts.reduce((sum, text) => sum + wordsOf(text).length, 0);
const words = countWords(lines);
const time = flags["processor-time"] ? "processor time" : "time on the clock";
console.log(
  `${formatNumber(lines.length)} lines, ${formatNumber(words)} source words, the least ${time} of ${flags.rounds} rounds, Node ${process.version}`,
);

const figuresOf = ({ seconds, outputs }: Finish): string =>
  `${formatNumber(words / seconds).padStart(6)} source words/s, BLEU ${bleu(outputs, references).score.toFixed(2)}, ` +
  `${formatNumber(countWords(outputs))} words written`;

for (const place of places) {
  for (const withShortlist of kinds) {
    console.log(`In ${place}, ${withShortlist ? "with the" : "with no"} shortlist`);
    const course = { lines, rounds: Number(flags.rounds), withShortlist };
    const { dragoman, bergamot, trials, device } = await PLACES[place](course);
    const named = trials.map(({ precision, batchTokens }) => `${precision} in batches of ${batchTokens}`);
    const same = dragoman.outputs.filter((text, i) => text === bergamot.outputs[i]).length;
    console.log(`  Dragoman ${figuresOf(dragoman)}; ${device}`);
    console.log(`  Bergamot ${figuresOf(bergamot)}; ${named[0]}`);
    console.log(
      `  ${(bergamot.seconds / dragoman.seconds).toFixed(2)}x its speed, and the same text on ${same} lines.`,
    );
    console.log(`  Its trials: ${trials.map(({ seconds }, i) => `${named[i]}, ${seconds.toFixed(2)} s`).join("; ")}.`);
  }
}
