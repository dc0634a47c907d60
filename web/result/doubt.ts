import type { Wording } from "../text/draft.ts";

const DOUBTFUL_BELOW = 0.5;

/** Why a wording is worth checking. Empty if it seems sound. */
export function doubtsOf({ confidence, warnings }: Omit<Wording, "text">): string[] {
  if (warnings.length > 0) return [...new Set(warnings.map(({ message }) => message))];
  return confidence < DOUBTFUL_BELOW ? ["The model is unsure."] : [];
}

/** The style sheet writes this beside the words, so that it is read out with them but never copied. */
export const doubtAttribute = (wording: Wording): Record<string, string | undefined> => ({
  "data-doubt": doubtsOf(wording).join(" ") || undefined,
});
