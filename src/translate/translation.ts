import type { AttentionMaps } from "../model/attention-maps.ts";
import type { Hypothesis } from "../search/beam.ts";
import { filledWith, type TextLayout } from "../text/layout.ts";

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
   * - `untranslated`: some text was copied as it stands.
   */
  readonly kind: "cut" | "digits" | "loop" | "placed" | "split" | "untranslated";
  /** The line of the text on which the sentence starts, from 1. */
  readonly line: number;
  readonly message: string;
}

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

/** A hypothesis as text. */
export type Candidate = Alternative & Pick<Hypothesis, "cut">;

/** Puts a text together from the candidates, best first, for each of its pieces. */
export function assemble(
  layout: TextLayout,
  pieces: readonly (readonly Candidate[])[],
  alternatives: number,
): Translation {
  const best = pieces.map(([first]) => first);
  const bestTexts = best.map(({ text }) => text);
  const score = best.reduce((sum, candidate) => sum + candidate.score, 0);

  // An alternative changes one piece.
  const changes = pieces.flatMap((candidates, piece) =>
    candidates
      .filter(({ text }, rank) => rank > 0 && candidates.findIndex((other) => other.text === text) === rank)
      .map((candidate) => ({ piece, text: candidate.text, score: score - best[piece].score + candidate.score })),
  );
  changes.sort((a, b) => b.score - a.score).splice(alternatives);

  const warnings: Warning[] = [];
  if (layout.gaps.slice(1, -1).some((gap) => !gap.includes("\n"))) {
    warnings.push({
      kind: "split",
      line: 1,
      message: "The line is too long for one sentence, so it was translated in parts.",
    });
  }
  if (best.some(({ cut }) => cut)) {
    warnings.push({ kind: "cut", line: 1, message: "The translation reached the length limit and was cut." });
  }
  return {
    text: filledWith(layout, bestTexts),
    score,
    alternatives: changes.map(({ piece, text, score }) => ({
      text: filledWith(layout, bestTexts.with(piece, text)),
      score,
    })),
    warnings,
  };
}
