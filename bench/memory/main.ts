/** What a memory adds: each half of a catalogue is translated with the other half as its memory, and without. */
import { parseArgs } from "node:util";
import { Random } from "../../src/base/random.ts";
import { type Pair, parseLanguages, readAllPairs } from "../../src/corpus/corpus.ts";
import { type Outcome, type PassageTranslator, translateSpans } from "../../src/formats/translate-spans.ts";
import { TranslationMemory } from "../../src/memory/memory.ts";
import { chrf } from "../../src/metrics/chrf.ts";
import { writeRich } from "../../src/text/rich.ts";
import type { RichTranslation } from "../../src/text/translation.ts";
import { Translator } from "../../src/translate/translator.ts";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: "string", default: "google-t5/t5-small" },
    pair: { type: "string", default: "en-de" },
    threads: { type: "string", default: "2" },
    most: { type: "string", default: "Infinity" },
    show: { type: "boolean" },
  },
});
const languages = parseLanguages(flags.pair);
const model = await Translator.load(flags.model, { ...languages, threads: Number(flags.threads) });

/** Every way of halving asks for the same translations. */
const made = new Map<string, RichTranslation>();
const translator: PassageTranslator = {
  async translatePassages(texts, options) {
    const keys = texts.map((text) => JSON.stringify([text, options.beam, options.alternatives]));
    const missing = [...keys.keys()].filter((i) => !made.has(keys[i]));
    const translations = await model.translatePassages(
      missing.map((i) => texts[i]),
      options,
    );
    for (const [n, i] of missing.entries()) made.set(keys[i], translations[n]);
    return keys.map((key) => made.get(key) as RichTranslation);
  },
};

const translated = (pairs: readonly Pair[], memory?: TranslationMemory): Promise<Outcome[]> =>
  translateSpans(
    translator,
    pairs.map(([source], i) => ({ key: `${i}`, line: 1, text: [source] })),
    { memory },
  );

function halvings(pairs: readonly Pair[]): Record<string, Pair[][]> {
  const random = new Random(1);
  const shuffled = pairs.map((pair) => ({ pair, place: random.next() })).sort((a, b) => a.place - b.place);
  const cut = (all: readonly Pair[]): Pair[][] => [all.slice(0, all.length >> 1), all.slice(all.length >> 1)];
  return {
    "at random": cut(shuffled.map(({ pair }) => pair)),
    "every other string": [0, 1].map((side) => pairs.filter((_, i) => i % 2 === side)),
    "in the middle": cut(pairs),
  };
}

for (const corpus of positionals) {
  const pairs = (await readAllPairs(corpus, { languages })).slice(0, Number(flags.most));
  console.log(`${corpus}: ${pairs.length} pairs`);
  for (const [name, halves] of Object.entries(halvings(pairs))) {
    const rows: { source: string; reference: string; without: string; with: string; kind?: string }[] = [];
    for (const [side, half] of halves.entries()) {
      const memory = new TranslationMemory(halves[1 - side], languages.target);
      const [plain, helped] = [await translated(half), await translated(half, memory)];
      for (const [i, [source, reference]] of half.entries()) {
        const isSimilar = helped[i].warnings.some(({ kind }) => kind === "memory");
        const [without, text] = [plain[i], helped[i]].map((outcome) => writeRich(outcome.text ?? []));
        rows.push({ source, reference, without, with: text, kind: isSimilar ? "similar" : memory.match(source)?.kind });
      }
    }
    for (const kind of [undefined, "exact", "adapted", "similar"]) {
      const some = rows.filter((row) => kind === undefined || row.kind === kind);
      if (some.length === 0) continue;
      const references = some.map(({ reference }) => reference);
      const [before, after] = (["without", "with"] as const).map((side) =>
        chrf(
          some.map((row) => row[side]),
          references,
        ).score.toFixed(2),
      );
      console.log(`  ${kind ? `  ${kind}` : `Halved ${name}`}: ${some.length} strings, chrF ${before} to ${after}`);
    }
    if (flags.show && name === "at random") console.log(rows.filter(({ kind }) => kind === "similar"));
  }
}
await model.dispose();
