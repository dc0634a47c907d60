/** The text of a run. The corpora are read and cleaned once, so a pipe will do, and are never held in memory. */
import { createHash } from "node:crypto";
import { DragomanError } from "../../base/errors.ts";
import { giveWay } from "../../base/pacing.ts";
import { counted, formatNumber } from "../../base/wording.ts";
import { CleanCorpus, type CleaningOptions, plainPair, VALIDATION_CLEANING } from "../../corpus/clean.ts";
import { type Corpus, type CorpusOptions, corporaOf, type Languages, type Pair } from "../../corpus/corpus.ts";
import { Overlap } from "../../corpus/overlap.ts";
import { newJudge } from "../../corpus/rules.ts";
import type { BlockFile } from "../../files/block-file.ts";
import { closeness } from "../../languages/labels.ts";
import { pairFlag } from "../../languages/pair.ts";
import { corporaByCouple, placeAmong } from "./couples.ts";
import { HoldOut } from "./hold-out.ts";
import { BlockWriter, type TextBlock } from "./text-blocks.ts";

/** Identifies a text, so that a run is never resumed on another. */
export interface Fingerprint {
  readonly pairs: number;
  readonly sha256: string;
}

/** The pairs of one corpus in one couple of languages. */
export interface Stretch {
  readonly couple: number;
  /** Its place in the request's corpora. Back-translated texts count on after those. */
  readonly corpus: number;
  readonly isSynthetic: boolean;
  /** From the first up to the second. */
  readonly blocks: readonly [number, number];
}

export interface TrainingText {
  readonly stretches: readonly Stretch[];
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
  readonly validationByCouple: readonly (readonly Pair[])[];
  /** A guess, for the time before there are subwords. */
  readonly targetTokens: number;
  /** It has no blocks unless it was copied. */
  readonly training: TrainingText;
}

export interface SyntheticText {
  /** How many files it is saved in. */
  readonly parts: number;
  batches(): AsyncIterable<Pair[]>;
}

export interface TextRequest {
  readonly corpora: readonly Corpus[];
  /** Back-translated texts, in the first couple of languages. None of their pairs is held out. */
  readonly synthetic?: readonly SyntheticText[];
  readonly valid?: Corpus | readonly Corpus[];
  readonly corpusOptions: CorpusOptions & CleaningOptions;
  /** By default there is one: the languages of `corpusOptions`. */
  readonly couples?: readonly Languages[];
  /** Those that are trained. */
  readonly directions?: readonly Languages[];
  /** Whether it matters which corpus a pair is from, as it does with weights. */
  readonly keepsCorporaApart?: boolean;
  readonly validation: boolean;
  /** The run's, where working copies go. */
  readonly folder?: string;
  /** Changes each pair as it is read. */
  readonly adapt?: (pair: Pair) => Pair;
  readonly signal?: AbortSignal;
  readonly notify: (message: string) => void;
}

/** In most scripts. */
const BYTES_PER_TOKEN = 4.5;

/** A request for the text of one couple, whose corpora have these places in the whole request's list. */
interface CoupleRequest extends TextRequest {
  readonly couple: number;
  readonly places: readonly number[];
}

/** Writes stretch after stretch, each in blocks of its own. */
class TextWriter extends BlockWriter {
  readonly stretches: Stretch[] = [];
  targetBytes = 0;

  override add(pair: Pair): void {
    super.add(pair);
    this.targetBytes += Buffer.byteLength(pair[1]);
  }

  /** Of the pairs since the last one ended, if there are any. */
  endStretch(stretch: Omit<Stretch, "blocks">): void {
    this.flush();
    const first = this.stretches.at(-1)?.blocks[1] ?? 0;
    if (this.ends.length > first) this.stretches.push({ ...stretch, blocks: [first, this.ends.length] });
  }
}

/** With `copying`, the cleaned text is appended to `copy`. */
export async function readRunText(request: TextRequest, copy: BlockFile, copying = true): Promise<RunText> {
  const hash = createHash("sha256");
  const writer = new TextWriter((bytes) => {
    hash.update(bytes);
    if (copying) copy.append(bytes);
  });
  const validationByCouple: Pair[][] = [];
  const heldOut: number[] = [];
  for (const each of await byCouple(request)) {
    const { validation, held } = await readCouple(each, writer);
    validationByCouple.push(validation);
    heldOut.push(...held);
  }
  const validation = validationByCouple.flat();
  await readSynthetic(request, validation, writer);

  const { ends, stretches, pairs, targetBytes } = writer;
  hash.update(heldOut.join());
  if (request.keepsCorporaApart) hash.update(JSON.stringify([stretches, ends]));
  const training = { pairs: pairs - heldOut.length, sha256: hash.digest("hex") };
  return {
    fingerprints: { training, validation: fingerprintOf(validation) },
    validation,
    validationByCouple,
    targetTokens: (targetBytes / BYTES_PER_TOKEN / pairs + 1) * training.pairs,
    training: { ...blocksOf(copy, ends, heldOut), stretches },
  };
}

