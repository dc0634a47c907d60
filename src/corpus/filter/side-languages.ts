/**
 * Learns the language of each side from a corpus that is partly in others. A word's gain is the logarithm of how much
 * likelier it is in a side's language than as mere letters, so the words of a stranger gain less than nothing.
 */
import { giveWay } from "../../base/pacing.ts";
import { Spelling } from "./spelling.ts";
import { isSpelt, type WordPair } from "./words.ts";

/** The first rounds learn from this share of the sentences, those that gain most, which starves a minority's words. */
const CORE_SHARE = 0.6;
const CORE_ROUNDS = 3;
/** Then all are learned from whose words get this share of the usual vote. */
const WELCOME_SHARE = 0.5;
/** A side is foreign if it falls short of this share by the margin. */
const NATIVE_SHARE = 0.4;
/** Of the commonest script's sentences. */
const LEAST_SCRIPT_SHARE = 0.3;
/** No one word, which may be a name or a quotation, has more say than this. */
const MOST_VOTE = 4;
/** The votes that it takes to call a pair swapped or copied, and a side foreign. */
const MARGINS = { swapped: 8, copied: 6, otherSide: 10, stranger: 6 };
/** Fewer words that are the same on both sides may be a name. */
const FEWEST_COPIED_WORDS = 5;
const COPIED_SHARE = 0.9;
const MOST_REMEMBERED = 300_000;

export type LanguageFault = "copied" | "swapped" | "wrongLanguage";

const vote = (gain: number): number => Math.max(-MOST_VOTE, Math.min(MOST_VOTE, gain));

/** Words are counted, and a new one is spelt as the known ones are. */
class Language {
  private readonly counts = new Map<string, number>();
  private readonly spelling = new Spelling(3);
  private readonly gains = new Map<string, number>();
  private total = 0;
  /** The mean of the words that it was learned from. */
  private readonly usualVote: number;

  constructor(
    sentences: readonly string[][],
    private readonly letters: Spelling,
  ) {
    for (const words of sentences) {
      for (const word of words) this.counts.set(word, (this.counts.get(word) ?? 0) + 1);
      this.total += words.length;
    }
    for (const word of this.counts.keys()) this.spelling.add(word);
    let votes = 0;
    for (const [word, count] of this.counts) votes += count * vote(this.gainOf(word));
    this.usualVote = votes / Math.max(1, this.total);
  }

  gainOf(word: string): number {
    const known = this.gains.get(word);
    if (known !== undefined) return known;
    const { counts, total } = this;
    // One sighting is left out, since it may be the very one that is judged.
    const seen = Math.max(0, (counts.get(word) ?? 0) - 1);
    const asNew = Math.log(counts.size + 1) + this.spelling.logProbability(word);
    const weight = seen > 0 ? Math.log(seen + Math.exp(asNew)) : asNew;
    const gain = weight - Math.log(total + counts.size + 1) - this.letters.logProbability(word);
    if (this.gains.size < MOST_REMEMBERED) this.gains.set(word, gain);
    return gain;
  }

  /** The words' votes for this language, less a share of what as many of its own usually give. */
  votesBeyond(share: number, words: readonly string[]): number {
    return words.reduce((sum, word) => sum + vote(this.gainOf(word)) - share * this.usualVote, 0);
  }
}

/** Each side's words but for those that the other has too, which are mostly names. */
function ownWords({ sides }: WordPair): string[][] {
  return sides.map((words, side) => words.filter((word) => isSpelt(word) && !sides[1 - side].includes(word)));
}

/** Roughly: Latin letters are one, all of East Asia's another, and any other has a page of Unicode. */
function scriptOf(word: string): number {
  const page = word.charCodeAt(0) >> 8;
  return page < 3 || page === 0x1e ? 0 : Math.min(page, 0x2e);
}

/** Gains cannot be compared between scripts: a word of one Han character gains little, however common it is. */
function inUsualScripts(sentences: string[][]): string[][] {
  const scripts = sentences.map((words) => words.map(scriptOf).sort((a, b) => a - b)[words.length >> 1]);
  const counts = new Int32Array(256);
  for (const script of scripts) counts[script]++;
  const least = LEAST_SCRIPT_SHARE * Math.max(...counts);
  return sentences.filter((_, i) => counts[scripts[i]] >= least);
}

async function learnLanguage(sentences: string[][], letters: Spelling, signal?: AbortSignal): Promise<Language> {
  let language = new Language(sentences, letters);
  for (let round = 0; round < CORE_ROUNDS; round++) {
    await giveWay(signal);
    const fits = Float64Array.from(
      sentences,
      (words) => words.reduce((sum, word) => sum + language.gainOf(word) / (word.length + 1), 0) / words.length,
    );
    const least = fits.toSorted()[Math.floor((1 - CORE_SHARE) * fits.length)];
    language = new Language(
      sentences.filter((_, i) => fits[i] >= least),
      letters,
    );
  }
  return new Language(
    sentences.filter((words) => language.votesBeyond(WELCOME_SHARE, words) > 0),
    letters,
  );
}

export class SideLanguages {
  private constructor(private readonly languages: readonly Language[]) {}

  static async learn(pairs: readonly WordPair[], signal?: AbortSignal): Promise<SideLanguages> {
    const sentences = pairs.map(ownWords);
    const letters = new Spelling(1);
    for (const word of new Set(sentences.flat(2))) letters.add(word);
    const languages: Language[] = [];
    for (const side of [0, 1]) {
      const ofSide = sentences.map((sides) => sides[side]).filter((words) => words.length > 0);
      languages.push(await learnLanguage(inUsualScripts(ofSide), letters, signal));
    }
    return new SideLanguages(languages);
  }

  /** For a corpus in which most pairs are swapped. */
  turnedRound(): SideLanguages {
    return new SideLanguages(this.languages.toReversed());
  }

  faultOf(pair: WordPair): LanguageFault | undefined {
    const own = ownWords(pair);
    if (this.isCopied(pair, own)) return "copied";
    const leads = own.map((words, side) => this.leadOf(words, side));
    if (leads[0] < 0 && leads[1] < 0 && leads[0] + leads[1] < -MARGINS.swapped) return "swapped";
    const isForeign = (words: string[], side: number): boolean =>
      leads[side] < -MARGINS.otherSide || this.languages[side].votesBeyond(NATIVE_SHARE, words) < -MARGINS.stranger;
    return own.some(isForeign) ? "wrongLanguage" : undefined;
  }

  /** The votes for a side's language against the other side's. */
  private leadOf(words: readonly string[], side: number): number {
    const [own, other] = [this.languages[side], this.languages[1 - side]];
    return words.reduce((sum, word) => sum + vote(own.gainOf(word) - other.gainOf(word)), 0);
  }

  private isCopied({ sides }: WordPair, own: string[][]): boolean {
    const spelt = sides.map((words) => words.filter(isSpelt));
    if (spelt.some((words, side) => own[side].length > (1 - COPIED_SHARE) * words.length)) return false;
    return spelt[0].length >= FEWEST_COPIED_WORDS || Math.abs(this.leadOf(spelt[0], 0)) > MARGINS.copied;
  }
}
