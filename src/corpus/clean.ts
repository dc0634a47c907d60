import { DragomanError } from "../base/errors.ts";
import { giveWay } from "../base/pacing.ts";
import { counted } from "../base/wording.ts";
import { withoutControls } from "../text/controls.ts";
import { type Corpus, corpusName, type Languages, openCorpus, type Pair } from "./corpus.ts";
import { learnFilter, type NoiseJudge, newSample } from "./filter/filter.ts";
import type { Sample } from "./filter/sample.ts";
import { Spool } from "./filter/spool.ts";
import { type CorpusFault, Survey } from "./filter/survey.ts";
import type { CleaningOptions, CorpusOptions } from "./options.ts";
import type { NumberedBatch } from "./pair.ts";
import { describeDrops, newJudge, REASONS, type Reason, VALIDATION_CLEANING } from "./rules.ts";

export { type CleaningOptions, VALIDATION_CLEANING };

export interface CleaningCounts {
  read: number;
  kept: number;
  dropped: Record<Reason, number>;
}

const EXAMPLES_OF_EACH_REASON = 3;

function byReason<Value>(make: () => Value): Record<Reason, Value> {
  return Object.fromEntries(REASONS.map((reason) => [reason, make()])) as Record<Reason, Value>;
}

const noCounts = (): CleaningCounts => ({ read: 0, kept: 0, dropped: byReason(() => 0) });

/** What a pass drops. */
export class Tally {
  readonly counts = noCounts();
  readonly examples = byReason<Pair[]>(() => []);

  /** Gives the pairs for which `judge` finds no reason. */
  sift(pairs: readonly Pair[], judge: (pair: Pair) => Reason | undefined): Pair[] {
    return pairs.filter((pair) => {
      const reason = judge(pair);
      if (reason && this.counts.dropped[reason]++ < EXAMPLES_OF_EACH_REASON) this.examples[reason].push(pair);
      return !reason;
    });
  }
}

export interface PassOptions extends CorpusOptions, CleaningOptions {
  /** Looks for corpora that are swapped or shifted as a whole, and warns of them. The filter always does. */
  readonly surveys?: boolean;
  /** Where the filter keeps a working copy. By default, the system's temporary folder. */
  readonly scratchFolder?: string;
}

/** The pairs of some corpora that a model can learn from. Each pass streams them from disk again. */
export class CleanCorpus {
  /** Of the last complete pass. */
  counts: Readonly<CleaningCounts> = noCounts();
  droppedExamples = byReason<Pair[]>(() => []);
  /** What the survey has found so far. */
  faults: readonly CorpusFault[] = [];
  /** Those given, or else the first that a file has stated so far. */
  languages?: Languages;

  constructor(
    private readonly corpora: readonly Corpus[],
    private readonly options: PassOptions,
    private readonly signal?: AbortSignal,
  ) {
    if (corpora.length === 0) throw new DragomanError("No corpus was given. Name at least one.");
    this.languages = options.languages;
  }

  /** One pass, in the order of the files. No batch is empty. */
  async *batches(): AsyncGenerator<Pair[]> {
    for await (const { pairs } of this.numberedBatches()) yield pairs;
  }

  /** The same, each with its corpus's place in the list. */
  async *numberedBatches(): AsyncGenerator<NumberedBatch> {
    const tally = new Tally();
    const batches = this.byRules(tally);
    for await (const batch of this.options.filter ? this.filtered(batches, tally) : batches) {
      tally.counts.kept += batch.pairs.length;
      if (batch.pairs.length > 0) yield batch;
    }
    [this.counts, this.droppedExamples] = [tally.counts, tally.examples];
  }

  /** After a pass by the rules, whose pairs were offered to the sample. */
  learnFilter(sample: Sample): Promise<NoiseJudge> {
    const { languages, signal, faults, options } = this;
    const isShifted = faults.some(({ kind }) => kind === "shifted");
    return learnFilter(sample, { languages, signal, isShifted, onNotice: options.onNotice });
  }

