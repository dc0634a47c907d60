/** The text of a run. The corpora are read and cleaned once, so a pipe will do, and are never held in memory. */
import { createHash } from "node:crypto";
import { DragomanError } from "../../base/errors.ts";
import { giveWay } from "../../base/pacing.ts";
import { counted } from "../../base/wording.ts";
import { CleanCorpus, type CleaningOptions, VALIDATION_CLEANING } from "../../corpus/clean.ts";
import type { Corpus, CorpusOptions, Languages, Pair } from "../../corpus/corpus.ts";
import { closeness } from "../../languages/labels.ts";
import { pairFlag } from "../../languages/pair.ts";
import type { BlockFile } from "./block-file.ts";
import { HoldOut } from "./hold-out.ts";
import { BlockWriter, type TextBlock } from "./text-blocks.ts";

/** Identifies a text, so that a run is never resumed on another. */
export interface Fingerprint {
  readonly pairs: number;
  readonly sha256: string;
}

export interface TrainingText {
  /** In UTF-8. */
  readonly bytes: number;
  readonly blocks: number;
  block(index: number): TextBlock;
  /** Frees its place on the disk. */
  close(): void;
}

export interface RunText {
  readonly fingerprints: { readonly training: Fingerprint; readonly validation: Fingerprint };
  readonly validation: readonly Pair[];
  /** A guess, for the time before there are subwords. */
  readonly targetTokens: number;
  /** It has no blocks unless it was copied. */
  readonly training: TrainingText;
}

export interface TextRequest {
  readonly corpora: readonly Corpus[];
  readonly valid?: Corpus;
  readonly corpusOptions: CorpusOptions & CleaningOptions;
  readonly validation: boolean;
  /** Changes each pair as it is read. */
  readonly adapt?: (pair: Pair) => Pair;
  readonly signal?: AbortSignal;
  readonly notify: (message: string) => void;
}

/** In most scripts. */
const BYTES_PER_TOKEN = 4.5;

/** With `copying`, the cleaned text is appended to `copy`. */
export async function readRunText(request: TextRequest, copy: BlockFile, copying = true): Promise<RunText> {
  const { corpora, corpusOptions, signal, notify } = request;
  const { pairs: given, languages: ofValidation } = await readValidation(request);
  const unseen = new Set(given?.map(([source]) => source));
  const holdOut = request.validation && !given ? new HoldOut() : undefined;
  const hash = createHash("sha256");
  const writer = new BlockWriter((bytes) => {
    hash.update(bytes);
    if (copying) copy.append(bytes);
  });

  const corpus = new CleanCorpus(corpora, { ...corpusOptions, onNotice: notify }, signal);
  let direction = "";
  let targetBytes = 0;
  await forEachPair(corpus, request, (pair) => {
    direction ||= describeDirection(pair, corpusOptions.languages);
    writer.add(pair);
    holdOut?.add(pair);
    if (unseen.size > 0) unseen.delete(pair[0]);
    targetBytes += Buffer.byteLength(pair[1]);
  });
  writer.flush();
  checkSameDirection(corpus.languages, ofValidation);
  for (const line of [...corpus.describe(), direction]) notify(line);

  const held = holdOut?.chosen() ?? [];
  if (held.length > 0) notify(`Held out ${counted(held.length, "pair")} for validation.`);
  else if (holdOut) notify("There are too few different sentences to hold any out for validation.");
  const seen = given?.filter(([source]) => !unseen.has(source)).length ?? 0;
  if (seen > 0) notify(`The training text holds ${counted(seen, "validation sentence")}, which flatters the scores.`);

  const validation = given ?? held.map(({ pair }) => pair);
  const heldOut = held.map(({ index }) => index);
  const training = { pairs: writer.pairs - held.length, sha256: hash.update(heldOut.join()).digest("hex") };
  return {
    fingerprints: { training, validation: fingerprintOf(validation) },
    validation,
    targetTokens: (targetBytes / BYTES_PER_TOKEN / writer.pairs + 1) * training.pairs,
    training: trainingText(copy, writer.ends, heldOut),
  };
}

async function forEachPair(
  corpus: CleanCorpus,
  { adapt, signal }: TextRequest,
  take: (pair: Pair) => void,
): Promise<void> {
  for await (const batch of corpus.batches()) {
    for (const pair of batch) take(adapt ? adapt(pair) : pair);
    await giveWay(signal);
  }
}

async function readValidation(request: TextRequest): Promise<{ pairs?: Pair[]; languages?: Languages }> {
  const { valid, corpusOptions, signal, notify } = request;
  if (!request.validation || valid === undefined) return {};
  const corpus = new CleanCorpus([valid], { ...corpusOptions, ...VALIDATION_CLEANING, onNotice: notify }, signal);
  const pairs: Pair[] = [];
  await forEachPair(corpus, request, (pair) => pairs.push(pair));
  const { empty } = corpus.counts.dropped;
  const left = empty > 0 ? `, and left out ${counted(empty, "more pair")} with an empty side` : "";
  notify(`Read ${counted(pairs.length, "validation pair")}${left}.`);
  return { pairs, languages: corpus.languages };
}

/** A pipe tells its languages only as it is read, which is after the validation text. */
function checkSameDirection(training?: Languages, validation?: Languages): void {
  if (!training || !validation || closeness(training.source, validation.source) > 0) return;
  throw new DragomanError(
    `The corpus runs ${pairFlag(training)}, and the validation text ${pairFlag(validation)}. Name the direction with --pair.`,
  );
}

/** A table with no header is read left to right whatever the languages are called, so a person should see the result. */
function describeDirection(pair: Pair, languages?: Languages): string {
  const [source, target] = pair.map((text) => (text.length > 60 ? `${text.slice(0, 60)}...` : text));
  return `The first pair: ${languages?.source ?? "source"} "${source}" to ${languages?.target ?? "target"} "${target}".`;
}

function fingerprintOf(pairs: readonly Pair[]): Fingerprint {
  const hash = createHash("sha256");
  for (const [source, target] of pairs) hash.update(`${source}\t${target}\n`);
  return { pairs: pairs.length, sha256: hash.digest("hex") };
}

function trainingText(file: BlockFile, ends: readonly number[], heldOut: readonly number[]): TrainingText {
  return {
    bytes: file.bytes,
    blocks: file.length,
    close: () => file.close(),
    block(index) {
      const first = ends[index - 1] ?? 0;
      const within = heldOut.filter((pair) => pair >= first && pair < ends[index]);
      return { bytes: file.read(index), heldOut: within.map((pair) => pair - first) };
    },
  };
}
