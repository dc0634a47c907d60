/** A model that learned from prose often hands a short label back as it came, with a translation close behind. */
import { type RichText, writeRich } from "../text/rich.ts";
import type { RichTranslation } from "../text/translation.ts";

/** A copy with a better score is meant, as "Server" or "GitHub" is. */
const SURE = -0.1;
/** How far a translation's score may fall short of the copy's. More gives "Bereiche" for "Domains". */
const MARGIN = 0.3;

const lettersOf = (text: string): string => text.toLowerCase().replace(/\P{L}/gu, "");
const isCopy = (source: RichText, { text }: { text: string }): boolean =>
  lettersOf(text) === lettersOf(writeRich(source));

export const isUnsureCopy = (source: RichText, translation: RichTranslation): boolean =>
  translation.score < SURE && isCopy(source, translation);

/** Of a wider search's results, the best that is no copy, if it is nearly as likely as the best. */
export function insteadOfCopy(source: RichText, wider: RichTranslation): RichTranslation | undefined {
  const other = [wider, ...wider.alternatives].find((each) => !isCopy(source, each));
  return other && other.score > wider.score - MARGIN ? { ...wider, ...other, alternatives: [] } : undefined;
}