  /** One pass into memory, for small corpora. */
  async all(): Promise<Pair[]> {
    const batches: Pair[][] = [];
    for await (const batch of this.batches()) batches.push(batch);
    return batches.flat();
  }

  /** The counts, as lines for a person. */
  describe(): string[] {
    return describeCounts(this.counts, this.options);
  }

  private async *filtered(batches: AsyncIterable<NumberedBatch>, tally: Tally): AsyncGenerator<NumberedBatch> {
    const [sample, spool] = [newSample(), new Spool(this.options.scratchFolder)];
    try {
      for await (const batch of batches) {
        for (const pair of batch.pairs) sample.offer(pair);
        spool.add(batch);
      }
      if (sample.offered > sample.pairs.length)
        this.options.onNotice?.(`Filtering ${counted(sample.offered, "pair")}.`);
      const judge = await this.learnFilter(sample);
      for (const { corpus, pairs } of spool.batches()) {
        yield { corpus, pairs: tally.sift(pairs, judge) };
        await giveWay(this.signal);
      }
    } finally {
      spool.close();
    }
  }

  private async *byRules(tally: Tally): AsyncGenerator<NumberedBatch> {
    const { counts } = tally;
    const survey = this.options.surveys || this.options.filter ? new Survey() : undefined;
    this.faults = survey?.faults ?? [];
    const judge = newJudge(this.options);
    const read = new Set<string | undefined>();
    this.languages = this.options.languages;
    for (const [index, corpus] of this.corpora.entries()) {
      // The first header sets the direction, so that a later file with its columns swapped is turned round.
      const { identity, batches } = await openCorpus(corpus, { ...this.options, languages: this.languages });
      // `train.en train.de`, as a shell makes of `train.*`, names one corpus twice.
      if (identity !== undefined && read.has(identity)) continue;
      read.add(identity);
      const before = structuredClone(counts);
      for await (const { pairs, languages } of batches) {
        await giveWay(this.signal);
        this.languages ??= languages;
        await survey?.add(pairs);
        counts.read += pairs.length;
        yield { corpus: index, pairs: tally.sift(pairs.map(plainPair), judge) };
      }
      const faults = (await survey?.endCorpus(corpusName(corpus), this.languages)) ?? [];
      for (const { message } of faults) this.options.onNotice?.(`warning: ${message}`);
      this.requireUsable(corpus, before, counts);
    }
  }

  /** A corpus that only repeats earlier ones is sound. */
  private requireUsable(corpus: Corpus, before: CleaningCounts, after: CleaningCounts): void {
    const dropped = (reason: Reason): number => after.dropped[reason] - before.dropped[reason];
    if (after.read - before.read > dropped("empty") + dropped("tooLong") + dropped("lopsided")) return;
    throw new DragomanError(
      `${corpusName(corpus)} has no usable pair. ${describeAllDrops(dropped, this.options).join(" ")} ` +
        "Check that it holds sentences and their translations, one pair to a line or row.",
    );
  }
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
const HAS_CONTROLS = /[\x00-\x1f\x7f-\x9f\u2028\u2029]/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's codes start with Escape
const COLOUR_CODES = /\x1b\[[\d;]*m/g;

const plain = (text: string): string => withoutControls(text.replace(COLOUR_CODES, ""));

export const plainPair = (pair: Pair): Pair =>
  HAS_CONTROLS.test(pair[0]) || HAS_CONTROLS.test(pair[1]) ? [plain(pair[0]), plain(pair[1])] : pair;

function describeAllDrops(dropped: (reason: Reason) => number, options: CleaningOptions): string[] {
  const reasons = REASONS.filter((reason) => dropped(reason) > 0);
  return reasons.map((reason) => describeDrops(reason, dropped(reason), options));
}

export function describeCounts({ read, dropped }: CleaningCounts, options: CleaningOptions): string[] {
  return [`Read ${counted(read, "pair")}.`, ...describeAllDrops((reason) => dropped[reason], options)];
}
