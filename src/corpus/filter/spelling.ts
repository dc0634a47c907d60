/** How likely a word is in a language that is known only from some of its words. */
import { scramble } from "../../base/random.ts";

const SLOTS = 2 ** 18;
const EDGE = 0x20;
/** How many sightings of a context count as much as the shorter context's estimate. */
const SMOOTHING = 4;
/** A letter that was never seen is taken to be one of this many. */
const LETTERS = 4096;

const slotOf = (order: number, before: number, last: number, letter: number): number =>
  scramble(Math.imul(scramble(Math.imul(before, 0x10001) + last + (order << 24)), 31) + letter) & (SLOTS - 1);

/** Letter n-grams up to `order`, counted by hash, so that any number of words takes the same memory. */
export class Spelling {
  private readonly counts = new Float32Array(SLOTS);

  constructor(private readonly order: 1 | 3) {}

  add(word: string): void {
    this.forEachGram(word, (context, gram) => {
      this.counts[context]++;
      this.counts[gram]++;
    });
  }

  logProbability(word: string): number {
    const { counts, order } = this;
    let [sum, probability] = [0, 1 / LETTERS];
    this.forEachGram(word, (context, gram, length) => {
      probability = (Math.min(counts[gram], counts[context]) + SMOOTHING * probability) / (counts[context] + SMOOTHING);
      if (length < order) return;
      sum += Math.log(probability);
      probability = 1 / LETTERS;
    });
    return sum;
  }

  /** For each letter and for the word's end, from the shortest n-gram to the longest. */
  private forEachGram(word: string, take: (context: number, gram: number, length: number) => void): void {
    let [before, last] = [EDGE, EDGE];
    for (let i = 0; i <= word.length; i++) {
      const letter = i < word.length ? word.charCodeAt(i) : EDGE;
      for (let length = 1; length <= this.order; length++) {
        const [a, b] = [length > 2 ? before : 0, length > 1 ? last : 0];
        take(slotOf(length, a, b, 0), slotOf(length, a, b, letter), length);
      }
      before = last;
      last = letter;
    }
  }
}
