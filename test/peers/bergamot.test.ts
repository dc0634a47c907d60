import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, type TestContext, test } from "vitest";
import type { EngineSettings } from "../../bench/bergamot/engine.ts";
import { engineInNode, filesIn } from "../../bench/bergamot/engine-in-node.ts";
import { generatePairs } from "../../demo/grammar.ts";
import { chrf } from "../../src/metrics/chrf.ts";
import { mozillaBytes } from "../../src/shortlist/file.ts";
import { exportModel } from "../../src/store/export.ts";
import { openModel } from "../../src/store/open.ts";
import { Translator } from "../../src/translate/translator.ts";
import {
  gzipped,
  MODEL_FILE,
  OTHER_VOCABULARY,
  type Seeded,
  seededFiles,
  VOCABULARY,
  withFiles,
} from "../support/bergamot.ts";
import { scratchFolder } from "../support/folders.ts";
import { sharedData } from "../support/peers.ts";
import { trainSmall } from "../support/runs.ts";

const LINES = generatePairs(100, 2).map(([english]) => english);

const engine = await engineInNode();
afterAll(engine.stop);

/** The engine's limit on an output's length is that of the batch's longest source, so a batch has sources of one length. */
async function inEngine(folder: string, lines: readonly string[], precision: EngineSettings["precision"]) {
  const { source } = (await openModel(folder)).subwords;
  const lengths = lines.map((line) => source.encode(line).length);
  const translate = await engine.load(await filesIn(folder), { precision });
  const outputs = new Map<string, string>();
  for (const length of new Set(lengths)) {
    const batch = lines.filter((_, i) => lengths[i] === length);
    for (const [i, output] of (await translate(batch)).entries()) outputs.set(batch[i], output);
  }
  return lines.map((line) => outputs.get(line));
}

async function inDragoman(folder: string, lines: readonly string[]) {
  const { source } = (await openModel(folder)).subwords;
  const translator = await Translator.load(folder, { threads: 1, precision: "float32" });
  const translate = (line: string) =>
    translator.translate(line, { beam: 1, split: false, maxLength: 2 * (source.encode(line).length + 1) });
  return (await Promise.all(lines.map(translate)).finally(() => translator.dispose())).map(({ text }) => text);
}

const agreement = (a: readonly string[], b: readonly string[]) =>
  a.filter((line, i) => line === b[i]).length / a.length;

async function expectSameOutput(seeded: Seeded, lines: readonly string[]) {
  const folder = withFiles(scratchFolder(), seededFiles({ width: 64, ...seeded }));
  const [theirs, ours] = [await inEngine(folder, lines, "float32"), await inDragoman(folder, lines)];
  expect(new Set(theirs).size).toBeGreaterThan(lines.length / 2);
  expect(agreement(theirs, ours)).toBeGreaterThanOrEqual(0.99);
}

test.each([
  ["an SSRU", {}],
  [
    "self-attention, swish and two vocabularies",
    {
      settings: { "transformer-decoder-autoreg": "self-attention", "transformer-ffn-activation": "swish" },
      vocabularies: [VOCABULARY, OTHER_VOCABULARY],
    },
  ],
])("a seeded model with %s gives the engine's output in float32", (_, seeded) => expectSameOutput(seeded, LINES));

const mozillaFile = (context: TestContext, name: string) =>
  readFileSync(sharedData(context, `tokenizers/mozilla-en-de/${name}`));

/** Mozilla's vocabulary and settings, but for the sizes. */
function likeMozillas(context: TestContext, shape: string): Seeded {
  const { modelConfig } = JSON.parse(mozillaFile(context, `metadata.${shape}.json`).toString());
  const sizes = { "dim-emb": 64, "transformer-dim-ffn": 128, "enc-depth": 2, "dec-depth": 2 };
  const settings = { ...modelConfig, ...sizes };
  return { vocabularies: [mozillaFile(context, "vocab.deen.spm")], width: 64, settings };
}

test("Mozilla's newer settings and its shortlist open, gzipped and under their published names", async (context) => {
  const files = {
    [MODEL_FILE]: seededFiles({ ...likeMozillas(context, "base-memory"), type: "intgemm8" })[MODEL_FILE],
    ...Object.fromEntries(
      ["vocab.deen.spm", "lex.50.50.ende.s2t.bin"].map((name) => [name, mozillaFile(context, name)]),
    ),
  };
  const { config, shortlist, subwords } = await openModel(withFiles(scratchFolder(), gzipped(files)));
  expect(config).toMatchObject({ ssru: true, activation: "relu", vocabSize: 32_000 });
  const pieces = Array.from(shortlist.candidates(subwords.source.encode("dog")), (id) => subwords.target.piece(id));
  expect(pieces).toContain("▁Hund");
  expect(pieces.length).toBeLessThan(120);
});

test("a model with Mozilla's vocabulary and settings gives the engine's output on real sentences", async (context) => {
  const rows = readFileSync(sharedData(context, "tatoeba/valid.tsv"), "utf8").split("\n", 12);
  await expectSameOutput(
    likeMozillas(context, "tiny"),
    rows.map((row) => row.split("\t")[0]),
  );
});

test("a student trained here runs in the engine: the same in float32, and nearly so as Firefox runs it", async () => {
  const [run, floats, integers, lexicon] = ["run", "floats", "integers", "lex.bin"].map((name) =>
    join(scratchFolder(), name),
  );
  // The vocabulary is no multiple of 8.
  const shape = { preset: "student", dModel: 64, dFF: 64, vocabSize: 603, dropout: 0, attentionDropout: 0 } as const;
  await trainSmall(run, {
    ...shape,
    steps: 150,
    learningRate: 0.004,
    warmupSteps: 40,
    batchTokens: 256,
    validateEvery: 150,
    checkpointEvery: 150,
    averageCheckpoints: 1,
  });
  const lines = LINES.slice(0, 40);
  const ours = await inDragoman(run, lines);
  expect(new Set(ours).size).toBeGreaterThan(lines.length / 2);
  await exportModel({ model: run, out: floats, format: "bergamot", precision: "float32" });
  expect(agreement(await inEngine(floats, lines, "float32"), ours)).toBeGreaterThan(0.97);

  // Every source id has all the ids that are not bytes.
  const ids = Array.from({ length: 343 }, (_, i) => 260 + i);
  const offsets = Uint32Array.from({ length: 604 }, (_, i) => i * ids.length);
  withFiles(join(lexicon, ".."), {
    "lex.bin": mozillaBytes({ firstIds: 50, offsets, targets: Uint32Array.from(Array(603).fill(ids).flat()) }),
  });
  await exportModel({ model: run, out: integers, format: "bergamot", shortlist: lexicon });
  const rounded = await inEngine(integers, lines, "int8shiftAlphaAll");
  // So young a model is unsure of every word, and rounding changes many.
  expect(chrf(rounded, ours).score).toBeGreaterThan(70);
});
