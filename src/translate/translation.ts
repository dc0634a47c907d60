import type { Hypothesis } from "../search/beam.ts";
import { filledWith, type TextLayout } from "../text/layout.ts";

export interface Alternative {
  readonly text: string;
  /** The log-probability over the length penalty, summed over the text's lines: 0 at best. */
  readonly score: number;
}

export interface Warning {
  /** `cut`: the output reached its length limit. `split`: a line was too long, and was translated in parts. */
  readonly kind: "cut" | "split";
  readonly message: string;
}

export interface Translation extends Alternative {
  /** Other translations, best first. Each differs from `text` and from the others. */
  readonly alternatives: readonly Alternative[];
  readonly warnings: readonly Warning[];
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
    warnings.push({ kind: "split", message: "The line is too long for one sentence, so it was translated in parts." });
  }
  if (best.some(({ cut }) => cut)) {
    warnings.push({ kind: "cut", message: "The translation reached the length limit and was cut." });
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