async function byCouple(request: TextRequest): Promise<CoupleRequest[]> {
  const { corpora, corpusOptions, couples = [], notify } = request;
  if (couples.length < 2) {
    const languages = couples.at(0) ?? corpusOptions.languages;
    return [{ ...request, corpusOptions: { ...corpusOptions, languages }, couple: 0, places: [...corpora.keys()] }];
  }
  const valid = request.valid === undefined || !request.validation ? [] : corporaOf(request.valid);
  const ofTraining = await corporaByCouple(corpora, couples, corpusOptions);
  const ofValidation = await corporaByCouple(valid, couples, corpusOptions);
  return couples.map((languages, couple) => {
    const places = ofTraining[couple];
    if (places.length === 0) {
      throw new DragomanError(`No corpus holds ${pairFlag(languages)}. Add one, or leave out that --pair.`);
    }
    return {
      ...{ ...request, couple, places, corpusOptions: { ...corpusOptions, languages } },
      corpora: places.map((place) => corpora[place]),
      valid: ofValidation[couple].length > 0 ? ofValidation[couple].map((place) => valid[place]) : undefined,
      notify: (message) => notify(`${pairFlag(languages)}: ${message}`),
    };
  });
}

/** `held` are places among all that the writer has. */
async function readCouple(request: CoupleRequest, writer: TextWriter): Promise<{ validation: Pair[]; held: number[] }> {
  const { couple, corpora, places, corpusOptions, adapt, signal, notify } = request;
  const { pairs: given, languages: ofValidation } = await readValidation(request);
  const overlap = given && new Overlap(given);
  const holdOut = request.validation && !given ? new HoldOut() : undefined;
  const before = writer.pairs;

  const corpus = new CleanCorpus(
    corpora,
    { ...corpusOptions, surveys: true, scratchFolder: request.folder, onNotice: notify },
    signal,
  );
  let [direction, current] = ["", 0];
  const endStretch = (): void => writer.endStretch({ couple, corpus: places[current], isSynthetic: false });
  for await (const batch of corpus.numberedBatches()) {
    if (batch.corpus !== current) endStretch();
    current = batch.corpus;
    for (const pair of adapt ? batch.pairs.map(adapt) : batch.pairs) {
      direction ||= describeDirection(pair, corpusOptions.languages);
      writer.add(pair);
      holdOut?.add(pair);
      overlap?.see(pair);
    }
    await giveWay(signal);
  }
  endStretch();
  checkSameDirection(corpus.languages, ofValidation);
  if (corpus.counts.kept === 0) {
    const found = [...corpus.describe().slice(1), ...corpus.faults.map(({ message }) => message)];
    throw new DragomanError(`The filter kept no pair. ${found.join(" ")} Mend the corpus, or leave out --filter.`);
  }
  for (const line of [...corpus.describe(), direction]) notify(line);

  const held = holdOut?.chosen() ?? [];
  if (held.length > 0) notify(`Held out ${counted(held.length, "pair")} for validation.`);
  else if (holdOut) notify("There are too few different sentences to hold any out for validation.");
  const { sources = 0, targets = 0 } = overlap?.summary() ?? {};
  const seen = sources + (isTrainedBackwards(request) ? targets : 0);
  if (seen > 0) notify(`The training text holds ${counted(seen, "validation sentence")}, which flatters the scores.`);
  return { validation: given ?? held.map(({ pair }) => pair), held: held.map(({ index }) => before + index) };
}

/** Then a couple's targets are sources too. */
function isTrainedBackwards({ directions = [], couples = [], couple }: CoupleRequest): boolean {
  const places = directions.map((direction) => placeAmong(couples, direction));
  return places.some((place) => place.couple === couple && place.isTurned);
}

/** Monolingual text is often the corpus's own, and a model must not learn the answers to its validation from it. */
async function readSynthetic(request: TextRequest, validation: readonly Pair[], writer: TextWriter): Promise<void> {
  const { corpora, synthetic = [], corpusOptions, adapt, signal, notify } = request;
  if (synthetic.length === 0) return;
  // Another couple may have this language on either side.
  const answers = new Set(validation.flat());
  const judge = newJudge({ ...corpusOptions, keepEmpty: false });
  const before = writer.pairs;
  let read = 0;
  for (const [index, text] of synthetic.entries()) {
    for await (const pairs of text.batches()) {
      for (const pair of pairs.map(plainPair)) {
        if (!answers.has(pair[1]) && !judge(pair)) writer.add(adapt ? adapt(pair) : pair);
      }
      read += pairs.length;
      await giveWay(signal);
    }
    writer.endStretch({ couple: 0, corpus: corpora.length + index, isSynthetic: true });
  }
  const added = writer.pairs - before;
  const left =
    read > added ? `, and left out ${formatNumber(read - added)} that cleaning drops or validation holds` : "";
  notify(`Added ${counted(added, "back-translated pair")}${left}.`);
}

async function readValidation(request: TextRequest): Promise<{ pairs?: Pair[]; languages?: Languages }> {
  const { valid, corpusOptions, adapt, signal, notify } = request;
  if (!request.validation || valid === undefined) return {};
  const options = { ...corpusOptions, ...VALIDATION_CLEANING, onNotice: notify };
  const corpus = new CleanCorpus(corporaOf(valid), options, signal);
  const pairs = await corpus.all();
  const { empty } = corpus.counts.dropped;
  const left = empty > 0 ? `, and left out ${counted(empty, "more pair")} with an empty side` : "";
  notify(`Read ${counted(pairs.length, "validation pair")}${left}.`);
  return { pairs: adapt ? pairs.map(adapt) : pairs, languages: corpus.languages };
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

function blocksOf(
  file: BlockFile,
  ends: readonly number[],
  heldOut: readonly number[],
): Omit<TrainingText, "stretches"> {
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
