import * as z from "zod/mini";
import { DragomanError } from "../base/errors.ts";
import { oneOf, trueOrFalse, validated } from "../base/validate.ts";
import type { Corpus } from "../corpus/corpus.ts";
import type { PassageTranslator } from "../formats/translate-spans.ts";
import { type TextOptions, textOptionsSchema } from "../text/options.ts";
import type { LoadOptions } from "../translate/translator.ts";
import type { OutdatedPolicy } from "./plan.ts";
import type { LocalizedFile } from "./report.ts";

export interface LocalizeOptions
  extends Pick<LoadOptions, "ensemble" | "shortlist" | "device" | "precision" | "threads" | "signal" | "onNotice">,
    Pick<TextOptions, "source" | "beam" | "alpha" | "maxLength" | "doNotTranslate" | "protect">,
    Pick<TextOptions, "sample" | "temperature" | "topK" | "seed"> {
  /** One language or several, each spelt as the paths of its files have it: "de", "pt_BR", "pt-rBR". */
  readonly target: string | readonly string[];
  /**
   * Where each translation goes, such as "locales/{lang}.json". It may also hold `{path}`, or the `{dir}`, `{name}` and
   * `{ext}` that make one up. Without it, an Xcode catalogue is filled in place.
   */
  readonly out?: string;
  /** It is loaded only if a string needs it. By default, each language picks one. */
  readonly model?: string;
  /** One that is loaded already, in place of `model`. */
  readonly translator?: PassageTranslator;
  /** By default the one that each file's name and contents tell. */
  readonly format?: string;
  /** Of the sources, glossaries and memories. */
  readonly encoding?: string;
  /** What to pass over in a folder, as patterns of .gitignore. */
  readonly exclude?: readonly string[];
  /** Files of terms. A path may hold `{lang}`. */
  readonly glossary?: readonly string[];
  /** Translations to reuse, besides the project's own. A path may hold `{lang}`. */
  readonly memory?: readonly Corpus[];
  /** Only tells what is missing, stale or broken. */
  readonly check?: boolean;
  /** A CSV file for the doubtful strings. */
  readonly review?: string;
  /** Translates again all that no person wrote. */
  readonly redo?: boolean;
  /** By default a person's translation is kept, and reported, when its source changes. */
  readonly outdated?: OutdatedPolicy;
  /** By default dragoman.lock in the working folder. */
  readonly lock?: string;
  /** Counts the strings that a file needs. */
  readonly onProgress?: (progress: { readonly output: string; readonly done: number; readonly total: number }) => void;
  /** Called as each file is finished. */
  readonly onFile?: (file: LocalizedFile) => void;
}

const text = z.string({ error: "must be a text" }).check(z.minLength(1, { error: "must not be empty" }));
const texts = z.array(text, { error: "must be a list of texts" });
const callback = z.custom((value) => typeof value === "function", { error: "must be a function" });
/** The translator checks these when it is loaded. */
const passedOn = z.unknown();

const schema = z.extend(
  z.partial(
    z.extend(z.pick(textOptionsSchema, { source: true, beam: true, alpha: true, maxLength: true }), {
      ...{ out: text, model: text, format: text, encoding: text, review: text, lock: text },
      ...{ exclude: texts, glossary: texts, doNotTranslate: texts, check: trueOrFalse, redo: trueOrFalse },
      ...{ shortlist: passedOn, device: passedOn, precision: passedOn, threads: passedOn, protect: passedOn },
      ...z.pick(textOptionsSchema, { sample: true, temperature: true, topK: true, seed: true }).shape,
      ...{ ensemble: passedOn, onNotice: callback, onProgress: callback, onFile: callback },
      translator: z.object({ translatePassages: callback }, { error: "must be a Translator" }),
      signal: z.instanceof(AbortSignal, { error: "must be an AbortController's signal" }),
      memory: z.array(z.union([text, z.array(z.unknown())]), { error: "must be a list of paths" }),
      outdated: oneOf("keep", "accept", "replace"),
    }),
  ),
  { target: z.union([text, texts.check(z.minLength(1))], { error: "must be a language or a list of them" }) },
);

export function checkArguments(sources: readonly string[], options: LocalizeOptions): void {
  if (!texts.check(z.minLength(1)).safeParse(sources).success) {
    throw new DragomanError("localize() takes the path of a file or a folder, or a list of them.");
  }
  validated(schema, options, "localize()");
  if (options.check && (options.redo || (options.outdated ?? "keep") !== "keep")) {
    throw new DragomanError(
      `--check changes nothing, so it cannot go with --${options.redo ? "redo" : "outdated"}. Drop one.`,
    );
  }
}
