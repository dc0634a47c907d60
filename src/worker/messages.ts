/** What passes between a translator and its worker. All of it survives `postMessage`. */

import { DragomanError } from "../base/errors.ts";
import type { Pair } from "../corpus/pair.ts";
import type { Passage } from "../formats/format.ts";
import type { Languages } from "../languages/language.ts";
import type { StatedLanguages } from "../languages/model-languages.ts";
import type { TextOptions } from "../text/options.ts";
import type { RichTranslation } from "../text/translation.ts";
import type { TermList } from "./term-lists.ts";

export interface LoadRequest {
  readonly kind: "load";
  /** They share one device, and take turns on it. */
  readonly models: readonly (string | undefined)[];
  /** For the platform's way of opening models and devices. */
  readonly options: Partial<Languages> & { readonly ensemble?: unknown };
}

export interface TranslateRequest {
  readonly kind: "translate";
  /** An index into the models that were loaded. */
  readonly model: number;
  readonly texts: readonly (string | Passage)[];
  /** The index of `texts[0]` in the caller's list. */
  readonly first: number;
  readonly options: TextOptions;
  /** The ids of the lists that stand for the options' terms. */
  readonly terms: readonly number[];
}

export interface ScoreRequest {
  readonly kind: "score";
  readonly model: number;
  readonly pairs: readonly Pair[];
  readonly languages: Partial<Languages>;
}

export interface PairScore {
  /** The mean log-probability of the target's tokens, the end token included: 0 at best. */
  readonly score: number;
  /** How many tokens that is the mean of. */
  readonly tokens: number;
  /** A side has more tokens than the model takes, so only its beginning counts. */
  readonly cut?: true;
}

export type Request = LoadRequest | TranslateRequest | ScoreRequest | { readonly kind: "close" };

export interface Loaded {
  readonly device: string;
  readonly models: readonly StatedLanguages[];
}

export interface Answers {
  load: Loaded;
  translate: RichTranslation[];
  score: PairScore[];
  close: undefined;
}

export interface Progress {
  readonly done: number;
  readonly total: number;
}

/** How a caller follows a request, and stops it. */
export interface Watchers {
  readonly signal?: AbortSignal;
  readonly onNotice?: (message: string) => void;
  readonly onProgress?: (progress: Progress) => void;
}

/** Gives the worker a list of terms to keep or, without one, lets it forget that id's. */
interface TermsMessage {
  readonly kind: "terms";
  readonly list?: TermList;
}

export type ToWorker = { readonly id: number } & (Request | TermsMessage | { readonly kind: "cancel" });

/** Every request ends with one answer or one failure, even if it was cancelled. */
export type FromWorker = { readonly id: number } & (
  | { readonly kind: "notice"; readonly message: string }
  | { readonly kind: "progress"; readonly progress: Progress }
  | { readonly kind: "answer"; readonly answer: Answers[keyof Answers] }
  | { readonly kind: "failure"; readonly error: PackedError }
);

/** One text of a list that cannot be translated as it is. */
export class TextRefused extends DragomanError {
  constructor(
    readonly index: number,
    readonly fault: string,
  ) {
    super(`The text at index ${index} ${fault}`);
  }
}

/** `postMessage` keeps the language's own classes of error, and forgets all others. */
export type PackedError =
  | { readonly type: "TextRefused"; readonly index: number; readonly fault: string }
  | { readonly type: "DragomanError"; readonly message: string }
  | { readonly type: "other"; readonly error: Error };

export function packError(error: unknown): PackedError {
  if (error instanceof TextRefused) return { type: "TextRefused", index: error.index, fault: error.fault };
  if (error instanceof DragomanError) return { type: "DragomanError", message: error.message };
  return { type: "other", error: error instanceof Error ? error : new Error(String(error)) };
}

export function unpackError(packed: PackedError): Error {
  if (packed.type === "TextRefused") return new TextRefused(packed.index, packed.fault);
  return packed.type === "DragomanError" ? new DragomanError(packed.message) : packed.error;
}
