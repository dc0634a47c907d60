/** Capitals and Title Case, which a model reads as rare words or names. */
import { capitalised } from "../letters.ts";
import type { Part } from "../parts.ts";
import type { Repertoire } from "../repertoire.ts";

/** Two words or four letters in capitals, and no small letter. "OK" and "EU" are spelt so. */
export function isInCapitals(words: string): boolean {
  return !/[\p{Ll}\p{Lo}]/u.test(words) && /\p{Lu}{4}|\p{Lu}{2}\P{L}+\p{Lu}|\p{Lu}\P{L}+\p{Lu}{2}/u.test(words);
}

export function inUsualCase(parts: readonly Part[], repertoire: Repertoire, language: string | undefined): Part[] {
  const recase = (word: string): string =>
    word === "I" && (language ?? "en") === "en" ? word : repertoire.usualCase(word);
  return parts.map((part) =>
    typeof part === "string"
      ? part.replace(/(['’]?)([\p{L}\p{M}]+)/gu, (all, apostrophe, word, at) =>
          apostrophe && at > 0 && word.length <= 2 ? all.toLowerCase() : apostrophe + recase(word),
        )
      : part,
  );
}

export const CAPITALISED = /(?<![\p{L}\p{M}\d'’])\p{Lu}[\p{L}\p{M}]*(?![\p{L}\p{M}\d])/gu;

/** These languages give every noun a capital. */
export const capitalisesNouns = (language: string | undefined): boolean => language === "de" || language === "lb";

/** English titles may leave these in small letters. */
const MINOR = new Set(
  "a an and as at but by for from in into nor of off on onto or over per the to up via vs with".split(" "),
);
/** Ordinary words that start a name, and keep their capital before one. */
const OF_NAMES = /^(?:New|North|South|East|West|Great|Saint|San|Los|Las|Lake|Mount|Mr|Mrs|Ms|Dr)$/;
const STARTS_ANEW = /(?:["“]|[|>»›→•·:] | [/–—-] )$/;
const WORD = /(?<![\p{L}\p{M}\d'’])\p{L}[\p{L}\p{M}]*/gu;

export function inTitleCase(text: string, hasSmallMinorWords: boolean): string {
  return text.replace(WORD, (word, at: number) =>
    hasSmallMinorWords && at > 0 && MINOR.has(word) ? word : capitalised(word),
  );
}

/** A capital that the word does not usually have. */
const isRaised = (word: string, repertoire: Repertoire): boolean =>
  word === "A" || (/^\p{Lu}\p{Ll}+$/u.test(word) && (MINOR.has(word.toLowerCase()) || repertoire.isSmallAsARule(word)));

/** A row of names, such as "Sarah Baker", has too few ordinary words. */
export function isInTitleCase(parts: readonly Part[], repertoire: Repertoire, language: string | undefined): boolean {
  const words = parts.flatMap((part) => (typeof part === "string" && part.match(WORD)) || []);
  const isCapital = (word: string): boolean => !/^\p{Ll}/u.test(word);
  if (capitalisesNouns(language) || !words.every((word) => isCapital(word) || MINOR.has(word))) return false;
  const capitals = words.filter((word) => /^\p{Lu}\p{Ll}/u.test(word));
  const later = capitals.slice(typeof parts[0] === "string" ? 1 : 0);
  const raised = (among: string[]): number => among.filter((word) => isRaised(word, repertoire)).length;
  return (
    raised(later) >= Math.max(2, later.length / 4) || (raised(later) > 0 && 2 * raised(capitals) > capitals.length)
  );
}

export function withoutTitleCase(parts: readonly Part[], repertoire: Repertoire): Part[] {
  let isFirst = true;
  return parts.map((part) => {
    if (typeof part !== "string") {
      isFirst &&= part.kind !== "slot";
      return part;
    }
    return part.replace(WORD, (word, at: number) => {
      const next = /^\.? (\p{Lu}\p{Ll}+)/u.exec(part.slice(at + word.length))?.[1];
      const startsName = next !== undefined && OF_NAMES.test(word) && !isRaised(next, repertoire);
      const isLetter = word === "A" && !/^ \p{L}/u.test(part.slice(at + 1));
      const stays = isFirst || startsName || isLetter || STARTS_ANEW.test(part.slice(Math.max(0, at - 3), at));
      isFirst = false;
      return !stays && isRaised(word, repertoire) ? word.toLowerCase() : word;
    });
  });
}

/** Two words of a title that a model copied side by side are a name, and get their capitals back: "Microsoft Excel". */
export function withCopiedCapitals(translation: string, title: string): string {
  const words = title.split(" ").map((word) => /^\p{Lu}\p{L}{2,}/u.exec(word)?.[0]);
  return words.reduce((text: string, word, i) => {
    const next = words[i + 1];
    if (!word || !next || !text.toLowerCase().includes(`${word} ${next}`.toLowerCase())) return text;
    return text.replace(new RegExp(`(?<!\\p{L})${word} ${next}(?!\\p{L})`, "giu"), `${word} ${next}`);
  }, translation);
}
