import { type Mark, type MarkedText, type Span, sealedForm } from "./marked.ts";
import type { Repertoire } from "./repertoire.ts";
import type { SteeredModel } from "./steer/steered-model.ts";
import type { Candidate, SentenceAttention } from "./translation.ts";
import type { Customs } from "./values/value.ts";

/** A text on its way through the pipeline. */
export interface Document {
  readonly marked: MarkedText;
  readonly isRich: boolean;
  readonly languages: { readonly source?: string; readonly target?: string };
  readonly customs: Customs;
  /** Names can be copied, since both languages have one script. */
  readonly sharesScript: boolean;
  readonly steered: SteeredModel;
  /** Of the model's source subwords. */
  readonly repertoire: Repertoire;
}

/** What became of a span of a document. */
export interface Outcome extends Span {
  /** Best first. */
  readonly candidates: readonly Candidate[];
  readonly attention: readonly SentenceAttention[];
}

/** How the marks of a document are written in its translation. */
export const spelling =
  (document: Document) =>
  (mark: Mark): string =>
    mark.replacement ?? (document.isRich ? sealedForm(mark) : mark.written);
