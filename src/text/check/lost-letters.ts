/**
 * A model writes its unknown token for a letter that its vocabulary lacks: T5 has no Ö, and writes "<unk>sterreich".
 * Few letters can be meant, and the source, Intl's names and the vocabulary itself mostly tell which.
 */

import { accentedLetters, standsAloneIn } from "../../languages/alphabets.ts";
import { localeOf } from "../../languages/language.ts";
import { placeNames } from "../../languages/names.ts";
import type { Subwords } from "../../subwords/subwords.ts";
import { WORD_MARK } from "../../subwords/words.ts";
import { Repertoire } from "../repertoire.ts";

const GAP = "\ufffd";
const WORD_WITH_GAP = /[\p{L}\p{M}]{0,60}\ufffd[\p{L}\p{M}\ufffd]*/gu;

/** How many letters round a gap must be in one piece of the vocabulary, for a spelling to count as known. */
const ATTESTED = { guess: 3, sure: 4 };
/** A word that starts with this many letters of a name is made from it, as "Ägypter" is from "Ägypten". */
const NAME_STEM = 5;
/** Each gap multiplies the ways in which a word can match. */
const MOST_GAPS = 6;

export interface Spelt {
  readonly text: string;
  /** The words in which a letter is a guess or is missing, as they stand in the text. */
  readonly doubtful: readonly string[];
}

