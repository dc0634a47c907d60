/** What `train` takes, and the checks that need no file. */
import * as z from "zod/mini";
import type { DeviceOptions } from "../backends/devices.ts";
import { DragomanError } from "../base/errors.ts";
import { oneOf, positiveNumber, validated } from "../base/validate.ts";
import { counted } from "../base/wording.ts";
import { type Corpus, corporaOf, corpusOptionsSchema } from "../corpus/corpus.ts";
import type { CleaningOptions, ReadingOptions } from "../corpus/options.ts";
import { parseDirections } from "../languages/pair.ts";
import { EXPORT_FORMATS } from "../store/export.ts";
import { textOptionsSchema } from "../text/options.ts";
import type { RunRequest } from "./prepare.ts";
import type { TrainingProgress } from "./progress.ts";
import type { ExportFormat } from "./recipe/exportable.ts";
import { type Choices, choicesSchema, explicitSettings } from "./recipe/settings.ts";

/** Beside these, any key of docs/training.md may be given. What is not is picked to suit. */
export interface TrainOptions extends Choices, DeviceOptions, ReadingOptions, CleaningOptions {
  /** A file, the stem of two parallel files, or a list of [source, target] pairs. Or a list of such corpora. */
  readonly corpus: Corpus | readonly Corpus[];
  /** The run's folder, which is also the model. A run that is already there is resumed. */
  readonly out: string;
  /** Such as "en-de", or "en-de,de-en" for one model in several directions, of which the first is its default. */
  readonly pair?: string;
  /** How often an epoch has each pair: a number for each corpus, and then perhaps for each monolingual text. */
  readonly weights?: readonly number[];
  /** Evens out several directions: at 1 each has a share by its size, and far above that all are equal. By default 5. */
  readonly temperature?: number;
  /** Validation text. Without it, some of the corpus is held out. */
  readonly valid?: Corpus | readonly Corpus[];
  /** Files of sentences in the target language alone, which are back-translated and trained on too. */
  readonly monolingual?: string | readonly string[];
  /** The model that back-translates them. By default, one is first trained on the corpus. */
  readonly reverse?: string;
  /** It samples from this many of its likeliest tokens, or with 0 from all. By default 10. */
  readonly reverseTopK?: number;
  /** Of that sampling. By default 0.7. */
  readonly reverseTemperature?: number;
  /** A model to fine-tune: a folder, or a Hugging Face name. It sets the shape and the subwords. */
  readonly from?: string;
  /** If that model has several target languages: the one for sources that start with no tag, such as "fra". */
  readonly target?: string;
  /** The format that the model is meant for. One that could not be exported to it is refused before training. */
  readonly exportFormat?: ExportFormat;
  /** An abort saves a checkpoint, and then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** Called after every step. */
  readonly onProgress?: (progress: TrainingProgress) => void;
}

const corpusSchema = z.union([z.string().check(z.minLength(1)), z.array(z.unknown())], {
  error: "must be a path or a list",
});
const path = z.string().check(z.minLength(1));
const modelName = z.optional(z.string({ error: "must name a model" }).check(z.minLength(1)));
const checkedElsewhere = z.optional(z.unknown());

export const trainOptionsSchema = z.extend(choicesSchema, {
  ...corpusOptionsSchema.shape,
  corpus: corpusSchema,
  out: z.string({ error: "must be the path of a folder" }).check(z.minLength(1)),
  pair: z.optional(z.string({ error: 'must be text such as "en-de" or "en-de,de-en"' })),
  weights: z.optional(z.array(positiveNumber, { error: "must be a list of numbers" })),
  temperature: z.optional(z.number({ error: "must be a number from 1 up" }).check(z.gte(1))),
  valid: z.optional(corpusSchema),
  monolingual: z.optional(z.union([path, z.array(path)], { error: "must be a path or a list of paths" })),
  reverse: modelName,
  reverseTopK: textOptionsSchema.shape.topK,
  reverseTemperature: textOptionsSchema.shape.temperature,
  from: modelName,
  target: z.optional(z.string({ error: 'must be a language code such as "fra"' })),
  exportFormat: z.optional(oneOf(...EXPORT_FORMATS)),
  ...{ device: checkedElsewhere, precision: checkedElsewhere, threads: checkedElsewhere, signal: checkedElsewhere },
  ...{ onNotice: checkedElsewhere, onProgress: checkedElsewhere },
});

export interface TrainRequest
  extends Omit<RunRequest, "preparer">,
    Pick<TrainOptions, "reverse" | "reverseTopK" | "reverseTemperature"> {
  readonly monolingual: readonly string[];
}

export function requestOf(options: TrainOptions): TrainRequest {
  const { weights, reverseTopK, reverseTemperature } = validated(trainOptionsSchema, options, "Training options");
  const { out: folder, pair, temperature, valid, reverse, from, target, exportFormat, signal } = options;
  const request = {
    ...{
      folder,
      weights,
      temperature,
      valid,
      reverse,
      reverseTopK,
      reverseTemperature,
      from,
      target,
      exportFormat,
      signal,
    },
    notify: options.onNotice ?? (() => {}),
    explicit: explicitSettings(z.object(choicesSchema.shape).parse(options)),
    corpora: corporaOf(options.corpus),
    monolingual: [options.monolingual ?? []].flat(),
    corpusOptions: z.object(corpusOptionsSchema.shape).parse(options),
    directions: pair === undefined ? [] : parseDirections(pair),
  };
  const fault = faultOf(request);
  if (fault) throw new DragomanError(fault);
  // With no pair, it may be resuming a run that has several.
  if (pair !== undefined) checkTemperature(request);
  return request;
}

export function checkTemperature({ temperature, directions }: TrainRequest): void {
  if (temperature === undefined || directions.length > 1) return;
  throw new DragomanError("--temperature evens out several directions. Give --pair for each, or leave it out.");
}

function faultOf(request: TrainRequest): string | undefined {
  const { corpora, directions, weights, monolingual, reverse, from, target } = request;
  if (target !== undefined && from === undefined)
    return "--target goes with --from. Name a new model's languages with --pair.";
  if (target !== undefined && directions.length > 1) return "Each --pair names its own target. Leave out --target.";
  if (weights && weights.length !== corpora.length && weights.length !== corpora.length + monolingual.length) {
    const more = monolingual.length > 0 ? ", and then perhaps one for each monolingual text" : "";
    return `--weights has ${counted(weights.length, "number")}. Give ${corpora.length}: one for each corpus, in their order${more}.`;
  }
  if (monolingual.length === 0 && (request.reverseTopK ?? request.reverseTemperature) !== undefined)
    return "--reverse-top-k and --reverse-temperature are for back-translation. Give --monolingual, or leave them out.";
  if (monolingual.length === 0)
    return reverse && "--reverse translates the text of --monolingual. Give both, or neither.";
  if (directions.length === 0) return "--monolingual is text in the target language. Name the languages with --pair.";
  if (from !== undefined && reverse === undefined)
    return "With --from, --monolingual needs a model from the target language to the source. Give --reverse MODEL, or --reverse auto.";
  return undefined;
}
