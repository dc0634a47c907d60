import { type BleuOptions, bleu } from "./bleu.ts";
import { chrf } from "./chrf.ts";
import type { References } from "./input.ts";

export interface Scores {
  readonly bleu: number;
  readonly chrf: number;
  /** BLEU's. */
  readonly signature: string;
  readonly chrfSignature: string;
}

export function scoresOf(hypotheses: readonly string[], references: References, options: BleuOptions): Scores {
  const words = bleu(hypotheses, references, options);
  const characters = chrf(hypotheses, references, options);
  return { bleu: words.score, chrf: characters.score, signature: words.signature, chrfSignature: characters.signature };
}
