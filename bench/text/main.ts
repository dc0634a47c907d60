/** What the handling of text costs and guarantees, with a real English-German model. Name the measures to take. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Random } from "../../src/base/random.ts";
import { counted } from "../../src/base/wording.ts";
import { readAllPairs } from "../../src/corpus/corpus.ts";
import { bleu } from "../../src/metrics/bleu.ts";
import { chrf } from "../../src/metrics/chrf.ts";
import { openModel } from "../../src/store/open.ts";
import type { TextOptions } from "../../src/text/options.ts";
import type { Translation } from "../../src/text/translation.ts";
import { Translator } from "../../src/translate/translator.ts";
import { DATA_FOLDER } from "../workloads.ts";
import { drawMix, faultsOf, TERMS } from "./mixes.ts";
import { checkReference } from "./references.ts";
import { drawValueSentence } from "./values.ts";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: "string" },
    beam: { type: "string", default: "4" },
    threads: { type: "string", default: "2" },
    corpus: { type: "string", default: join(DATA_FOLDER, "newstest/en-de/newstest2013") },
    count: { type: "string", default: "10000" },
    seed: { type: "string", default: "1" },
  },
});
const translator = await Translator.load(flags.model, { threads: Number(flags.threads) });
const [count, seed] = [Number(flags.count), Number(flags.seed)];

const translate = (texts: string[], options?: TextOptions): Promise<Translation[]> =>
  translator.translate(texts, { target: "de", beam: Number(flags.beam), ...options });
const textsOf = (all: readonly { readonly text: string }[]): string[] => all.map(({ text }) => text);
const percent = (part: number, all: number): string => `${((100 * part) / all).toFixed(2)}%`;
const TATOEBA = (part: string): string => join(DATA_FOLDER, `tatoeba/${part}.tsv`);

async function sidesOf(corpus: string): Promise<string[][]> {
  const pairs = await readAllPairs(corpus, { languages: { source: "en", target: "de" } });
  return [0, 1].map((side) => pairs.map((pair) => pair[side]));
}

/** The chance that one of the worst fifth has a lower confidence than one of the rest. */
function areaUnderCurve(translations: readonly Translation[], references: readonly string[]): number {
  const ranked = translations
    .map(({ text, confidence }, i) => ({ confidence, quality: chrf([text], [references[i]]).score }))
    .sort((a, b) => a.quality - b.quality);
  const worst = ranked.splice(0, Math.round(ranked.length / 5));
  let wins = 0;
  for (const bad of worst) for (const good of ranked) wins += (1 + Math.sign(good.confidence - bad.confidence)) / 2;
  return wins / (worst.length * ranked.length);
}

async function news(): Promise<void> {
  const [sources, references] = await sidesOf(flags.corpus);
  await translate(sources.slice(0, 50));
  for (const split of [false, true]) {
    const started = performance.now();
    const translations = await translate(sources, { split });
    const figures = [
      `${((performance.now() - started) / 1000).toFixed(1)} s`,
      `BLEU ${bleu(textsOf(translations), references).score.toFixed(2)}`,
      `confidence's AUC ${areaUnderCurve(translations, references).toFixed(3)}`,
      `warnings on ${percent(translations.filter(({ warnings }) => warnings.length > 0).length, sources.length)}`,
    ];
    console.log(`News ${split ? "with the handling" : "with --no-split"}: ${figures.join(", ")}`);
  }
}

async function values(): Promise<void> {
  const random = new Random(seed);
  const sentences = Array.from({ length: count }, () => drawValueSentence(random));
  let [changed, silent, warned] = [0, 0, 0];
  for (const [i, { text, warnings }] of (await translate(textsOf(sentences))).entries()) {
    const isKept = sentences[i].values.every(({ right }) => right.test(text));
    if (!isKept && changed++ < 40) console.log(`  ${sentences[i].text}\n  ${text} (${warnings.length} warnings)`);
    if (warnings.length > 0) warned++;
    else if (!isKept) silent++;
  }
  console.log(
    `Values: of ${counted(count, "sentence")}, ${percent(count - changed, count)} kept theirs, ${silent} changed one`,
    `with no warning, and ${percent(warned, count)} had a warning.`,
  );
  if (silent > 0) process.exitCode = 1;
}

