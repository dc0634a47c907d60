import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import * as z from "zod/mini";
import { ARCHITECTURES } from "../../../test/support/architectures.ts";
import { scratchFolder } from "../../../test/support/folders.ts";
import { TOY } from "../../../test/support/models.ts";
import { logOf, PAIRS, refusal, stepsOf, suiteFolder, trainSmall, weightsOf } from "../../../test/support/runs.ts";
import { Random } from "../../base/random.ts";
import { modelSchema } from "../../model/config.ts";
import { Layout } from "../../model/layout.ts";
import { saveOwnModel } from "../../store/model-folder.ts";
import { openModel } from "../../store/open.ts";
import { learnBpe } from "../../subwords/learn-bpe.ts";
import { readSpm } from "../../subwords/spm-file.ts";
import { train } from "../train.ts";
import { planFineTuning } from "./fine-tune.ts";

const from = suiteFolder();
let first: Awaited<ReturnType<typeof trainSmall>>;
beforeAll(async () => {
  first = await trainSmall(from, { checkpointEvery: 40, validateEvery: 100 });
}, 120_000);

async function tune(changes = {}) {
  const notices = [];
  const options = { corpus: PAIRS, out: scratchFolder(), from, threads: 1, batchTokens: 128, steps: 10 };
  const result = await train({ ...options, onNotice: (line) => notices.push(line), ...changes });
  return { ...result, notices: notices.join("\n") };
}

it("starts from the model's weights, gently, and reports the scores before and after", async () => {
  const { model, settings, validationBefore, validation, notices } = await tune({ steps: undefined, corpus: PAIRS });
  expect(validationBefore).toEqual(first.validation);
  expect(logOf(model)[0]).toEqual({ step: 0, validation: validationBefore });
  expect(validation.loss).toBeLessThan(validationBefore.loss);
  expect(notices).toMatch(/BLEU.*\d before fine-tuning, [\d.]+ after\.$/m);
  expect(settings.learningRate).toBeLessThan(first.settings.learningRate / 5);
  const [before, after] = await Promise.all([from, model].map((folder) => openModel(folder)));
  expect(after.subwordFiles).toEqual(before.subwordFiles);
  expect(after.languages).toEqual({ source: "en", target: "de" });
});

it("says so when it ends worse than it began", async () => {
  expect((await tune({ learningRate: 5 })).notices).toContain("worse than the one it started from");
});

it("says so when the languages differ, or nothing can be scored", async () => {
  const { notices } = await tune({ pair: "de-en", corpus: PAIRS.slice(0, 5), steps: 1 });
  expect(notices).toMatch(/translates en-de, not de-en.*--valid/s);
});

it("resumes to the same bytes, even once the first model is gone", async () => {
  const whole = await tune();
  const [out, copy] = [scratchFolder(), scratchFolder()];
  cpSync(from, copy, { recursive: true });
  const controller = new AbortController();
  const onProgress = ({ step }) => step === 4 && controller.abort("enough");
  await expect(tune({ out, from: copy, signal: controller.signal, onProgress })).rejects.toBe("enough");
  expect(await refusal(tune({ out }))).toContain(`started from ${copy}, not from ${from}`);
  rmSync(copy, { recursive: true });
  expect((await tune({ out, from: copy })).validationBefore).toEqual(whole.validationBefore);
  expect(weightsOf(out).equals(weightsOf(whole.model))).toBe(true);
});

it.each([
  [{ dModel: 32 }, /has dModel 16. Leave out dModel 32/],
  [{ vocabSize: 500 }, /has vocabSize 400/],
  [{ preset: "base" }, /Leave out preset base/],
  [{ subwords: "wordpiece" }, /Leave out subwords/],
  [{ target: "fr" }, /cannot translate into "fr"/],
  [{ target: "de", from: undefined }, /--target goes with --from/],
  [{ from: "./absent" }, /absent does not exist/],
])("refuses %j, and leaves no folder", async (changes, message) => {
  const out = join(scratchFolder(), "run");
  expect(await refusal(tune({ out, ...changes }))).toMatch(message);
  expect(existsSync(out)).toBe(false);
});

it("gives a model that reads prefixes one for a new pair, which becomes its default", async () => {
  const prefixed = scratchFolder();
  const german = { source: "en", target: "de", text: "translate English to German: " };
  const origin = await openModel(from);
  await saveOwnModel(
    prefixed,
    { ...origin, languages: undefined, steering: { by: "prefix", prefixes: [german] } },
    "float32",
  );
  expect(await refusal(tune({ from: prefixed }))).toContain("--pair en-de");

  const corpus = PAIRS.slice(0, 5);
  const { model } = await tune({ from: prefixed, corpus, pair: "en-es", steps: 1 });
  await tune({ out: model, from: prefixed, corpus, steps: 2 });
  const text = "translate English to Spanish: ";
  expect(await openModel(model)).toMatchObject({
    languages: { source: "en", target: "es" },
    steering: { prefixes: [german, { source: "en", target: "es", text }] },
  });
  const byHand = await tune({ corpus: corpus.map(([source, target]) => [text + source, target]), steps: 2 });
  const steered = await tune({ from: prefixed, corpus, pair: "en-es", steps: 2 });
  expect(weightsOf(steered.model).equals(weightsOf(byHand.model))).toBe(true);
});

