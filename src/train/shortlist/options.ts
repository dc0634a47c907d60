import * as z from "zod/mini";
import type { DeviceOptions } from "../../backends/devices.ts";
import { DragomanError } from "../../base/errors.ts";
import { validated, wholeNumber } from "../../base/validate.ts";
import { type Corpus, corporaOf } from "../../corpus/corpus.ts";
import { type ReadingOptions, readingOptionsSchema } from "../../corpus/options.ts";
import { languageOptions } from "../../languages/options.ts";
import type { OpenOptions } from "../../store/stored-model.ts";

export interface ShortlistProgress {
  readonly stage: "reading" | "translating" | "comparing";
  /** Sentences, or subwords while comparing. */
  readonly done: number;
  readonly total?: number;
}

export interface ShortlistOptions extends Omit<OpenOptions, "shortlist">, DeviceOptions, ReadingOptions {
  /** A model's folder or a Hugging Face name. By default, the bundled model. */
  readonly model?: string;
  /** Parallel text: one corpus, or the paths of several. */
  readonly corpus?: Corpus | readonly string[];
  /** Files of plain text in the source language, for the model to translate. */
  readonly text?: string | readonly string[];
  /** The file to write. A model's folder that holds it as shortlist.bin uses it. */
  readonly out: string;
  /** Such as "en-de", in place of `source` and `target`. */
  readonly pair?: string;
  /** About how many candidates a sentence of 30 tokens gets. More lose less, and are slower. */
  readonly size?: number;
  /** The most sentences of `text` that are translated. By default 30,000. */
  readonly sentences?: number;
  readonly onProgress?: (progress: ShortlistProgress) => void;
}

const path = z.string({ error: "must name a file" }).check(z.minLength(1));
const checkedElsewhere = z.optional(z.unknown());

const schema = z.extend(readingOptionsSchema, {
  ...languageOptions,
  model: z.optional(z.string()),
  corpus: checkedElsewhere,
  text: z.optional(z.union([path, z.array(path)], { error: "must be a path or a list of paths" })),
  out: path,
  pair: z.optional(z.string({ error: 'must be two language codes, such as "en-de"' })),
  size: z.optional(wholeNumber(10, 100_000)),
  sentences: z.optional(wholeNumber(1, 1_000_000)),
  ...{ device: checkedElsewhere, precision: checkedElsewhere, threads: checkedElsewhere },
  ...{ signal: checkedElsewhere, onNotice: checkedElsewhere, onProgress: checkedElsewhere },
});

export function checkOptions(options: ShortlistOptions): { corpora: readonly Corpus[]; texts: readonly string[] } {
  const { text = [], pair, source, target, sentences } = validated(schema, options, "Shortlist options");
  const [corpora, texts] = [options.corpus === undefined ? [] : corporaOf(options.corpus), [text].flat()];
  if (corpora.length + texts.length === 0) {
    throw new DragomanError("There is nothing to learn from. Name a parallel corpus, or plain text with --text.");
  }
  if (sentences !== undefined && texts.length === 0) {
    throw new DragomanError("--sentences limits the plain text that is translated. Name some with --text, or drop it.");
  }
  if (pair !== undefined && (source ?? target) !== undefined) {
    throw new DragomanError("--pair names both languages, so it cannot go with --source or --target. Drop one.");
  }
  return { corpora, texts };
}
