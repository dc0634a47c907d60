/** What `distill` takes and tells. */
import * as z from "zod/mini";
import { positiveNumber, wholeNumber } from "../base/validate.ts";
import { type TrainOptions, trainOptionsSchema } from "../train/options.ts";
import type { TrainingProgress } from "../train/progress.ts";
import type { Translator } from "../translate/translator.ts";

export type DistillProgress =
  | { readonly stage: "splitting" | "pairing" | "shortlist"; readonly done: number; readonly total?: number }
  | { readonly stage: "translating"; readonly done: number; readonly total: number; readonly secondsLeft: number }
  | ({ readonly stage: "training" } & TrainingProgress);

const ONLY_FOR_TRAIN = {
  temperature: true,
  monolingual: true,
  reverse: true,
  reverseTopK: true,
  reverseTemperature: true,
  target: true,
} as const;

/** The rest are `train`'s. Those that say how to read a corpus are for `corpus` and `valid`; `encoding` is also for `text`. */
export interface DistillOptions
  extends Omit<TrainOptions, keyof typeof ONLY_FOR_TRAIN | "corpus" | "pair" | "weights" | "from" | "onProgress"> {
  /** Files of raw text in the source language. */
  readonly text: string | readonly string[];
  /** A model's folder, a Hugging Face name, "auto", or a translator that is already loaded. */
  readonly teacher: string | Pick<Translator, "translate">;
  /** Such as "en-de". */
  readonly pair: string;
  /** Real pairs, to learn beside the teacher's. */
  readonly corpus?: TrainOptions["corpus"];
  /** For each corpus: how often an epoch has its pairs. It has the teacher's once. */
  readonly weights?: readonly number[];
  /** An earlier student, or any other model, to go on from. */
  readonly from?: string;
  /** Such as "2/5": only the second of five parts of the text, which share no sentence. */
  readonly part?: string;
  /** The size of a seeded sample of the sentences. By default, all of them. */
  readonly sentences?: number;
  /** How long the teacher may work on this text, over all resumes. */
  readonly teacherMinutes?: number;
  /** The teacher's. By default 2. */
  readonly beam?: number;
  /** Translations of lower confidence are dropped. By default 0.5. */
  readonly minConfidence?: number;
  /** The share of the pairs that are also learned with other names, numbers or capitals. By default 0.2. */
  readonly variations?: number;
  /** About how many candidates the shortlist gives a sentence. Fewer make a smaller file, and lose more. */
  readonly shortlistSize?: number;
  readonly onProgress?: (progress: DistillProgress) => void;
}

const path = z.string().check(z.minLength(1));
const share = z.optional(z.number({ error: "must be a number from 0 to 1" }).check(z.gte(0), z.lte(1)));
const partRule = { error: 'must be a part and the number of parts, such as "2/5"' };

const isPart = (text: string): boolean => {
  const [, number, of] = /^([1-9]\d{0,5})\/([1-9]\d{0,5})$/.exec(text) ?? [];
  return Number(number) <= Number(of);
};
const isTeacher = (given: unknown): boolean =>
  typeof given === "string" ? given !== "" : typeof Object(given).translate === "function";

/** Those that `train` does not know. */
export const OWN_OPTIONS = {
  text: z.union([path, z.array(path).check(z.minLength(1))], { error: "must be a path or a list of paths" }),
  teacher: z.unknown().check(z.refine(isTeacher, { error: "must name a model, or be a translator" })),
  part: z.optional(z.string(partRule).check(z.refine(isPart, partRule))),
  sentences: z.optional(wholeNumber(1, 1e12)),
  teacherMinutes: z.optional(positiveNumber),
  beam: z.optional(wholeNumber(1, 100)),
  minConfidence: share,
  variations: share,
  shortlistSize: z.optional(wholeNumber(10, 100_000)),
};

export const optionsSchema = z.extend(z.omit(trainOptionsSchema, ONLY_FOR_TRAIN), {
  ...OWN_OPTIONS,
  corpus: z.optional(trainOptionsSchema.shape.corpus),
  pair: z.string({ error: 'must be text such as "en-de"' }),
});
