/** Ids, logits, loss, gradients, scores and greedy output of models in transformers' format, beside transformers' own. */
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { read } from "../../src/backends/backend.ts";
import { openBackend } from "../../src/backends/devices.ts";
import { toFloats } from "../../src/backends/quantize.ts";
import type { Pair } from "../../src/corpus/pair.ts";
import { rescore, Translator } from "../../src/index.ts";
import { framed, frameOf } from "../../src/languages/frame.ts";
import type { Languages } from "../../src/languages/language.ts";
import { ModelLanguages, statedLanguages } from "../../src/languages/model-languages.ts";
import { viewOf } from "../../src/model/layout.ts";
import { readIntoBuffer } from "../../src/model/load.ts";
import { type Example, shiftRight } from "../../src/model/loss.ts";
import type { Transformer } from "../../src/model/transformer.ts";
import { Arena } from "../../src/ops/arena.ts";
import { packSentences } from "../../src/ops/packing.ts";
import { Pass } from "../../src/ops/pass.ts";
import { openModel } from "../../src/store/open.ts";
import type { StoredModel } from "../../src/store/stored-model.ts";
import { Learner } from "../../src/train/step/learner.ts";
import { pythonCommand } from "../programs.ts";

/** The languages are spelt as its tokenizer spells them. */
export interface Subject extends Languages {
  readonly folder: string;
  /** The same model in another form, which Dragoman runs in place of the folder. Only text is compared then. */
  readonly ours?: string;
  /** Whether `ours` was trained from scratch. */
  readonly hasOwnSubwords?: boolean;
}

export interface Job {
  readonly pairs: readonly Pair[];
  /** How many of them give logits and gradients. */
  readonly forcedPairs: number;
  readonly newTokens: number;
  readonly threads: number;
}

/** The largest differences. */
export interface Differences {
  readonly logits: number;
  readonly loss: number;
  readonly gradients: number;
  /** Not a difference: the largest element of transformers' gradient. */
  readonly largestGradient: number;
}

export interface Agreement extends Partial<Differences> {
  /** Of the pairs. */
  readonly sameIds: number;
  readonly sameGreedy: number;
  /** The largest difference in a pair's score, as `rescore` gives it. */
  readonly scores: number;
  /** How many different outputs there were, which shows that agreeing was not trivial. */
  readonly distinctOutputs: number;
}

interface Answer {
  readonly examples: readonly { source: number[]; target: number[] }[];
  readonly loss: number;
  readonly greedy: readonly number[][];
  readonly scores: readonly number[];
}

const WITHOUT_NOISE = { dropout: 0, attentionDropout: 0, labelSmoothing: 0, seed: 1 };
const UNUSED_OPTIMIZER = { adamBeta1: 0.9, adamBeta2: 0.98, adamEpsilon: 1e-9, clipNorm: 0 };

function largestDifference(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let largest = a.length === b.length ? 0 : Infinity;
  for (let i = 0; i < a.length; i++) largest = Math.max(largest, Math.abs(a[i] - b[i]));
  return largest;
}

function logitsOf(model: Transformer, examples: readonly Example[]): ArrayLike<number> {
  const pass = new Pass(new Arena(model.backend));
  const [sources, inputs] = [
    examples.map(({ source }) => source),
    examples.map(({ target }) => shiftRight(target, model.startToken)),
  ];
  const { value } = model.forward(packSentences(pass, sources), packSentences(pass, inputs));
  const out = pass.arena.reals(value.rows, model.config.vocabSize);
  const { weight, bias } = model.weights.output;
  pass.kernels.multiply({ a: value, b: weight.value, transposeB: true, bias: bias?.value, out });
  return read(model.backend, out);
}

