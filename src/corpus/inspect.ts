import * as z from "zod/mini";
import { Random } from "../base/random.ts";
import { validated } from "../base/validate.ts";
import { CleanCorpus, type CleaningCounts, Tally } from "./clean.ts";
import { type Corpus, corporaOf, type Languages, type Pair, parseLanguages } from "./corpus.ts";
import { newSample } from "./filter/filter.ts";
import type { Sample } from "./filter/sample.ts";
import type { CorpusFault } from "./filter/survey.ts";
import { Histogram, type Lengths } from "./lengths.ts";
import { type CleaningOptions, corpusOptionsSchema, type ReadingOptions } from "./options.ts";
import { Overlap, type OverlapCounts } from "./overlap.ts";
import { NOISES, type Noise, type Reason } from "./rules.ts";

export interface InspectOptions extends ReadingOptions, CleaningOptions {
  /** Such as "en-de". */
  readonly pair?: string;
  /** Validation or test text, whose sentences are looked for in the corpus. */
  readonly valid?: Corpus;
  readonly signal?: AbortSignal;
  /** Gets the pairs that are kept, batch by batch and in order. Reading waits for a promise that it returns. */
  readonly onPairs?: (pairs: readonly Pair[]) => unknown;
  /** Receives lines meant for a person: what was guessed about a file. */
  readonly onNotice?: (message: string) => void;
}

export interface SampledNoise {
  /** How many of the kept pairs were judged. A small corpus is judged whole. */
  readonly judged: number;
  readonly found: Readonly<Record<Noise, { readonly count: number; readonly examples: readonly Pair[] }>>;
}

export interface Inspection extends CleaningCounts {
  readonly languages?: Languages;
  /** Kept pairs whose sides are the same, as names and untranslated text are. */
  readonly identical: number;
  readonly lengths: { readonly source: Lengths; readonly target: Lengths };
  /** The first pair that is kept, then a few from all over the corpus. */
  readonly examples: readonly Pair[];
  /** The first few for each reason. */
  readonly droppedExamples: Readonly<Record<Reason, readonly Pair[]>>;
  /** Corpora that seem swapped or shifted as a whole. */
  readonly faults: readonly CorpusFault[];
  /** What `filter` would drop, if that is not set, and no `onPairs` either. */
  readonly noise?: SampledNoise;
  /** With the validation text, if there is any. */
  readonly overlap?: OverlapCounts;
}

const RANDOM_EXAMPLES = 4;

const optionsSchema = z.extend(corpusOptionsSchema, {
  pair: z.optional(z.string({ error: 'must be text such as "en-de"' })),
  ...{ valid: z.optional(z.unknown()), signal: z.optional(z.unknown()), onPairs: z.optional(z.unknown()) },
  onNotice: z.optional(z.unknown()),
});

/** Reads and cleans a corpus, or a list of paths, as training would, and says what it found. */
export async function inspect(corpus: Corpus | readonly Corpus[], options: InspectOptions = {}): Promise<Inspection> {
  validated(optionsSchema, options, "Inspection options");
  const { pair, valid, signal, onPairs, ...rules } = options;
  const given = pair === undefined ? undefined : parseLanguages(pair);
  const clean = new CleanCorpus(corporaOf(corpus), { ...rules, languages: given, surveys: true }, signal);
  const sample = rules.filter || onPairs ? undefined : newSample();

  let overlap: Overlap | undefined;
  const [sourceLengths, targetLengths] = [new Histogram(), new Histogram()];
  const examples: Pair[] = [];
  const random = new Random(1);
  let [seen, identical] = [0, 0];
  for await (const pairs of clean.batches()) {
    // The first batch has settled the direction in which to read the validation text.
    if (valid !== undefined) overlap ??= await Overlap.of(valid, { ...rules, languages: clean.languages }, signal);
    for (const each of pairs) {
      sourceLengths.add(each[0].length);
      targetLengths.add(each[1].length);
      if (each[0] === each[1]) identical++;
      overlap?.see(each);
      sample?.offer(each);
      // Reservoir sampling, in the places after the first.
      const place = seen <= RANDOM_EXAMPLES ? seen : 1 + random.below(seen);
      if (place <= RANDOM_EXAMPLES) examples[place] = each;
      seen++;
    }
    await onPairs?.(pairs);
  }
  const { languages, counts, droppedExamples, faults } = clean;
  const noise = sample && (await noiseIn(sample, clean));
  const lengths = { source: sourceLengths.summary(), target: targetLengths.summary() };
  return {
    languages,
    ...counts,
    identical,
    lengths,
    examples,
    droppedExamples,
    faults,
    noise,
    overlap: overlap?.summary(),
  };
}

async function noiseIn(sample: Sample, clean: CleanCorpus): Promise<SampledNoise> {
  const judge = await clean.learnFilter(sample);
  const tally = new Tally();
  tally.sift(sample.pairs, judge);
  const found = NOISES.map((noise) => [noise, { count: tally.counts.dropped[noise], examples: tally.examples[noise] }]);
  return { judged: sample.pairs.length, found: Object.fromEntries(found) };
}
