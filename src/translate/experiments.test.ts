/** Sampling, ensembles, rescoring and evaluation's details, on two small models that differ in their seeds. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { run } from "../../test/support/cli.ts";
import { fileOf } from "../../test/support/corpora.ts";
import { OWN_MODEL } from "../../test/support/marian.ts";
import { changeFile, refusal, suiteFolder, trainSmall } from "../../test/support/runs.ts";
import { Random } from "../base/random.ts";
import { evaluate, rescore, Translator } from "../index.ts";

const root = suiteFolder();
const [FIRST, SECOND] = [join(root, "first"), join(root, "second")];
const NUMBERS = [
  "one two three four five six seven eight nine ten",
  "eins zwei drei vier fünf sechs sieben acht neun zehn",
];

/** Rows of numbers, which a model half learns in a moment. */
function pairsOf(count: number, random: Random) {
  return Array.from({ length: count }, () => {
    const digits = Array.from({ length: 4 + random.below(3) }, () => random.below(10));
    return NUMBERS.map((words) => digits.map((digit) => words.split(" ")[digit]).join(" "));
  });
}

const TEST = pairsOf(100, new Random(2));
const FEW = TEST.slice(0, 8);
const SOURCES = FEW.map(([source]) => source);

let [first, second, both]: Translator[] = [];
beforeAll(async () => {
  const changes = {
    ...{ corpus: pairsOf(600, new Random(1)), steps: 250, dropout: 0, attentionDropout: 0 },
    ...{ validation: false, checkpointEvery: 250, averageCheckpoints: 1 },
  };
  for (const [i, out] of [FIRST, SECOND].entries()) await trainSmall(out, { ...changes, seed: i + 1 });
  [first, second, both] = await Promise.all([
    Translator.load(FIRST, { threads: 1 }),
    Translator.load(SECOND, { threads: 1 }),
    Translator.load(FIRST, { threads: 1, ensemble: [pathToFileURL(SECOND)] }),
  ]);
});
afterAll(() => Promise.all([first, second, both].map((translator) => translator.dispose())));

async function rescored(...given: Parameters<typeof rescore>) {
  const all = [];
  for await (const each of rescore(...given)) all.push(each);
  return all;
}

const textsOf = async (translator, options, sources = SOURCES) =>
  (await translator.translate(sources, options)).map(({ text }) => text);

describe("an ensemble", () => {
  it("of two seeds is better than either", async () => {
    const results = [];
    for (const translator of [first, second, both]) {
      const score = (await rescored(translator, TEST)).reduce((sum, each) => sum + each.score, 0);
      results.push({ score, ...(await evaluate(translator, TEST, { split: false })) });
    }
    const [one, other, ensemble] = results;
    for (const key of ["bleu", "chrf"]) expect(ensemble[key], key).toBeGreaterThan(Math.max(one[key], other[key]));
    expect(ensemble.score).toBeGreaterThan((one.score + other.score) / 2);
  });

  it("of a model with itself gives that model's output", async () => {
    const { stdout } = await run(root, "translate --model first --ensemble first --threads 1", SOURCES.join("\n"));
    expect(stdout.trimEnd().split("\n")).toEqual(await textsOf(first));
  });

  it("names a member with other subwords, or another direction", async () => {
    expect(await refusal(Translator.load(FIRST, { ensemble: [SECOND, OWN_MODEL] }))).toContain(
      `${OWN_MODEL} cannot join ${FIRST} in an ensemble: it has other subwords`,
    );
    changeFile(join(SECOND, "config.json"), (bytes) => bytes.toString().replace('"de"', '"fr"'));
    expect(await refusal(Translator.load(FIRST, { ensemble: [SECOND] }))).toContain("it translates en-fr, not en-de");
  });
});