async function differencesOf(model: StoredModel, answer: Answer, scratch: string, job: Job): Promise<Differences> {
  const examples = answer.examples
    .slice(0, job.forcedPairs)
    .map(({ source, target }) => ({ source: Int32Array.from(source), target: Int32Array.from(target) }));
  const backend = await openBackend({ device: "cpu", threads: job.threads });
  try {
    const learner = new Learner(backend, { ...model.config, ...WITHOUT_NOISE, ...UNUSED_OPTIMIZER });
    await readIntoBuffer(model, backend, learner.buffers.weights);
    const theirLogits = new Float32Array(Uint8Array.from(readFileSync(join(scratch, "logits"))).buffer);
    const logits = largestDifference(logitsOf(learner.model, examples), theirLogits);
    const loss = Math.abs((await learner.crossEntropy(examples)) - answer.loss);

    await learner.addGradients(examples, 1);
    const unseen = new Map(
      learner.layout.slots.filter(({ name }) => name !== "output.bias").map((slot) => [slot.name, slot]),
    );
    let [gradients, largestGradient] = [0, 0];
    await (await openModel(scratch)).readWeights(({ name }, numbers) => {
      const [slot, theirs] = [unseen.get(name), toFloats(numbers)];
      gradients = Math.max(
        gradients,
        slot ? largestDifference(read(backend, viewOf(learner.buffers.gradients, slot)), theirs) : Infinity,
      );
      largestGradient = theirs.reduce((largest, x) => Math.max(largest, Math.abs(x)), largestGradient);
      unseen.delete(name);
    });
    return { logits, loss, gradients: unseen.size > 0 ? Infinity : gradients, largestGradient };
  } finally {
    backend.dispose();
  }
}

async function agreementOf(subject: Subject, model: StoredModel, answer: Answer, job: Job): Promise<Agreement> {
  const { subwords } = model;
  const languages = new ModelLanguages(statedLanguages(model));
  const wanted = languages.targets.length > 0 ? { source: subject.source, target: subject.target } : {};
  const frame = frameOf(subwords, languages.chooseOnlyWanted(wanted));
  const hasSameIds = ([source, target]: Pair, i: number): boolean =>
    framed(frame, subwords.source.encode(source)).join() === answer.examples[i].source.join() &&
    [...frame.forced, ...subwords.target.encode(target), subwords.target.endToken].join() ===
      answer.examples[i].target.join();

  const load = (name: string): Promise<Translator> =>
    Translator.load(name, { device: "cpu", precision: "float32", threads: job.threads });
  const translator = await load(model.name);
  const options = { ...wanted, beam: 1, maxLength: job.newTokens, split: false, attention: true };
  const outputs: string[] = [];
  // The pieces come with the attention weights, which are too large to hold for all lines at once.
  for (const [source] of job.pairs)
    outputs.push(JSON.stringify((await translator.translate(source, options)).attention?.[0].target));
  const scores: number[] = [];
  // An export of our own subwords takes the special tokens out of its softmax, so only it has transformers' scores.
  const scorer = subject.hasOwnSubwords ? await load(subject.folder) : translator;
  for await (const { score } of rescore(scorer, job.pairs, wanted)) scores.push(score);
  await Promise.all([translator.dispose(), scorer.dispose()]);
  const theirs = answer.greedy.map((tokens) => JSON.stringify(tokens.map((token) => subwords.target.piece(token))));
  return {
    sameIds: job.pairs.filter(hasSameIds).length,
    sameGreedy: outputs.filter((output, i) => output === theirs[i]).length,
    scores: largestDifference(scores, answer.scores),
    distinctOutputs: new Set(theirs).size,
  };
}

export async function compareWithTransformers(subjects: readonly Subject[], job: Job): Promise<Agreement[]> {
  const root = mkdtempSync(join(tmpdir(), "dragoman-"));
  try {
    const opened = await Promise.all(subjects.map(({ folder, ours }) => openModel(ours ?? folder)));
    const models = subjects.map((subject, i) => {
      const scratch = subject.ours || job.forcedPairs === 0 ? undefined : join(root, String(i));
      if (scratch) mkdirSync(scratch);
      return { ...subject, scratch, banned: opened[i].subwords.target.bannedTokens };
    });
    const [python, script] = pythonCommand("transformers_answers");
    const options = { input: JSON.stringify({ ...job, models }), encoding: "utf8", maxBuffer: 2 ** 30 } as const;
    const answers: Answer[] = JSON.parse(execFileSync(python, [script], options));
    const agreements: Agreement[] = [];
    for (const [i, { scratch }] of models.entries()) {
      const differences = scratch && (await differencesOf(opened[i], answers[i], scratch, job));
      agreements.push({ ...(await agreementOf(subjects[i], opened[i], answers[i], job)), ...differences });
    }
    return agreements;
  } finally {
    rmSync(root, { recursive: true });
  }
}
