/**
 * A couple is two languages, in the order in which their text is read. It serves both directions between them, so that
 * a corpus is read once, and a pair that is held out in one direction is never trained on in the other.
 */
import { DragomanError } from "../../base/errors.ts";
import { type Corpus, type CorpusOptions, corpusName, isPipe, openCorpus } from "../../corpus/corpus.ts";
import { closeness, languageCalled } from "../../languages/labels.ts";
import type { Languages } from "../../languages/language.ts";
import { isSameDirection, pairFlag, turnedRound } from "../../languages/pair.ts";

const joins = (couple: Languages, direction: Languages): boolean =>
  isSameDirection(couple, direction) || isSameDirection(couple, turnedRound(direction));

export const couplesOf = (directions: readonly Languages[]): Languages[] =>
  directions.filter((direction, i) => directions.findIndex((other) => joins(other, direction)) === i);

/** Which couple's text a direction learns from, and whether that must be turned round. */
export function placeAmong(couples: readonly Languages[], direction: Languages): { couple: number; isTurned: boolean } {
  const couple = couples.findIndex((each) => joins(each, direction));
  return { couple, isTurned: !isSameDirection(couples[couple], direction) };
}

/** For each couple, the places in `corpora` of those that hold it. A corpus in many languages serves several. */
export async function corporaByCouple(
  corpora: readonly Corpus[],
  couples: readonly Languages[],
  options: CorpusOptions,
): Promise<number[][]> {
  const found = couples.map((): number[] => []);
  for (const [index, corpus] of corpora.entries()) {
    const goesByPlace = corpora.length === couples.length && !isNamedAgainst(corpus, couples[index]);
    const held = (await couplesIn(corpus, couples, options)) ?? (goesByPlace ? [index] : []);
    if (held.length === 0) {
      const flags = couples.map(pairFlag);
      if (corpora.length === couples.length) {
        const named = codesInName(corpus).join("-");
        throw new DragomanError(
          `${corpusName(corpus)} is named for ${named}, which is none of ${flags.join(", ")}. Check --pair, or rename it.`,
        );
      }
      throw new DragomanError(
        `${corpusName(corpus)} does not say which of ${flags.join(", ")} it holds. ` +
          `Name it like news.${flags[0]}.tsv, or give ${couples.length} corpora, in that order.`,
      );
    }
    for (const couple of held) found[couple].push(index);
  }
  return found;
}

/** Undefined if neither its contents nor its name tell. */
export async function couplesIn(
  corpus: Corpus,
  couples: readonly Languages[],
  options: CorpusOptions,
): Promise<number[] | undefined> {
  if (typeof corpus !== "string" || (await isPipe(corpus))) return undefined;
  const stated: number[] = [];
  const named: number[] = [];
  const faults: DragomanError[] = [];
  for (const [index, languages] of couples.entries()) {
    try {
      // Only a file for each language has an identity.
      const { identity, batches } = await openCorpus(corpus, { ...options, languages, onNotice: undefined });
      for await (const batch of batches) {
        if (identity || batch.languages) stated.push(index);
        else if (isNamedFor(corpus, languages)) named.push(index);
        break;
      }
    } catch (error) {
      if (!(error instanceof DragomanError)) throw error;
      faults.push(error);
    }
  }
  if (faults.length === couples.length) throw faults[0];
  return [stated, named].find((held) => held.length > 0);
}

/** As WMT's files have them: news-commentary-v16.de-en.tsv. */
const codesInName = (corpus: Corpus): string[] =>
  (typeof corpus === "string" && /(?:^|[._/\\-])([a-z]{2,3})-([a-z]{2,3})\.[^/\\]+$/.exec(corpus)?.slice(1)) || [];

function isNamedFor(corpus: Corpus, { source, target }: Languages): boolean {
  const codes = codesInName(corpus);
  return [source, target].every((language) => codes.some((code) => closeness(code, language) > 0));
}

/** Mere labels, as in src-tgt, contradict nothing. */
function isNamedAgainst(corpus: Corpus, couple: Languages): boolean {
  const codes = codesInName(corpus);
  const areLanguages = [...codes, couple.source, couple.target].every((code) => languageCalled(code));
  return codes.length > 0 && areLanguages && !isNamedFor(corpus, couple);
}
