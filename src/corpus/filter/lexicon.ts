/**
 * Which words translate which, by IBM model 1 in both directions at once. A pair is always weighed without the counts
 * that its own two sentences gave: with them, its rare words would explain whatever stands beside them, and a false
 * pair would look true. That takes each pair's counts apart, which the shortlist's aligner does not keep.
 */
import { giveWay } from "../../base/pacing.ts";
import { scramble } from "../../base/random.ts";
import type { WordPair } from "./words.ts";

/** A word is known by its start, which joins most of its forms, and a name or a loan word across languages. */
const STEM_LETTERS = 4;
export const MOST_STEMS = 64;
const ROUNDS = 3;
/** A stem with few sightings goes with every other by chance, as if it had this many more. */
const SMOOTHING = 1;
/** The share of a true translation's common words that nothing on the other side accounts for. */
const UNEXPLAINED = 0.2;
/**
 * Taken off each link's count. In aligning it must be large, or two pairs that share two words by chance would confirm
 * each other's link, round after round.
 */
const DISCOUNTS = { aligning: 0.5, weighing: 0.15 };
/** The most that one word makes a pair likelier. */
const MOST_ODDS = 30;
const MOST_SLOTS = 2 ** 23;
const NO_SLOT = 0;

/** Ids of stems. One that the lexicon lacks has a negative id, which is the same on both sides. */
type Stems = readonly [Int32Array, Int32Array];

interface Known {
  readonly stems: Stems;
  /** For each source stem and each target stem: the link's slot, and how much of its count is this pair's. */
  readonly slots: Int32Array;
  readonly shares: Float32Array;
}

const hashOfStems = (stems: Int32Array): number => stems.reduce((hash, stem) => scramble(hash + stem) | 0, 1);

export class Lexicon {
  private readonly ids = new Map<string, number>();
  private readonly known: Known[];
  /** By side and by a sentence's hash: the one pair with that sentence that is learned from. */
  private readonly owners = [new Map<number, Known>(), new Map<number, Known>()];
  /** By side and stem: in how many pairs it is. */
  private readonly sightings: Float32Array[];
  private readonly totals = [0, 0];
  /** Open addressing. A link is known by 32 bits of hash beside its place. */
  private readonly keys: Int32Array;
  private readonly counts: Float32Array;
  private room: number;
  /** Of the pair at hand, for each link: how much likelier its target is for its source, and the other way. */
  private readonly odds = [0, 1].map(() => new Float32Array(MOST_STEMS ** 2));
  /** Of the pair at hand, by side and stem: the mean of its links' odds. */
  private readonly meanOdds = [0, 1].map(() => new Float32Array(MOST_STEMS));
  private readonly foundSlots = new Int32Array(MOST_STEMS ** 2);

  private constructor(pairs: readonly WordPair[]) {
    const seen = [new Set<number>(), new Set<number>()];
    const stems = pairs
      .map((pair) => this.stemsOf(pair, true))
      .filter((sides) => {
        const hashes = sides.map(hashOfStems);
        return (
          hashes.every((hash, side) => !seen[side].has(hash)) && hashes.every((hash, side) => seen[side].add(hash))
        );
      });
    const links = stems.reduce((sum, [source, target]) => sum + source.length * target.length, 0);
    const size = Math.min(MOST_SLOTS, 2 ** Math.ceil(Math.log2(links + 2)));
    [this.keys, this.counts, this.room] = [new Int32Array(size), new Float32Array(size), 0.8 * size - 2];
    this.sightings = [0, 1].map(() => new Float32Array(this.ids.size));
    const [slots, shares] = [new Int32Array(links), new Float32Array(links)];
    let end = 0;
    this.known = stems.map((each) => {
      const [start, count] = [end, each[0].length * each[1].length];
      end += count;
      return { stems: each, slots: slots.subarray(start, end), shares: shares.subarray(start, end) };
    });
  }

  static async learn(pairs: readonly WordPair[], signal?: AbortSignal): Promise<Lexicon> {
    const lexicon = new Lexicon(pairs);
    for (let round = 0; round <= ROUNDS; round++) {
      for (const [i, known] of lexicon.known.entries()) {
        if (round === 0) lexicon.enter(known);
        else lexicon.realign(known);
        if (i % 256 === 0) await giveWay(signal);
      }
    }
    return lexicon;
  }

  /** The logarithm of the odds that the pair is a translation. */
  evidenceFor(pair: WordPair): number {
    const stems = this.stemsOf(pair, false);
    const [first, second] = stems.map((ofSide, side) => this.owners[side].get(hashOfStems(ofSide)));
    const owners = (first === second ? [first] : [first, second]).filter((known) => known !== undefined);
    for (const known of owners) this.count(known, -1);
    const evidence = this.weigh(stems, this.findSlots(stems, this.foundSlots, false));
    for (const known of owners) this.count(known, 1);
    return evidence;
  }

  private stemsOf({ sides }: WordPair, adding: boolean): Stems {
    const strangers: string[] = [];
    const idOf = (stem: string): number => {
      if (adding && !this.ids.has(stem)) this.ids.set(stem, this.ids.size);
      return this.ids.get(stem) ?? -(strangers.indexOf(stem) + 1 || strangers.push(stem));
    };
    const share = Math.min(1, MOST_STEMS / Math.max(sides[0].length, sides[1].length));
    const [source, target] = sides.map((words) => {
      const start = share < 1 ? words.slice(0, Math.floor(share * words.length)) : words;
      return Int32Array.from(new Set(start.map((word) => idOf(word.slice(0, STEM_LETTERS)))));
    });
    return [source, target];
  }

