/** A request to distill, checked and spelt out. */
import { join } from "node:path";
import { DragomanError } from "../base/errors.ts";
import { validated } from "../base/validate.ts";
import { counted } from "../base/wording.ts";
import { launchIn } from "../collective/launcher.ts";
import { type Corpus, corporaOf } from "../corpus/corpus.ts";
import { UNFINISHED } from "../files/atomic.ts";
import type { Languages } from "../languages/language.ts";
import { parseDirections } from "../languages/pair.ts";
import { type DistillOptions, optionsSchema } from "./options.ts";

export interface Job {
  readonly options: DistillOptions;
  readonly texts: readonly string[];
  readonly corpora: readonly Corpus[];
  readonly languages: Languages;
  readonly part: { readonly number: number; readonly of: number };
  readonly seed: number;
  readonly files: Readonly<Record<"sentences" | "translations" | "waiting" | "scratch" | "nextRound", string>>;
  readonly notify: (message: string) => void;
}

/** Flags that a user may think are for the raw text, or for the teacher's pairs. */
function idleFlagOf({ corpora, options }: Job): string | undefined {
  if (corpora.length > 0) return undefined;
  if (options.filter) return "--filter is for --corpus. The teacher's pairs are always checked, so leave it out.";
  const flag = (["format", "columns", "delimiter"] as const).find((key) => options[key] !== undefined);
  if (flag === undefined || options.valid !== undefined) return undefined;
  return `--${flag} is for --corpus and --valid. Leave it out, and give the text plain, or as JSON Lines with the key "text".`;
}

function faultOf({ corpora, options: { pair, weights, precision } }: Job): string | undefined {
  if (parseDirections(pair).length > 1) return "A student learns one direction. Give one --pair, and distill each.";
  if (precision === "int8") return "A student cannot be trained in int8. Leave the precision out: it is saved in int8.";
  if (launchIn(process.env)) return "distill runs as one process. Start it without mpirun or srun.";
  if (!weights || weights.length === corpora.length) return undefined;
  return `--weights has ${counted(weights.length, "number")}. Give one for each --corpus, of which there are ${corpora.length}.`;
}

export function jobOf(options: DistillOptions): Job {
  validated(optionsSchema, options, "Distilling options");
  const { text, corpus, pair, out, part = "1/1", seed = 1, onNotice: notify = () => {} } = options;
  const [number, of] = part.split("/").map(Number);
  const job = {
    ...{ options, seed, notify, part: { number, of } },
    texts: [text].flat(),
    corpora: corpus === undefined ? [] : corporaOf(corpus),
    languages: parseDirections(pair)[0],
    files: {
      sentences: join(out, "sentences.txt"),
      translations: join(out, "translations.jsonl"),
      waiting: join(out, `waiting${UNFINISHED}`),
      scratch: join(out, `sorting${UNFINISHED}`),
      nextRound: join(out, `round${UNFINISHED}`),
    },
  };
  const fault = faultOf(job) ?? idleFlagOf(job);
  if (fault) throw new DragomanError(fault);
  return job;
}
