import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import {
  type AblateOptions,
  type AblationResult,
  type AblationRow,
  ablate,
  type Corpus,
  DragomanError,
  type ExportOptions,
  exportModel,
  type Inspection,
  type InspectOptions,
  inspect,
  type Pair,
  type Settings,
  type TrainingProgress,
  type TrainOptions,
  type TrainResult,
  train,
} from "dragoman";
import { numbers, present, strings } from "./checks.ts";
import { CLEANING, DEVICE, KEYS, onNotice, PAIRS, READING, signal, WORDS } from "./inputs.ts";

const valid: Corpus = PAIRS;
const text = { pair: "en-de", valid, signal, ...READING, ...CLEANING };

const seen: Pair[] = [];
const inspecting: InspectOptions = { ...text, onPairs: (pairs) => seen.push(...pairs) };
const found: Inspection = await inspect(["pairs.tsv"], inspecting);
assert.deepEqual([found.read, found.kept, seen.length, found.languages?.target], [16, 16, 16, "de"]);
for (const side of [found.lengths.source, found.lengths.target])
  numbers(side.total, side.shortest, side.median, side.percentile99, side.longest);
for (const reason of ["empty", "tooLong", "lopsided", "duplicate"] as const)
  numbers(found.dropped[reason], found.droppedExamples[reason].length);
const overlap = present(found.overlap);
numbers(found.identical, overlap.pairs, overlap.sources, overlap.targets);
strings(...found.examples[0]);

const progress: TrainingProgress[] = [];
const options: TrainOptions = { corpus: "pairs.tsv", out: "run", ...text, ...KEYS, ...DEVICE };
const result: TrainResult = await train({ ...options, onProgress: (now) => progress.push(now) });
const { layers: _, ...kept } = KEYS;
const settings: Settings = result.settings;
for (const key of Object.keys(kept) as (keyof typeof kept)[]) assert.equal(settings[key], kept[key], key);
assert.deepEqual([result.model, result.steps, result.stoppedEarly], ["run", 2, false]);
const scores = present(result.validation);
numbers(result.targetTokens, result.seconds, ...result.averagedSteps, scores.loss, scores.bleu);
const [{ step, epoch, loss, learningRate, tokensPerSecond, fraction, secondsLeft }] = progress;
numbers(step, epoch, loss, learningRate, tokensPerSecond, fraction, secondsLeft);
assert.equal((await train({ ...options, ...settings, steps: 3 })).steps, 3);

const tuning = { corpus: WORDS, valid: WORDS, from: "marian", target: "deu", steps: 1, ...DEVICE };
const before = present((await train({ ...tuning, out: "tuned" })).validationBefore);
numbers(before.loss, before.bleu);

const tables: AblationResult[] = [];
const ablating: AblateOptions = { ...options, out: "table", rows: ["C6"], seeds: 2 };
const table = await ablate({ ...ablating, onResult: (grown) => tables.push(grown) });
assert.deepEqual(tables.at(-1), table);
const row: AblationRow = table.rows[1];
assert.deepEqual([table.settings.dFF, row.name, row.change.dFF, row.error], [8, "C6", 4, undefined]);
for (const { mean, deviation } of [present(row.perplexity), present(row.bleu)]) numbers(mean, present(deviation));
const [run, paper] = [row.runs[1], present(row.paper)];
numbers(run.seed, run.perplexity, run.bleu, run.parameters, run.steps, paper.perplexity, paper.bleu);
strings(run.model, run.signature, paper.change);
const own = await ablate({ ...tuning, from: "model", target: "de", out: "own", rows: { fast: { learningRate: 0.1 } } });
assert.equal(own.rows[1].runs.length, 1);

const exports: [ExportOptions, string][] = [
  [{ model: "model", out: "as-int8", format: "dragoman", precision: "int8" }, "model.safetensors"],
  [{ model: "tuned", out: "as-marian", format: "marian", precision: "float32" }, "vocab.json"],
  [{ model: "model", out: "as-page", format: "web" }, "index.html"],
];
for (const [exporting, file] of exports) {
  await exportModel({ ...exporting, signal, onNotice });
  assert(existsSync(`${exporting.out}/${file}`), file);
}

const refused: unknown = await train({ corpus: "missing.tsv", out: "none" }).catch((error: unknown) => error);
assert(refused instanceof DragomanError && refused.name === "DragomanError");