  private findSlots([source, target]: Stems, slots: Int32Array, adding: boolean): Int32Array {
    const { keys } = this;
    const mask = keys.length - 1;
    for (let i = 0, link = 0; i < source.length; i++) {
      const seed = scramble(source[i]);
      for (let j = 0; j < target.length; j++) {
        const key = (seed ^ Math.imul(target[j], 0x9e3779b1)) | 1;
        let slot = scramble(seed + target[j]) & mask || 1;
        while (keys[slot] !== 0 && keys[slot] !== key) slot = (slot + 1) & mask || 1;
        if (keys[slot] === 0 && adding && this.room-- > 0) keys[slot] = key;
        slots[link++] = keys[slot] === 0 ? NO_SLOT : slot;
      }
    }
    return slots;
  }

  /** At first every link of a pair is as likely as any other. */
  private enter(known: Known): void {
    const { stems, slots, shares } = known;
    this.findSlots(stems, slots, true);
    for (const side of [0, 1]) this.owners[side].set(hashOfStems(stems[side]), known);
    shares.fill(1 / Math.max(stems[0].length, stems[1].length));
    this.count(known, 1);
  }

  private count({ stems, slots, shares }: Known, sign: number): void {
    const { counts } = this;
    for (let link = 0; link < slots.length; link++) counts[slots[link]] += sign * shares[link];
    counts[NO_SLOT] = 0;
    for (let side = 0; side < 2; side++) {
      for (const stem of stems[side]) this.sightings[side][stem] += sign;
      this.totals[side] += sign * stems[side].length;
    }
  }

  /** A link's share is the mean of its posteriors in the two directions. What is left over on each side is linked. */
  private realign(known: Known): void {
    const { stems, slots, shares } = known;
    const [m, n] = [stems[0].length, stems[1].length];
    const [[forward, backward], [ofSources, ofTargets]] = [this.odds, this.meanOdds];
    this.count(known, -1);
    this.findOdds(stems, slots, DISCOUNTS.aligning);
    // Each stem's mean odds become the chance that nothing accounts for it.
    const unexplained = [ofSources, ofTargets].map((chances, side) => {
      let sum = 0;
      for (let i = 0; i < stems[side].length; i++) {
        chances[i] = UNEXPLAINED / (chances[i] + UNEXPLAINED);
        sum += chances[i];
      }
      return sum;
    });
    const [scale, leftOver] = [1 / (2 * UNEXPLAINED), 1 / Math.max(1, ...unexplained)];
    for (let i = 0, link = 0; i < m; i++) {
      for (let j = 0; j < n; j++, link++) {
        const posteriors = (forward[link] * ofTargets[j]) / m + (backward[link] * ofSources[i]) / n;
        shares[link] = scale * posteriors + leftOver * ofSources[i] * ofTargets[j];
      }
    }
    this.count(known, 1);
  }

  /** odds(e to f) = t(f | e) / p(f), where t(f | e) = (count(e, f) + SMOOTHING p(f)) / (count(e) + SMOOTHING). */
  private findOdds([source, target]: Stems, slots: Int32Array, discount: number): void {
    const { counts, sightings, totals } = this;
    const [[forward, backward], [ofSources, ofTargets]] = [this.odds, this.meanOdds];
    ofSources.fill(0);
    ofTargets.fill(0);
    for (let i = 0, link = 0; i < source.length; i++) {
      const ofSource = SMOOTHING + (source[i] < 0 ? 0 : sightings[0][source[i]]);
      for (let j = 0; j < target.length; j++, link++) {
        const ofTarget = SMOOTHING + (target[j] < 0 ? 0 : sightings[1][target[j]]);
        // A stem that both sides have counts as having been linked once.
        const together = Math.max(0, counts[slots[link]] - discount) + (source[i] === target[j] ? 1 : 0);
        forward[link] = ((together * totals[1]) / ofTarget + SMOOTHING) / ofSource;
        backward[link] = ((together * totals[0]) / ofSource + SMOOTHING) / ofTarget;
        ofTargets[j] += forward[link] / source.length;
        ofSources[i] += backward[link] / target.length;
      }
    }
  }

  private weigh(stems: Stems, slots: Int32Array): number {
    this.findOdds(stems, slots, DISCOUNTS.weighing);
    let evidence = 0;
    for (let side = 0; side < 2; side++) {
      for (let i = 0; i < stems[side].length; i++) {
        // That a rare word is not accounted for says little.
        const seen = stems[side][i] < 0 ? 0 : this.sightings[side][stems[side][i]];
        const chance = UNEXPLAINED + ((1 - UNEXPLAINED) * 3) / (3 + seen);
        const odds = this.meanOdds[side][i];
        evidence += Math.log(
          Math.min(MOST_ODDS, odds < 1 ? chance + (1 - chance) * odds : UNEXPLAINED + (1 - UNEXPLAINED) * odds),
        );
      }
    }
    return evidence / 2;
  }
}
