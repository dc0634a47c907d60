import type { Wording } from "../text/draft.ts";

/** Why a wording is worth checking. Empty if it seems sound. */
export const doubtsOf = ({ warnings }: Wording): string[] => [...new Set(warnings.map(({ message }) => message))];

/** The style sheet writes this beside the words, so that it is read out with them but never copied. */
export const doubtAttribute = (wording: Wording): Record<string, string | undefined> => ({
  "data-doubt": doubtsOf(wording).join(" ") || undefined,
});