async function strings(): Promise<void> {
  const leaves = (node: object, path = ""): [string, string][] =>
    Object.entries(node).flatMap(([key, value]) =>
      typeof value === "string" ? [[path + key, value] as [string, string]] : leaves(value, `${path}${key}.`),
    );
  const [english, german] = ["en", "de"].map(
    (language) =>
      new Map(leaves(JSON.parse(readFileSync(join(DATA_FOLDER, `documents/i18next.${language}.json`), "utf8")))),
  );
  const keys = [...english.keys()].filter((key) => english.get(key) && german.get(key));
  const [sources, references] = [english, german].map((side) => keys.map((key) => side.get(key) as string));
  const placeholders = (text: string): string =>
    (text.match(/\{\{.*?\}\}|\$t\(.*?\)|<\/?\w+[^<>]*>/g) ?? []).sort().join();
  for (const split of [false, true]) {
    const texts = textsOf(await translate(sources, { split }));
    const lost = texts.filter((text, i) => placeholders(text) !== placeholders(sources[i])).length;
    const score = chrf(texts, references).score.toFixed(2);
    console.log(
      `Strings ${split ? "with the handling" : "with --no-split"}: chrF ${score}, ${lost} of ${keys.length} lost a placeholder`,
    );
  }
}

async function letterCase(): Promise<void> {
  const [sources, references] = await sidesOf(TATOEBA("test"));
  const styles: Record<string, (text: string) => string> = {
    "normal case": (text) => text,
    "Title Case": (text) => text.replace(/(?<![\p{L}'’])\p{L}/gu, (letter) => letter.toUpperCase()),
    capitals: (text) => text.toUpperCase(),
  };
  for (const [name, style] of Object.entries(styles)) {
    const texts = textsOf(await translate(sources.map(style)));
    // Capitals are answered in capitals.
    const expected = name === "capitals" ? references.map(style) : references;
    console.log(`In ${name}: chrF ${chrf(texts, expected).score.toFixed(2)}`);
  }
}

async function references(): Promise<void> {
  const stored = await openModel(flags.model, {});
  const [sources, targets] = await sidesOf(flags.corpus);
  let [checked, warned] = [0, 0];
  for (let i = 0; i < sources.length && checked < 1000; i++) {
    const { sentences, warnings } = await checkReference(stored, sources[i], targets[i]);
    if (sentences.length !== 1) continue;
    checked++;
    if (warnings.length > 0 && warned++ < 40) console.log(`  ${sources[i]}\n  ${targets[i]}\n  ${warnings[0].message}`);
  }
  console.log(`References: ${warned} of ${checked} got a warning.`);
}

async function mixes(): Promise<void> {
  const [random, [sentences]] = [new Random(seed), await sidesOf(TATOEBA("valid"))];
  const all = Array.from({ length: count }, () => drawMix(random, sentences));
  let [faulty, guessed] = [0, 0];
  for (const format of ["text", "html"] as const) {
    const drawn = all.filter((mix) => mix.format === format);
    for (const [i, { text, warnings }] of (await translate(textsOf(drawn), { format, ...TERMS })).entries()) {
      const faults = faultsOf(drawn[i], text);
      if (faults.length > 0 && faulty++ < 10) console.log({ source: drawn[i].text, translation: text, faults });
      if (warnings.some(({ kind }) => kind === "placed")) guessed++;
    }
  }
  console.log(`Of ${counted(count, "mixed text")}, ${faulty} had a fault, and ${guessed} a place that was guessed.`);
  if (faulty > 0) process.exitCode = 1;
}

const MEASURES: Record<string, () => Promise<void>> = { news, values, strings, case: letterCase, references, mixes };
try {
  for (const name of positionals.length > 0 ? positionals : Object.keys(MEASURES)) {
    if (!MEASURES[name]) throw new Error(`The measures are ${Object.keys(MEASURES).join(", ")}.`);
    await MEASURES[name]();
  }
} finally {
  await translator.dispose();
}
