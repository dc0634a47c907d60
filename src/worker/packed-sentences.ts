import type { TranslatedSentence, Translation, Warning } from "../text/translation.ts";

const NUMBERS_A_SENTENCE = 8;

/** The sentences of a piece of text, as places in it. As objects, short ones take ten times the room of their words. */
export class PackedSentences {
  private readonly numbers: Float64Array;
  private readonly warnings: Warning[] = [];
  /** By index, what the numbers cannot say of the few sentences that have it. */
  private readonly rest = new Map<number, Pick<TranslatedSentence, "source" | "alternatives">>();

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
      if (at < 0 || alternatives.length > 0) this.rest.set(i, { source, alternatives });
      const places = [at, searched, offset + start, offset + start + text.length];
      const ownWarnings = [this.warnings.length, this.warnings.push(...warnings)];
      this.numbers.set([...places, ...ownWarnings, score, confidence], NUMBERS_A_SENTENCE * i);
    }
  }

  unpacked(translation: string): TranslatedSentence[] {
    return Array.from({ length: this.numbers.length / NUMBERS_A_SENTENCE }, (_, i) => {
      const [from, to, start, end, first, last, score, confidence] = this.numbers.subarray(NUMBERS_A_SENTENCE * i);
      const [source, text] = [this.piece.slice(from, to), translation.slice(start, end)];
      const warnings = this.warnings.slice(first, last);
      return { source, start, text, score, confidence, warnings, alternatives: [], ...this.rest.get(i) };
    });
  }
}
