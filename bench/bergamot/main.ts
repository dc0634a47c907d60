/**
 * Dragoman beside Bergamot's engine, both as WebAssembly on one thread, in Node and in Chromium. Both read the same
 * exported files and search greedily. Dragoman's time has all its handling of text.
 */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import { formatNumber } from "../../src/base/wording.ts";
import { parseLanguages, readAllPairs } from "../../src/corpus/corpus.ts";
import { bleu } from "../../src/metrics/bleu.ts";
import { wordsOf } from "../../src/metrics/whitespace.ts";
import { exportModel } from "../../src/store/export.ts";
import { Translator } from "../../src/translate/translator.ts";
import { launchChromium } from "../browser/chromium.ts";
import { ISOLATION, serveSite } from "../browser/site.ts";
import { BUNDLE_FOLDER } from "../browser/stage.ts";
import { DATA_FOLDER } from "../workloads.ts";
import { ENGINE_FOLDER, ENGINE_SCRIPT, engineInNode, engineScript, filesIn, namesIn } from "./engine-in-node.ts";
import { type Course, type Finish, type Race, race } from "./race.ts";

const { values: flags } = parseArgs({
  options: {
    model: { type: "string" },
    /** By default, the model's own. */
    shortlist: { type: "string" },
    calibration: { type: "string" },
    corpus: { type: "string", default: join(DATA_FOLDER, "multi30k/test2016") },
    pair: { type: "string", default: "en-de" },
    lines: { type: "string", default: "1000" },
    rounds: { type: "string", default: "2" },
    in: { type: "string", default: "node,chromium" },
  },
});
if (!flags.model) throw new Error("Give --model, a model that was trained with --preset student and has a shortlist.");

const work = join(PACKAGE_FOLDER, "build", "bench", "bergamot");
const model = join(work, "model");

async function inNode(course: Course): Promise<Race & { device: string }> {
  const translator = await Translator.load(model, { device: "wasm", threads: 1 });
  const engine = await engineInNode();
  const ours = async (lines: readonly string[]): Promise<string[]> =>
    (await translator.translate(lines)).map(({ text }) => text);
  console.log(`Node ${process.version}`);
  try {
    return { ...(await race(ours, engine, await filesIn(model), course)), device: translator.device };
  } finally {
    engine.stop();
    await translator.dispose();
  }
}

async function inChromium(course: Course): Promise<Race & { device: string }> {
  const entry = fileURLToPath(new URL("in-page.ts", import.meta.url));
  await build({ entryPoints: [entry], outdir: work, bundle: true, format: "esm" });
  const site = await serveSite({ model, bench: work, dragoman: BUNDLE_FOLDER, engine: ENGINE_FOLDER }, ISOLATION);
  const script = `/engine/${ENGINE_SCRIPT}`;
  site.intercept = ({ url }, response) =>
    url === script && !!response.setHeader("Content-Type", "text/javascript").end(engineScript());
  const browser = await launchChromium();
  console.log(`Chromium ${browser.version()}`);
  try {
    const page = await browser.newPage();
    await page.goto(site.url);
    const given = JSON.stringify([namesIn(model), script, course]);
    return await page.evaluate<never>(`import("/bench/in-page.js").then((module) => module.raceInPage(...${given}))`);
  } finally {
    await browser.close();
    site.close();
  }
}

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

// Dragoman would translate a repeated line only once.
const pairs = [...new Map(await readAllPairs(flags.corpus, { languages: parseLanguages(flags.pair) }))].slice(
  0,
  Number(flags.lines),
);
const [lines, references] = [0, 1].map((side) => pairs.map((pair) => pair[side]));
const words = lines.reduce((sum, line) => sum + wordsOf(line).length, 0);
console.log(
  `${formatNumber(lines.length)} lines, ${formatNumber(words)} source words, the faster of ${flags.rounds} rounds`,
);

const figuresOf = ({ seconds, outputs }: Finish): string =>
  `${formatNumber(words / seconds).padStart(6)} words/s, BLEU ${bleu(outputs, references).score.toFixed(2)}`;

for (const place of flags.in.split(",")) {
  const course = { lines, rounds: Number(flags.rounds) };
  const { dragoman, bergamot, trials, device } = await (place === "node" ? inNode : inChromium)(course);
  const named = trials.map(({ precision, batchTokens }) => `${precision} in batches of ${batchTokens}`);
  const same = dragoman.outputs.filter((text, i) => text === bergamot.outputs[i]).length;
  console.log(`  Dragoman ${figuresOf(dragoman)}  ${device}`);
  console.log(`  Bergamot ${figuresOf(bergamot)}  ${named[0]}`);
  console.log(`  ${(bergamot.seconds / dragoman.seconds).toFixed(2)}x its speed, and the same text on ${same} lines.`);
  console.log(`  Its trials: ${trials.map(({ seconds }, i) => `${named[i]}, ${seconds.toFixed(2)} s`).join("; ")}.`);
}
