/**
 * What a large glossary adds to each line, once it is loaded. Every term is made of the text's own words, and one in a
 * hundred is a phrase of it, so that the index is entered at nearly every word.
 */

import { parseArgs } from "node:util";
import { Random } from "../../src/base/random.ts";
import { formatNumber } from "../../src/base/wording.ts";
import { readAllPairs } from "../../src/corpus/corpus.ts";
import { Terms } from "../../src/text/protect/terms.ts";
import { type TranslateOptions, Translator } from "../../src/translate/translator.ts";
import { median } from "../quantile.ts";

const MOST_MILLISECONDS = 1;
const ROUNDS = 7;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { terms: { type: "string", default: "100000" }, calls: { type: "string", default: "300" } },
});
const languages = { source: "en", target: "de" };
const lines = (await readAllPairs(positionals[0], { languages })).map(([source]) => source);
const words = lines.flatMap((line) => line.match(/\p{L}+/gu) ?? []);

const random = new Random(1);
const glossary = new Map<string, string>();
while (glossary.size < Number(flags.terms)) {
  const place = (): number => Math.floor(random.next() * words.length);
  const [at, length] = [place(), 2 + (glossary.size % 3)];
  const term = random.next() < 0.01 ? words.slice(at, at + length) : Array.from({ length }, () => words[place()]);
  glossary.set(term.join(" "), "Begriff");
}

/** The CPU time of all threads, which other programs do not change. */
async function millisecondsOf(work: () => unknown): Promise<number> {
  const started = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(started);
  return (user + system) / 1000;
}

const building = await millisecondsOf(() => new Terms([], glossary, languages));
const terms = new Terms([], glossary, languages);
let found = 0;
const finding = await millisecondsOf(() => {
  for (const line of lines) found += terms.find(line).length;
});

// A text without words needs no model, which leaves what the glossary adds to a call.
const translator = await Translator.load(undefined, { threads: 1 });
async function millisecondsOfCalls(options: TranslateOptions): Promise<number> {
  await translator.translate("-", options);
  return millisecondsOf(async () => {
    for (let call = 0; call < Number(flags.calls); call++) await translator.translate("-", options);
  });
}
// The median of rounds in turn, or whichever side came first would pay for compiling the code that both run.
const withTerms = { glossary: Object.freeze(Object.fromEntries(glossary)) };
const extras: number[] = [];
while (extras.length < ROUNDS) extras.push((await millisecondsOfCalls(withTerms)) - (await millisecondsOfCalls({})));
const calling = Math.max(0, median(extras));
await translator.dispose();

const [aLine, aCall] = [finding / lines.length, calling / Number(flags.calls)];
console.log(
  `${formatNumber(glossary.size)} terms are indexed in ${building.toFixed(0)} ms. Finding ${formatNumber(found)} in ` +
    `${formatNumber(lines.length)} lines takes ${aLine.toFixed(3)} ms a line. To a call they add ${aCall.toFixed(3)} ms.`,
);
if (aLine + aCall > MOST_MILLISECONDS) process.exitCode = 1;
