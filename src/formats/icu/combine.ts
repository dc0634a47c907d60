/** One translation out of several that were made apart: a message's branches, or a text's messages and other lines. */
import { type Alternative, measuresOfAll, picksAmong, type RichTranslation } from "../../text/translation.ts";

type Candidate = RichTranslation["alternatives"][number];

/** It is as doubtful as its most doubtful piece. Each alternative changes one piece. */
export function combined(
  pieces: readonly RichTranslation[],
  mostAlternatives: number,
  write: (picks: readonly Candidate[]) => Pick<Candidate, "text" | "parts">,
): Omit<RichTranslation, "sentences"> {
  function together(picks: readonly Candidate[]): Alternative {
    const warnings = picks.flatMap(({ warnings }) =>
      warnings.map((each) => [`${each.line} ${each.message}`, each] as const),
    );
    return { ...write(picks), ...measuresOfAll(picks), warnings: [...new Map(warnings).values()] };
  }
  const choices = pieces.map((piece) => [piece, ...piece.alternatives]);
  const [best, ...alternatives] = picksAmong<Candidate>(choices, mostAlternatives).map(together);
  const hasAttention = pieces.some(({ attention }) => attention);
  return {
    ...{ ...best, alternatives },
    ...(hasAttention && { attention: pieces.flatMap(({ attention = [] }) => attention) }),
  };
}

/** With each warning on the line that `lineOf` gives, and each sentence that much further on. */
export function moved(translation: RichTranslation, lineOf: (line: number) => number, offset = 0): RichTranslation {
  const renumbered = <Each extends Alternative>(each: Each): Each => ({
    ...each,
    warnings: each.warnings.map((warning) => ({ ...warning, line: lineOf(warning.line) })),
  });
  const sentences = translation.sentences.map((sentence) => ({
    ...renumbered(sentence),
    ...{ start: sentence.start + offset, alternatives: sentence.alternatives.map(renumbered) },
  }));
  return { ...renumbered(translation), sentences, alternatives: translation.alternatives.map(renumbered) };
}
