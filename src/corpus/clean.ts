import { DragomanError } from "../base/errors.ts";
import { giveWay } from "../base/pacing.ts";
import { counted } from "../base/wording.ts";
import { withoutControls } from "../text/controls.ts";
import { type Corpus, corpusName, type Languages, openCorpus, type Pair } from "./corpus.ts";
import type { CleaningOptions, CorpusOptions } from "./options.ts";
import { describeDrops, newJudge, REASONS, type Reason, VALIDATION_CLEANING } from "./rules.ts";

export { type CleaningOptions, VALIDATION_CLEANING };

export interface CleaningCounts {
  read: number;
  kept: number;
  dropped: Record<Reason, number>;
}

const EXAMPLES_OF_EACH_REASON = 3;

function byReason<Value>(make: () => Value): Record<Reason, Value> {
  return { empty: make(), tooLong: make(), lopsided: make(), duplicate: make() };
}

const noCounts = (): CleaningCounts => ({ read: 0, kept: 0, dropped: byReason(() => 0) });

/** The pairs of some corpora that a model can learn from. Each pass streams them from disk again. */
export class CleanCorpus {
  /** Of the last complete pass. */
  counts: Readonly<CleaningCounts> = noCounts();
  droppedExamples = byReason<Pair[]>(() => []);
  /** Those given, or else the first that a file has stated so far. */
  languages?: Languages;

  constructor(
    private readonly corpora: readonly Corpus[],
    private readonly options: CorpusOptions & CleaningOptions,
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
  async *numberedBatches(): AsyncGenerator<{ corpus: number; pairs: Pair[] }> {
    const [counts, examples] = [noCounts(), byReason<Pair[]>(() => [])];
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
        const kept: Pair[] = [];
        for (const raw of pairs) {
          const pair = plainPair(raw);
          const reason = judge(pair);
          if (!reason) kept.push(pair);
          else if (counts.dropped[reason]++ < EXAMPLES_OF_EACH_REASON) examples[reason].push(pair);
        }
        counts.read += pairs.length;
        counts.kept += kept.length;
        if (kept.length > 0) yield { corpus: index, pairs: kept };
      }
      this.requireUsable(corpus, before, counts);
    }
    [this.counts, this.droppedExamples] = [counts, examples];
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

  /** A corpus that only repeats earlier ones is sound. */
  private requireUsable(corpus: Corpus, before: CleaningCounts, after: CleaningCounts): void {
    const dropped = (reason: Reason): number => after.dropped[reason] - before.dropped[reason];
    if (after.kept > before.kept || dropped("duplicate") > 0) return;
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
