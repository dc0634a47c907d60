import { type Mark, type MarkedText, type Span, sealedForm } from "./marked.ts";
import type { SteeredModel } from "./steer/steered-model.ts";
import type { Fault, Piece } from "./translation.ts";

/** A text on its way through the pipeline. */
export interface Document {
  readonly marked: MarkedText;
  readonly isRich: boolean;
  readonly languages: { readonly source?: string; readonly target?: string };
  readonly steered: SteeredModel;
}

/** What became of a span of a document. One without candidates is copied. */
export type Outcome = Span & Partial<Omit<Piece, "warnings">> & { readonly faults: readonly Fault[] };

/** How the marks of a document are written in its translation. */
export const spelling =
  (document: Document) =>
  (mark: Mark): string =>
    mark.replacement ?? (document.isRich ? sealedForm(mark) : mark.written);
