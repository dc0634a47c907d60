import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { run } from "../../test/support/cli.ts";
import { folderOf } from "../../test/support/corpora.ts";
import { logOf, PAIRS, refusal, suiteFolder, trainSmall, weightsOf } from "../../test/support/runs.ts";
import { Random } from "../base/random.ts";
import { ModelLanguages, statedLanguages } from "../languages/model-languages.ts";
import { Directions } from "../serve/directions.ts";
import { exportModel } from "../store/export.ts";
import { listModels } from "../store/list-models.ts";
import { openModel } from "../store/open.ts";
import { Translator } from "../translate/translator.ts";
import { train } from "./train.ts";

const root = suiteFolder();
const SHORT = { steps: 6, checkpointEvery: 3, validation: false };

const WORDS = {
  en: "red blue green black white grey".split(" "),
  de: "rot blau grün schwarz weiß grau".split(" "),
  fr: "rouge bleu vert noir blanc gris".split(" "),
};
const numbers = new Random(1).shuffle(Array.from({ length: 216 }, (_, n) => n));
const linesIn = (language) =>
  numbers.map((n) => [...n.toString(6).padStart(3, "0")].map((d) => WORDS[language][d]).join(" "));
const textIn = (language) => `${linesIn(language).join("\n")}\n`;
const tableOf = (a, b) =>
  linesIn(a)
    .map((line, i) => `${line}\t${linesIn(b)[i]}\n`)
    .join("");

async function stoppedAt(step, out, options) {
  const stopper = new AbortController();
  const onProgress = (progress) => progress.step === step && stopper.abort();
  await expect(trainSmall(out, { ...options, signal: stopper.signal, onProgress })).rejects.toThrow("abort");
}

describe("a model of several directions", () => {
  const model = join(root, "several");
  let result: Awaited<ReturnType<typeof trainSmall>>;
  beforeAll(async () => {
    const folder = join(root, "colours");
    for (const language of Object.keys(WORDS)) writeFileSync(`${folder}.${language}`, textIn(language));
    const recipe = {
      dModel: 32,
      steps: 300,
      dropout: 0,
      attentionDropout: 0,
      validateEvery: 150,
      checkpointEvery: 150,
    };
    result = await trainSmall(model, { corpus: folder, pair: "en-de,de-en,en-fr", ...recipe });
  });

  it("scores each direction on pairs that none has trained on", () => {
    const { loss, directions } = result.validation;
    expect(Object.keys(directions)).toEqual(["en-de", "de-en", "en-fr"]);
    expect(loss).toBeCloseTo(Object.values(directions).reduce((sum, each) => sum + each.loss / 3, 0));
    expect(logOf(model).findLast((line) => line.validation).validation.directions["de-en"].loss).toBeLessThan(0.5);
    expect(result.notices).toContain("An epoch has 585 pairs: 33% en-de, 33% de-en, 33% en-fr.");
  });

  it("writes the language that is asked for, and can write no tag", async () => {
    await using translator = await Translator.load(model, { threads: 1 });
    const into = async (text, options) => (await translator.translate(text, options)).text.toLowerCase();
    expect(await into("red blue green")).toBe("rot blau grün");
    expect(await into("red blue green", { target: "fr" })).toBe("rouge bleu vert");
    expect(await into("rot blau grün", { target: "en" })).toBe("red blue green");
    expect(await into("rot blau grün", { source: "de" })).toBe("red blue green");
    await expect(into("rot", { source: "de", target: "fr" })).rejects.toThrow("It translates en-de, de-en, en-fr.");
    const { target } = (await openModel(model)).subwords;
    const tags = target.languageTags.flatMap(target.encodeTag);
    expect([tags.length, target.decode(tags), target.bannedTokens]).toEqual([3, "", expect.arrayContaining(tags)]);
    expect(target.encode(">>de<<")).not.toContain(tags[0]);
  });

  it.each(["dragoman", "huggingface"])("keeps its directions in the format %s", async (format) => {
    const out = join(root, format);
    await exportModel({ model, out, format });
    const stated = statedLanguages(await openModel(out));
    expect(new ModelLanguages(stated).choose({ target: "en" })).toEqual({
      source: "de",
      target: "en",
      tagBefore: ">>en<<",
    });
    expect(new Directions([stated]).route("de", "fr")).toEqual([
      { model: 0, source: "de", target: "en" },
      { model: 0, source: "en", target: "fr" },
    ]);
    expect((await listModels({ model: out }))[0].pairs).toEqual(["en-de", "de-en", "en-fr"]);
  });

  it("is fine-tuned in a new direction, and keeps the others", async () => {
    const corpus = join(root, "colours");
    const tune = (pair) => train({ corpus, pair, from: model, out: join(root, pair), steps: 1, threads: 1 });
    const { languages, steering } = await openModel((await tune("fr-de")).model);
    expect([languages, steering.directions.length]).toEqual([{ source: "fr", target: "de" }, 4]);
    expect((await tune("fr-de")).steps).toBe(1);
    expect(await refusal(tune("en-it"))).toContain('has no tag for "it"');
  });
});

