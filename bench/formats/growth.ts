/** How the time grows from a usual locale file to one with ten times its entries. */

import { parseArgs } from "node:util";
import { translateFile } from "../../src/formats/translate-file.ts";
import type { PassageTranslator } from "../../src/formats/translate-spans.ts";
import { writeRich } from "../../src/text/rich.ts";
import { Translator } from "../../src/translate/translator.ts";
import { median } from "../quantile.ts";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    entries: { type: "string", default: "500" },
    rounds: { type: "string", default: "9" },
    model: { type: "string" },
    target: { type: "string", default: "ro" },
    threads: { type: "string", default: "2" },
  },
});

const WORDS = "file folder message picture song album page account window list".split(" ");
/** No two are alike, since a repeated string is translated once. */
const sentence = (i: number): string => `Open the ${WORDS[i % 10]} in room ${i + 100}`;
const asJson = (members: string[]): string => `{${members.join(",")}}`;
const unit = (value: string): object => ({ stringUnit: { state: "translated", value } });

/** Where a format allows it, the file is one line, which is the worst case for finding indents and line ends. */
const FILES: Record<string, [entry: (i: number, text: string) => string, whole: (entries: string[]) => string]> = {
  i18next: [(i, text) => `"k${i}_one":"${text}","k${i}_other":"${text} {{count}} times"`, asJson],
  icu: [(i, text) => `"k${i}":"${text} {n, plural, one {once} other {# times}}"`, asJson],
  arb: [(i, text) => `"k${i}":"${text}","@k${i}":{"description":"A button"}`, asJson],
  chrome: [(i, text) => `"k${i}":{"message":"${text}","description":"A button"}`, asJson],
  yaml: [
    (i, text) => `  k${i}:\n    one: ${text}\n    other: ${text} %{count} times\n`,
    (all) => `en:\n${all.join("")}`,
  ],
  po: [
    (_, text) => `#, c-format\nmsgid "${text}"\nmsgid_plural "${text} %d times"\nmsgstr[0] ""\nmsgstr[1] ""\n`,
    (all) => all.join("\n"),
  ],
  xliff: [
    (i, text) => `<trans-unit id="k${i}"><source>${text} <x id="1"/></source></trans-unit>`,
    (all) => `<xliff version="1.2"><file source-language="en"><body>${all.join("")}</body></file></xliff>`,
  ],
  android: [(i, text) => `<string name="k${i}">${text} %s</string>`, (all) => `<resources>${all.join("")}</resources>`],
  strings: [(i, text) => `/* A button */ "k${i}" = "${text} %@";`, (all) => all.join(" ")],
  xcstrings: [
    (i, text) => `"k${i}":${JSON.stringify({ localizations: { en: unit(text) } })}`,
    (all) => `{"sourceLanguage":"en","strings":${asJson(all)}}`,
  ],
};

/** Without a model, all the time is that of reading and writing the file. */
const shouter: PassageTranslator = {
  translatePassages: async (passages) =>
    passages.map((passage) => {
      const source = typeof passage === "string" ? [passage] : passage.text;
      const parts = source.map((part) => (typeof part === "string" ? part.replace("Open", "OPEN") : part));
      return { text: writeRich(parts), parts, score: 0, confidence: 1, warnings: [], alternatives: [], sentences: [] };
    }),
};
const model = flags.model ? await Translator.load(flags.model, { threads: Number(flags.threads) }) : undefined;

function fileOf(format: string, count: number): Uint8Array {
  const [entry, whole] = FILES[format];
  return new TextEncoder().encode(whole(Array.from({ length: count }, (_, i) => entry(i, sentence(i)))));
}

/** Of the processor, in all threads, so that the garbage collector counts and other programs do not. */
async function millisecondsFor(format: string, file: Uint8Array, repeats: number): Promise<number> {
  const started = process.cpuUsage();
  for (let i = 0; i < repeats; i++) await translateFile(model ?? shouter, file, { format, target: flags.target });
  const { user, system } = process.cpuUsage(started);
  return (user + system) / 1000 / repeats;
}

for (const format of positionals.length > 0 ? positionals : Object.keys(FILES)) {
  const [usual, large] = [1, 10].map((times) => fileOf(format, times * Number(flags.entries)));
  // The compiler's work would be laid to the usual file, and flatter the ratio.
  await millisecondsFor(format, usual, model ? 1 : 10);
  if (!model) await millisecondsFor(format, large, 1);
  // Both sizes take turns at the same amount of work, since one short run may meet no collection at all.
  const rounds: number[][] = [];
  while (rounds.length < (model ? 1 : Number(flags.rounds))) {
    rounds.push([await millisecondsFor(format, usual, model ? 1 : 10), await millisecondsFor(format, large, 1)]);
  }
  const [once, tenfold] = [0, 1].map((size) => median(rounds.map((round) => round[size])).toFixed(0));
  const ratio = median(rounds.map(([short, long]) => long / short)).toFixed(1);
  console.log(`${format.padEnd(10)} ${once} ms, ten times ${tenfold} ms: ${ratio}x`);
}
await model?.dispose();