/** Decodes a translation of `source` into `target`, with a letter for each unknown token where one can be found. */
export function spelt(tokens: readonly number[], subwords: Subwords, source: string, target?: string): Spelt {
  if (!tokens.some((token) => token === subwords.unknownToken)) return { text: subwords.decode(tokens), doubtful: [] };
  const repertoire = Repertoire.of(subwords);
  const language = localeOf(target)?.language;
  const lacked = accentedLetters(language ?? "").filter((letter) => !repertoire.knows(letter));
  // The model reads each of these as one unknown token, and is apt to copy them in their order.
  const unread = source.split(/\s+/).flatMap((word) => runsUnknownTo(repertoire, word));
  const marked = withGaps(tokens, subwords);
  const isCopy = unread.length === marked.split(GAP).length - 1 && !unread.some((run) => /\p{L}/u.test(run));
  if (isCopy) return { text: marked.replaceAll(GAP, () => unread.shift() ?? ""), doubtful: [] };

  const doubtful: string[] = [];
  const text = marked.replace(WORD_WITH_GAP, (word, at: number) => {
    const copied = withSourceLetters(word, source, repertoire);
    if (copied) return copied;
    const inSource = sourceWord(word, source);
    if (inSource && !repertoire.knows(inSource)) return inSource;
    const startsSentence = /(^|[.!?:«"“„(–—-])\s*$/.test(marked.slice(Math.max(0, at - 3), at));
    const spellings = spellingsOf(word, lacked, startsSentence).filter(
      // Alone, the token more often stands for a symbol than for a word.
      (spelling) => word.length > 1 || (startsSentence && standsAloneIn(language ?? "", spelling)),
    );
    const { best, isSure } = choose(spellings, word.indexOf(GAP), { inSource, subwords, language });
    if (best && isSure) return best;
    if (isName(inSource)) return inSource;
    const guess = best ?? word.replaceAll(GAP, "");
    doubtful.push(guess);
    return guess;
  });
  return { text: text.replace(/ {2,}/g, " ").trim(), doubtful };
}

const isName = (word?: string): word is string => /^\p{Lu}/u.test(word ?? "");

function withGaps(tokens: readonly number[], subwords: Subwords): string {
  const runs: number[][] = [[]];
  for (const token of tokens) token === subwords.unknownToken ? runs.push([]) : runs[runs.length - 1].push(token);
  const space = (isThere: boolean): string => (isThere ? " " : "");
  const decoded = runs.map((run) => {
    const pieces = run.map((token) => subwords.piece(token));
    const [startsWord, endsWord] = [pieces.at(0)?.startsWith(WORD_MARK) ?? false, pieces.at(-1) === WORD_MARK];
    return space(startsWord) + subwords.decode(run).replaceAll(GAP, "").trim() + space(endsWord);
  });
  return decoded.join(GAP).replace(/ {2,}/g, " ").trim();
}

function runsUnknownTo(repertoire: Repertoire, word: string): string[] {
  const masked = Array.from(word, (character) => (repertoire.knows(character) ? " " : character));
  return masked.join("").split(" ").filter(Boolean);
}

/** Patterns are tried on these, since one with a Unicode property takes milliseconds to compile. */
const wordsOf = (source: string): string[] => source.match(/[\p{L}\p{M}]+/gu) ?? [];

/** The word with what the source has in its gap, if the model could not read that: "Peñas" from "Peña's". */
function withSourceLetters(word: string, source: string, repertoire: Repertoire): string | undefined {
  const [before, after, ...more] = word.split(GAP);
  if (more.length > 0 || word.length <= 2) return undefined;
  const stem = new RegExp(`^${before}([^a-zA-Z])${after.slice(0, Math.max(1, 3 - before.length))}`, "u");
  const letter = wordsOf(source)
    .map((each) => stem.exec(each)?.[1])
    .find((found) => found && /\p{L}/u.test(found));
  return letter && !repertoire.knows(letter) ? before + letter + after : undefined;
}

/** The source's word that has the same letters round the gaps: "Peña" for "Pe_a". */
function sourceWord(word: string, source: string): string | undefined {
  const gaps = word.split(GAP).length - 1;
  if (word.length - gaps < 2 || gaps > MOST_GAPS) return undefined;
  const letters = new RegExp(`^${word.replaceAll(GAP, "(?:.|[^a-zA-Z]{2,4})")}$`, "u");
  return wordsOf(source).find((each) => letters.test(each));
}

/** The word with each letter that could stand in its first gap. One with more gaps is beyond guessing. */
function spellingsOf(word: string, letters: readonly string[], startsSentence: boolean): string[] {
  const [before, after, ...more] = word.split(GAP);
  const isAllCapitals = before !== "" && !/\p{Ll}/u.test(word) && word.length > 2;
  const fits = (letter: string): boolean => {
    if (/[ëï]/i.test(letter) && !/[aeiouéy]$/i.test(before)) return false; // a diaeresis parts two vowels
    const isCapital = letter !== letter.toLowerCase();
    if (before !== "") return isCapital === isAllCapitals;
    // Of a letter that is lacked in both forms, the capital starts sentences only.
    return isCapital ? startsSentence || !letters.includes(letter.toLowerCase()) : !startsSentence;
  };
  return more.length > 0 ? [] : letters.filter(fits).map((letter) => before + letter + after);
}

const withoutAccents = (text: string): string =>
  text.normalize("NFD").replace(/\p{M}/gu, "").replaceAll("œ", "oe").replaceAll("æ", "ae");

interface Evidence {
  readonly inSource?: string;
  readonly subwords: Subwords;
  readonly language?: string;
}

function choose(spellings: readonly string[], gap: number, evidence: Evidence): { best?: string; isSure: boolean } {
  const { inSource, subwords, language } = evidence;
  const names = spellings.length > 0 && language ? placeNames(language) : [];
  const isNamed = (spelling: string): boolean => {
    const stem = spelling.slice(0, Math.max(NAME_STEM, gap + 2)).toLowerCase();
    return names.some((name) => name === stem || (stem.length >= NAME_STEM && name.startsWith(stem)));
  };
  const attested = spellings.find(isNamed) ?? spellings.find((spelling) => withoutAccents(spelling) === inSource);
  if (attested) return { best: attested, isSure: true };

  const [best, rival] = spellings
    .map((spelling) => ({ spelling, ...inVocabulary(spelling, gap, subwords) }))
    .sort((a, b) => Number(b.isOnePiece) - Number(a.isOnePiece) || b.letters - a.letters || a.rank - b.rank);
  // With nothing to go by, a word's first letter is still better guessed than left out.
  if (!best || (best.letters < ATTESTED.guess && gap > 0)) return { isSure: false };
  const isKnown = best.isOnePiece || (best.letters >= ATTESTED.sure && best.letters > (rival?.letters ?? 0));
  return { best: best.spelling, isSure: isKnown && !isName(inSource) };
}

/** Romanian was long typed with cedillas in place of commas. */
const comparable = (text: string): string => text.toLowerCase().replaceAll("ş", "ș").replaceAll("ţ", "ț");

const allPieces = new WeakMap<Subwords, string>();

/**
 * Looks a word up in the nearest spelling that the vocabulary can have: "änderung" for "Änderung", and "oeuvre" for
 * "œuvre". Gives the most letters round the gap that one piece holds, and the rank of the word's first piece.
 */
function inVocabulary(
  word: string,
  gap: number,
  subwords: Subwords,
): { letters: number; rank: number; isOnePiece: boolean } {
  const pieces =
    allPieces.get(subwords) ??
    comparable(Array.from({ length: subwords.size }, (_, token) => subwords.piece(token)).join("\n"));
  allPieces.set(subwords, pieces);
  const letter = word[gap].toLowerCase();
  const near = Repertoire.of(subwords).knows(letter) ? letter : withoutAccents(letter);
  const [before, after] = [word.slice(0, gap), word.slice(gap + 1)].map(comparable);
  let letters = 0;
  for (let left = 0; left <= before.length; left++) {
    // Letters on the left alone would show little: "archae" is no sign of "archaëque".
    for (let right = Math.min(1, after.length); right <= after.length; right++) {
      if (!pieces.includes(before.slice(before.length - left) + near + after.slice(0, right))) break;
      letters = Math.max(letters, left + 1 + right);
    }
  }
  const tokens = subwords.encode(before + near + after).filter((token) => subwords.piece(token) !== WORD_MARK);
  // A piece of one letter says nothing of a longer word.
  const isTelling = tokens.length === 1 || subwords.decode(tokens.slice(0, 1)).length > near.length;
  return { letters, rank: isTelling ? subwords.rank(tokens[0]) : subwords.size, isOnePiece: tokens.length === 1 };
}