it("finds each table's languages by its name or its place, from repeated flags", async () => {
  const folder = folderOf({
    "a.fr-en.tsv": tableOf("fr", "en"),
    "b.de-en.tsv": tableOf("de", "en"),
    "c.tsv": tableOf("en", "fr"),
    "d.de-fr.tsv": tableOf("de", "fr"),
  });
  const flags = "--pair en-de --pair en-fr --steps 1 --threads 1 --set layers=1 --set dModel=16 --set validation=false";
  const { stderr } = await run(
    folder,
    `train a.fr-en.tsv b.de-en.tsv --weights 0.5 --weights 1 --temperature 1 --out run ${flags}`,
  );
  expect(stderr).toContain(`en-de: The first pair: en "${linesIn("en")[0]}" to de "${linesIn("de")[0]}".`);
  expect(stderr).toContain("An epoch has 324 pairs: 67% en-de, 33% en-fr.");
  expect(stderr).not.toContain("warning");
  const trainOn = (...names) =>
    trainSmall(join(folder, "other"), {
      corpus: names.map((name) => join(folder, name)),
      pair: "en-de,en-fr",
      ...SHORT,
    });
  expect(await refusal(trainOn("c.tsv"))).toContain("c.tsv does not say which of en-de, en-fr it holds");
  expect(await refusal(trainOn("b.de-en.tsv"))).toContain("No corpus holds en-fr");
  expect(await refusal(trainOn("b.de-en.tsv", "d.de-fr.tsv"))).toContain("named for de-fr, which is none of en-de");
  expect((await trainOn("b.de-en.tsv", "c.tsv")).notices).toContain(`to fr "${linesIn("fr")[0]}"`);
});