describe("a model like OPUS-MT's, with two .spm files and several targets", () => {
  const marian = join(suiteFolder(), "marian");
  const search = { beam: 6, alpha: 1, lengthPenalty: "power" };
  const languages = { source: "en", target: "gmw" };
  const corpus = [["Good morning", "Guten Morgen"]];

  beforeAll(async () => {
    const [source, target] = await Promise.all(corpus[0].map((text) => learnBpe([text], { size: 400 })));
    const pieces = [source, target].flatMap((file) => readSpm(file).pieces.map(({ text }) => text));
    const names = [...new Set([...pieces, ">>deu<<", ">>nld<<", ">>por<<", ">>pob<<", ">>eng<<", "<pad>"])];
    const ids = Buffer.from(JSON.stringify(Object.fromEntries(names.map((name, id) => [name, id]))));
    const subwordFiles = { "source.spm": source, "target.spm": target, "vocab.json": ids };
    const config = {
      ...(await openModel(from)).config,
      ...{ norm: "post", activation: "swish", logitBias: true, vocabSize: names.length, startToken: names.length - 1 },
    };
    const random = new Random(1);
    const readWeights = async (take) => {
      for (const slot of new Layout(config).slots)
        take(
          slot,
          Float32Array.from({ length: slot.count }, () => random.normal() / 4),
        );
    };
    mkdirSync(marian);
    await saveOwnModel(marian, { config, subwordFiles, languages, search, readWeights }, "int8");
  });

  it("splits targets with the target's file, and defaults to the tuned target, and keeps the search", async () => {
    const { model } = await tune({ from: marian, corpus, pair: "en-de", target: "deu", steps: 1 });
    expect(stepsOf(model)[0].targetTokens).toBe(3);
    await tune({ out: model, from: marian, corpus, target: "deu", steps: 2 });
    const tuned = await openModel(model);
    expect(tuned.subwords.source.encode("Guten Morgen").length).toBeGreaterThan(2);
    expect(tuned).toMatchObject({
      search,
      languages: { source: "en", target: "deu" },
      config: { activation: "swish" },
    });
  });

  it("takes the tag from the source, from target or from the pair", async () => {
    const weights = async (changes) => weightsOf((await tune({ from: marian, corpus, steps: 1, ...changes })).model);
    const tagged = await weights({ corpus: [[">>deu<< Good morning", "Guten Morgen"]], target: "nld" });
    expect((await weights({ target: ">>deu<<" })).equals(tagged)).toBe(true);
    expect((await weights({ pair: "en-de" })).equals(tagged)).toBe(true);
    expect((await weights({ target: "nld" })).equals(tagged)).toBe(false);
  });

  it("resumes a run that saved no steering with the tag that it had then", async () => {
    const { model } = await tune({ from: marian, corpus, pair: "en-pt-BR", target: "por", steps: 1 });
    const path = join(model, "config.json");
    expect(await refusal(tune({ out: model, from: marian, corpus, steps: 2 }))).toContain("other training text");
    writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), steering: undefined }));
    expect((await tune({ out: model, from: marian, corpus, steps: 2 })).steps).toBe(2);
  });

  it("puts the target's token before each target, for a model that must write it first", async () => {
    const forcing = scratchFolder();
    await saveOwnModel(forcing, { ...(await openModel(marian)), steering: { by: "language-tokens" } }, "int8");
    const { model } = await tune({ from: forcing, corpus, pair: "en-nl", steps: 1 });
    expect(stepsOf(model)[0].targetTokens).toBe(4);
    expect((await openModel(model)).languages).toEqual({ source: "en", target: "nl" });
  });

  it.each([
    [{}, /"Good morning" has no target language.*deu, nld.*--target/],
    [{ corpus: [[">>fra<< Good", "Bon"]], target: "deu" }, /">>fra<< Good" starts with >>fra<<, which the model lacks/],
    [{ target: "fra" }, /fra.*deu, nld/],
  ])("refuses %j with the tags that there are", async (changes, message) => {
    expect(await refusal(tune({ from: marian, corpus, ...changes }))).toMatch(message);
  });
});

it("fits a short run to T5: its whole rate, no smoothing, no dropout, and few validations", () => {
  const t5 = { ...TOY, ...ARCHITECTURES.t5, dModel: 512, dFF: 2048, vocabSize: 32_128, attentionDropout: 0.1 };
  const plan = (explicit, targetTokens) =>
    planFineTuning(z.object(modelSchema.shape).parse(t5), explicit, { targetTokens, nominalFlops: 1e11 }, 16_384);
  const short = { learningRate: 0.0013, labelSmoothing: 0, dropout: 0, attentionDropout: 0, validateEvery: 128 };
  expect(plan({ minutes: 10 }, 5e6)).toMatchObject(short);
  expect(plan({}, 40_000)).toMatchObject({ dropout: 0.1, attentionDropout: 0.1, validateEvery: 39 });
});

it.each([
  [{ optimizer: "muon" }, 0.1],
  [{ optimizer: "muon", extras: false }, undefined],
  [{}, undefined],
] as const)("with %j, decays the weights by %s", (explicit, weightDecay) => {
  const config = z.object(modelSchema.shape).parse(TOY);
  expect(planFineTuning(config, explicit, { targetTokens: 1e5, nominalFlops: 1e11 }).weightDecay).toBe(weightDecay);
});

it("takes another normEpsilon, and trains with it", async () => {
  const { model, validationBefore } = await tune({ normEpsilon: 0.5, steps: 1 });
  expect((await openModel(model)).config.normEpsilon).toBe(0.5);
  expect(validationBefore.loss).not.toBeCloseTo(first.validation.loss, 2);
});
