import type { TranslatedSentence, Translation } from "../text/translation.ts";

const NUMBERS_A_SENTENCE = 6;

/** The sentences of a piece of text, as places in it. As objects, short ones take ten times the room of their words. */
export class PackedSentences {
  private readonly numbers: Float64Array;
  /** By index, what the numbers cannot say of the few sentences that have it. */
  private readonly rest = new Map<number, Partial<TranslatedSentence>>();

  /** `offset` is where the piece's translation starts in that of the whole text. */
  constructor(
    { sentences }: Translation,
    private readonly piece: string,
    offset: number,
  ) {
    this.numbers = new Float64Array(NUMBERS_A_SENTENCE * sentences.length);
    let searched = 0;
    for (const [i, { source, start, text, score, confidence, warnings, alternatives }] of sentences.entries()) {
      const at = piece.indexOf(source, searched);
      if (at >= 0) searched = at + source.length;
      this.numbers.set([at, source.length, offset + start, text.length, score, confidence], NUMBERS_A_SENTENCE * i);
      if (at < 0 || alternatives.length > 0) this.rest.set(i, { source, warnings, alternatives });
      else if (warnings.length > 0) this.rest.set(i, { warnings });
    }
  }

  unpacked(translation: string): TranslatedSentence[] {
    return Array.from({ length: this.numbers.length / NUMBERS_A_SENTENCE }, (_, i) => {
      const [at, sourceLength, start, length, score, confidence] = this.numbers.subarray(NUMBERS_A_SENTENCE * i);
      const [source, text] = [this.piece.slice(at, at + sourceLength), translation.slice(start, start + length)];
      return { source, start, text, score, confidence, warnings: [], alternatives: [], ...this.rest.get(i) };
    });
  }
}