describe("back-translation", () => {
  const monolingual = join(root, "alone.de");
  const options = {
    corpus: [PAIRS.slice(0, 60), PAIRS.slice(60, 80)],
    weights: [0.5, 2, 1.5],
    pair: "en-de,de-en",
    monolingual,
  };
  const settings = { ...options, steps: 12, checkpointEvery: 6, validateEvery: 6, valid: PAIRS.slice(80, 83) };
  const partOf = (out) => join(out, "back-translation", "text-1-part-1.json");
  const whole = join(root, "whole");
  const reverse = join(root, "several");
  beforeAll(() =>
    writeFileSync(monolingual, `${[...linesIn("de").slice(0, 9), "", linesIn("de")[0], PAIRS[80][1]].join("\n")}\n`),
  );

  it("with weights and two directions resumes to the same weights, and translates nothing twice", async () => {
    const { notices } = await trainSmall(whole, { ...settings, reverse });
    expect(notices).toContain("Added 9 back-translated pairs, and left out 1 that");
    const { pairs } = JSON.parse(readFileSync(partOf(whole), "utf8"));
    expect(pairs.filter(([source], i) => source.toLowerCase() === linesIn("en")[i]).length).toBeGreaterThan(5);

    const out = join(root, "stopped");
    await stoppedAt(7, out, { ...settings, reverse });
    const { mtimeMs } = statSync(partOf(out));
    expect(await refusal(trainSmall(out, { ...settings, weights: [1, 1] }))).toContain(
      "with weights 0.5,2,1.5, not 1,1",
    );
    expect(await refusal(trainSmall(out, { ...settings, pair: "en-de" }))).toContain("for en-de and de-en, not en-de");
    expect(await refusal(trainSmall(out, { ...settings, monolingual: [], weights: undefined }))).toContain(
      "with --monolingual",
    );
    expect(await refusal(trainSmall(out, { ...settings, monolingual: join(root, "colours.de") }))).toContain(
      "other monolingual",
    );
    await trainSmall(out, { ...settings, weights: undefined });
    expect([weightsOf(out).equals(weightsOf(whole)), statSync(partOf(out)).mtimeMs]).toEqual([true, mtimeMs]);
  });

  it("refuses what it can before it translates", async () => {
    const [out, text] = [join(root, "unworthy"), join(root, "more.de")];
    writeFileSync(text, "rot\n");
    const more = trainSmall(whole, { ...settings, weights: undefined, reverse, monolingual: [monolingual, text] });
    expect(await refusal(more)).toContain("holds a run with 1 monolingual text.");
    expect(readdirSync(join(whole, "back-translation"))).toEqual(["text-1-part-1.json"]);
    expect(await refusal(trainSmall(reverse, { monolingual }))).toContain("holds a run without --monolingual");

    const start = (changes) => refusal(train({ ...options, out, reverse, threads: 1, ...changes }));
    expect(await start({ from: reverse, exportFormat: "marian" })).toContain("has pre-norm");
    expect(await start({ valid: join(root, "missing.tsv") })).toContain("missing.tsv");
    expect(existsSync(partOf(out))).toBe(false);
  });

  it("samples as it is told, and resumes only so", async () => {
    const out = join(root, "hot");
    const hot = { ...settings, reverse, steps: 1 };
    await trainSmall(out, { ...hot, reverseTopK: 0, reverseTemperature: 50 });
    const part = JSON.parse(readFileSync(partOf(out), "utf8"));
    expect(part).toMatchObject({ topK: 0, temperature: 50 });
    expect(part.pairs.filter(([source], i) => source.toLowerCase() === linesIn("en")[i])).toEqual([]);
    expect(await refusal(trainSmall(out, { ...hot, reverseTopK: 10 }))).toContain(
      "with --reverse-top-k 0 and --reverse-temperature 50",
    );
    expect((await trainSmall(out, hot)).notices).not.toContain("Back-translating");
  });

  it("trains its own reverse model, and goes on with that after a stop", async () => {
    const out = join(root, "own");
    const own = { corpus: PAIRS.slice(0, 20), monolingual: join(root, "one.de"), ...SHORT };
    writeFileSync(own.monolingual, "rot\n");
    await stoppedAt(4, out, own);
    const { notices } = await trainSmall(out, own);
    expect(notices).toMatch(/First training a model for de-en.*Resuming after step 4.*Back-translating with/s);
    expect((await openModel(join(out, "back-translation", "reverse"))).languages).toEqual({
      source: "de",
      target: "en",
    });
    const part = readFileSync(partOf(out), "utf8");
    rmSync(partOf(out));
    await trainSmall(out, own);
    expect(readFileSync(partOf(out), "utf8")).toBe(part);
  });
});

it.each([
  [{ weights: [1, 2] }, "--weights has 2 numbers. Give 1"],
  [{ weights: [0] }, "must be a number above 0"],
  [{ temperature: 2 }, "--temperature evens out several directions"],
  [{ temperature: 2, pair: undefined }, "--temperature evens out several directions"],
  [{ reverse: "model" }, "Give both, or neither"],
  [{ reverseTopK: 0 }, "Give --monolingual, or leave them out"],
  [{ monolingual: "missing.txt" }, "missing.txt"],
  [{ pair: "en-de,de-en", subwords: "wordpiece" }, "Word pieces have no tags"],
  [{ pair: "en-de,de-en", bothDirections: 0.5 }, "bothDirections cannot be used"],
  [
    { exportFormat: "marian", corpus: "never-read.tsv" },
    "has pre-norm, which Marian's format cannot express. Train with --set norm=post",
  ],
  [{ exportFormat: "marian", preset: undefined }, "has pre-norm"],
  [{ exportFormat: "huggingface", subwords: "wordpiece" }, "cannot hold word-piece subwords"],
  [{ exportFormat: "bergamot", pair: "en-de,de-en", norm: "post", dModel: 64, dFF: 64 }, "which has tags or prefixes"],
])("refuses %o before anything is saved", async (options, message) => {
  const out = join(root, "refused");
  expect(await refusal(trainSmall(out, options))).toContain(message);
  expect(existsSync(join(out, "run.json"))).toBe(false);
});

it("trains a model that can be exported as it was meant to be", async () => {
  const { model } = await trainSmall(join(root, "post"), { ...SHORT, exportFormat: "marian", norm: "post" });
  await exportModel({ model, out: join(root, "marian"), format: "marian" });
  expect(existsSync(join(root, "marian", "vocab.json"))).toBe(true);
});
