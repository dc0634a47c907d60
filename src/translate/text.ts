/** From a text to its translation, through a model that knows only sentences. */
import { DragomanError } from "../errors.ts";
import type { Hypothesis, SearchStyle } from "../search/beam.ts";
import { asModelInput, withoutControls } from "../text/controls.ts";
import { layoutOf } from "../text/layout.ts";
import type { TextOptions } from "./options.ts";
import type { SentenceModel } from "./sentence-model.ts";
import { assemble, type Candidate, type Translation } from "./translation.ts";

/** A longer line is translated in parts: models learn from sentences, and lose their way in anything much longer. */
const MOST_PIECE_TOKENS = 128;
/** No subword has more UTF-16 units, so a longer text need not be encoded to know that it is too long. */
const LONGEST_SUBWORD = 32;

/** A text that cannot be translated as it is. The message is a predicate, for whoever knows what to call the text. */
export class TextFault extends DragomanError {}

/** The options have been checked, and the model's own search has filled their gaps. */
export async function translateText(
  text: string,
  options: TextOptions & SearchStyle,
  model: SentenceModel,
): Promise<Translation> {
  const { split = true, alternatives = 0, beam, alpha, lengthPenalty, maxLength } = options;
  const search = { beam, alpha, lengthPenalty, maxLength, nBest: alternatives + 1 };
  const layout = split ? layoutOf(text, (piece) => isShort(piece, model)) : { pieces: [text], gaps: ["", ""] };
  const sources = layout.pieces.map((piece) => sourceOf(split ? asModelInput(piece) : piece, model));
  const found = await Promise.all(sources.map((source) => model.search(source, search)));
  return assemble(
    layout,
    found.map((hypotheses) => candidatesOf(hypotheses, split, model)),
    alternatives,
  );
}

function isShort(piece: string, { subwords, maxPositions }: SentenceModel): boolean {
  const most = Math.min(MOST_PIECE_TOKENS, maxPositions - 1);
  return piece.length <= most * LONGEST_SUBWORD && subwords.source.encode(asModelInput(piece)).length <= most;
}

function sourceOf(piece: string, { subwords, maxPositions }: SentenceModel): number[] {
  const source = [...subwords.source.encode(piece), subwords.source.endToken];
  if (source.length <= maxPositions) return source;
  throw new TextFault(
    `has ${source.length} tokens, and the model takes ${maxPositions}. Shorten it, or allow splitting.`,
  );
}

function candidatesOf(hypotheses: readonly Hypothesis[], tidy: boolean, model: SentenceModel): Candidate[] {
  if (hypotheses.length === 0) {
    throw new DragomanError(`The model ${model.name} computes numbers that are not finite. Train it again.`);
  }
  return hypotheses.map(({ tokens, score, cut }) => {
    const text = model.subwords.target.decode(tokens);
    return { text: tidy ? withoutControls(text) : text, score, cut };
  });
}
