import { type BleuOptions, bleu } from "./bleu.ts";
import { chrf } from "./chrf.ts";
import type { References } from "./input.ts";
import { isPaperStyle } from "./tokenizers.ts";

export interface Scores {
  readonly bleu: number;
  /** Only on the paper's tokenized, compound-split BLEU, which cannot be compared with sacreBLEU's. */
  readonly bleuStyle?: "paper";
  readonly chrf: number;
  /** BLEU's. */
  readonly signature: string;
  readonly chrfSignature: string;
}

export function scoresOf(hypotheses: readonly string[], references: References, options: BleuOptions): Scores {
  const words = bleu(hypotheses, references, options);
  const characters = chrf(hypotheses, references, options);
  return {
    bleu: words.score,
    ...(isPaperStyle(options.tokenize) && { bleuStyle: "paper" }),
    chrf: characters.score,
    signature: words.signature,
    chrfSignature: characters.signature,
  };
}
