import type { AttentionMaps } from "../model/attention-maps.ts";
import type { TextOptions } from "./options.ts";

export interface Alternative {
  readonly text: string;
  /** The log-probability over the length penalty, summed over the text's sentences: 0 at best. */
  readonly score: number;
}

export interface Warning {
  /**
   * - `cut`: the output reached its length limit.
   * - `digits`: the numbers of the output are not those of the input.
   * - `loop`: the model repeated itself.
   * - `placed`: the model lost a placeholder or term, which was put back where it seemed to belong.
   * - `split`: a sentence was too long, and was translated in parts.
   * - `unknown`: the model wrote its unknown token, and the letter for it is a guess or is missing.
   * - `untranslated`: some text was copied as it stands.
   */
  readonly kind: "cut" | "digits" | "loop" | "placed" | "split" | "unknown" | "untranslated";
  /** The line of the text on which the sentence starts, from 1. */
  readonly line: number;
  readonly message: string;
}

/** A warning before its line is known. */
export type Fault = Omit<Warning, "line">;

/** One sentence as the model read and wrote it. Both lists of subwords close with the end token, if there was one. */
export interface SentenceAttention extends AttentionMaps {
  readonly source: readonly string[];
  readonly target: readonly string[];
}

export interface Translation extends Alternative {
  /** Other translations, best first. Each differs from `text` and from the others. */
  readonly alternatives: readonly Alternative[];
  readonly warnings: readonly Warning[];
  /** With `attention: true`: one for each sentence that went through the model, in order. */
  readonly attention?: readonly SentenceAttention[];
}

/** A sentence with its translations, best first, or what stands between two sentences. */
export interface Piece {
  readonly candidates: readonly Alternative[];
  readonly warnings: readonly Warning[];
  readonly attention?: SentenceAttention;
}

export function assemble(pieces: readonly Piece[], { alternatives = 0, attention }: TextOptions): Translation {
  const best = pieces.map(({ candidates }) => candidates[0]);
  const bestTexts = best.map(({ text }) => text);
  const score = best.reduce((sum, candidate) => sum + candidate.score, 0);

  // An alternative changes one sentence.
  const changes = pieces.flatMap(({ candidates }, piece) =>
    candidates
      .filter(({ text }, rank) => rank > 0 && candidates.findIndex((other) => other.text === text) === rank)
      .map((candidate) => ({ piece, text: candidate.text, score: score - best[piece].score + candidate.score })),
  );
  changes.sort((a, b) => b.score - a.score).splice(alternatives);

  // A line gets each kind of warning once, however many parts it has. But every word that may lack a letter is named.
  const warnings = new Map<string, Warning>();
  for (const warning of pieces.flatMap((piece) => piece.warnings)) {
    const key = `${warning.line} ${warning.kind === "unknown" ? warning.message : warning.kind}`;
    if (!warnings.has(key)) warnings.set(key, warning);
  }
  return {
    text: bestTexts.join(""),
    score,
    alternatives: changes.map(({ piece, text, score }) => ({ text: bestTexts.with(piece, text).join(""), score })),
    warnings: [...warnings.values()],
    ...(attention && { attention: pieces.flatMap((piece) => piece.attention ?? []) }),
  };
}
