import { INHERITED, scriptOf } from "./scripts.ts";
import { WORD_MARK } from "./words.ts";

/** The rest of the vocabulary is kept for merges, however many characters the text has. */
const MAX_SHARE_OF_ROOM = 2 / 3;
/** A character must be this common, relative to an average piece: a rarer one would take the place of a better merge. */
const MIN_RELATIVE_COUNT = 0.01;
/** These stay bytes, so that no learned piece holds one and has to be banned from translations. */
const CONTROL = /[\p{Control}\u2028\u2029]/u;
const NONE = -1;

/** The characters that get a piece of their own, commonest first after "▁". The others are spelt in bytes. */
export class Alphabet {
  readonly characters: readonly string[];
  /** By code point. */
  private readonly symbols: Int32Array;
  private readonly scripts: readonly string[];

  /** `room` is the number of pieces that characters and merges share. */
  constructor(counts: ReadonlyMap<string, number>, room: number) {
    const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
    const worthAPiece = [...counts]
      .filter(([character]) => character !== WORD_MARK && !CONTROL.test(character))
      .filter(([, count]) => count >= (MIN_RELATIVE_COUNT * total) / room)
      .sort(([a, countOfA], [b, countOfB]) => countOfB - countOfA || (a < b ? -1 : 1))
      .map(([character]) => character);
    // "▁" is always there: spelt in bytes, it would be decoded as itself and not as a space.
    this.characters = [WORD_MARK, ...worthAPiece].slice(0, Math.ceil(MAX_SHARE_OF_ROOM * room));
    const points = this.characters.map((character) => character.codePointAt(0) ?? 0);
    this.symbols = new Int32Array(points.reduce((a, b) => Math.max(a, b)) + 1).fill(NONE);
    for (const [symbol, point] of points.entries()) this.symbols[point] = symbol;
    this.scripts = this.characters.map((character) => (character === WORD_MARK ? INHERITED : scriptOf(character)));
  }

  /** The stretches of a word that a piece may span, as indices of `characters`: cut at bytes and between scripts. */
  runsOf(word: string): number[][] {
    const runs: number[][] = [[]];
    let runScript = INHERITED;
    for (let i = 0; i < word.length; i++) {
      const point = word.codePointAt(i) ?? 0;
      if (point > 0xffff) i++;
      const symbol = point < this.symbols.length ? this.symbols[point] : NONE;
      if (symbol === NONE) {
        runs.push([]);
        runScript = INHERITED;
        continue;
      }
      const script = this.scripts[symbol];
      if (script !== INHERITED && script !== runScript) {
        if (runScript !== INHERITED) runs.push([]);
        runScript = script;
      }
      runs[runs.length - 1].push(symbol);
    }
    return runs;
  }
}