describe("sampling", () => {
  it("follows the seed and the sentence, in the library and the command alike", async () => {
    const options = { sample: true, temperature: 1.5, topK: 0, seed: 4 };
    const drawn = await textsOf(first, options);
    const flags = "--sample --temperature 1.5 --top-k 0 --seed 4";
    const { stdout } = await run(root, `translate --model first --threads 1 ${flags}`, SOURCES.slice(5).join("\n"));
    expect(stdout.trimEnd().split("\n")).toEqual(drawn.slice(5));
    expect(await textsOf(first, { ...options, seed: 5 })).not.toEqual(drawn);
    const { text, alternatives } = await first.translate(SOURCES[0], { ...options, alternatives: 5, split: false });
    expect([text, alternatives.length]).toEqual([(await textsOf(first, { ...options, split: false }))[0], 5]);
  });

  it("refuses options that would have no effect", async () => {
    expect(await refusal(first.translate("Hi.", { sample: true, beam: 4 }))).toContain("Drop --beam or --sample");
    expect(await refusal(first.translate("Hi.", { seed: 0 }))).toContain("Add --sample");
  });
});

describe("rescore", () => {
  it("gives a translation the score that the search found for it", async () => {
    for (const translator of [first, both]) {
      const found = await translator.translate(SOURCES, { alpha: 1, lengthPenalty: "power", split: false });
      const pairs = found.map(({ text }, i) => [SOURCES[i], text]);
      expect(await rescored(translator, pairs)).toMatchObject(
        found.map(({ score }) => ({ score: expect.closeTo(score, 4) })),
      );
    }
  });

  it("scores a pair alike alone and among many, and keeps the order", async () => {
    const many = [...TEST, ...TEST, ...TEST];
    const all = await rescored(first, many);
    expect(all.map(({ source, target }) => [source, target])).toEqual(many);
    for (const i of [0, 99, 256, 299]) expect(await rescored(first, [many[i]])).toEqual([all[i]]);
  });

  it("prints a number for every pair, also an empty, a repeated and an overlong one", async () => {
    const pairs = [FEW[0], ["", ""], FEW[0], [FEW[1][0], ""], ["one ".repeat(2000).trim(), "eins"], FEW[2]];
    const corpus = fileOf("pairs.tsv", pairs.map((pair) => `${pair.join("\t")}\n`).join(""));
    const { stdout, stderr } = await run(root, `rescore ${corpus} --model first --threads 1`);
    const scores = await rescored(first, pairs);
    expect(stdout).toBe(scores.map(({ score }) => `${score.toFixed(6)}\n`).join(""));
    expect([scores[1].tokens, scores[4].cut, scores[5].cut]).toEqual([1, true, undefined]);
    expect(stderr).toContain("warning: pair 5 is too long");
  });

  it("says that a pair is cut, even if its beginning makes few tokens", async () => {
    const [{ cut }] = await first.scorePairs([["a", `a${" ".repeat(200_000)}b`]], {});
    expect(cut).toBe(true);
  });

  it("stops when it is told to", async () => {
    const controller = new AbortController();
    const options = { signal: controller.signal, onProgress: () => controller.abort() };
    await expect(rescored(first, [...TEST, ...TEST, ...TEST], options)).rejects.toThrow("aborted");
  });
});

describe("evaluate", () => {
  it("saves its translations, whose sentences `score` then gives the same scores", async () => {
    const out = join(root, "new", "output.de");
    const { sentences, ...scores } = await evaluate(first, FEW, { out, sentences: true });
    const texts = await textsOf(first);
    expect(readFileSync(out, "utf8")).toBe(`${texts.join("\n")}\n`);
    expect(scores).toEqual(await evaluate(first, FEW));
    expect(sentences).toMatchObject(FEW.map(([source, reference], i) => ({ source, reference, hypothesis: texts[i] })));
    const references = fileOf("test.de", FEW.map(([, reference]) => reference).join("\n"));
    expect((await run(root, `score ${out} ${references} --sentences`)).stdout).toBe(
      sentences.map(({ bleu, chrf, hypothesis }) => `${bleu.toFixed(2)}\t${chrf.toFixed(2)}\t${hypothesis}\n`).join(""),
    );
  });

  it("does not write over a side of its corpus", async () => {
    const out = fileOf("test.de", "Hallo.\n");
    const stem = out.slice(0, -".de".length);
    writeFileSync(`${stem}.en`, "Hello.\n");
    expect(await refusal(evaluate(first, stem, { out }))).toContain("is also an input");
  });
});
