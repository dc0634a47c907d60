import type { AttentionMaps } from "../model/attention-maps.ts";
import type { TextOptions } from "./options.ts";
import type { RichText } from "./rich.ts";

export interface Alternative {
  readonly text: string;
  /** The log-probability over the length penalty, summed over the text's sentences: 0 at best. */
  readonly score: number;
  /** From 0 to 1: how likely the translation is to be sound. Below 0.5 it is doubtful. */
  readonly confidence: number;
  readonly warnings: readonly Warning[];
}

export interface Warning {
  /**
   * - `cut`: the output reached its length limit.
   * - `digits`: the numbers of the output are not those of the input.
   * - `loop`: the model repeated itself.
   * - `placed`: the model lost a placeholder or term, which was put back where it seemed to belong.
   * - `split`: a sentence was too long, and was translated in parts.
   * - `unknown`: the model wrote its unknown token, and the letter for it is a guess or is missing.
   * - `untranslated`: some text was copied as it stands.
   */
  readonly kind: "cut" | "digits" | "loop" | "placed" | "split" | "unknown" | "untranslated";
  /** The line of the text on which the sentence starts, from 1. */
  readonly line: number;
  readonly message: string;
  /** What it is about, as that stands in the text or in its translation: a number, a name, or a sentence's start. */
  readonly item?: string;
}

/** A warning before its line is known. */
export type Fault = Omit<Warning, "line">;

/** One sentence as the model read and wrote it. Both lists of subwords close with the end token, if there was one. */
export interface SentenceAttention extends AttentionMaps {
  readonly source: readonly string[];
  readonly target: readonly string[];
}

export interface TranslatedSentence extends Alternative {
  /** The sentence as it stands in the input. */
  readonly source: string;
  /** Where its `text` starts in that of the whole translation. */
  readonly start: number;
  /** Other translations of this sentence alone, best first. */
  readonly alternatives: readonly Alternative[];
}

export interface Translation extends Alternative {
  /** Other translations, best first. Each differs from `text` and from the others. */
  readonly alternatives: readonly Alternative[];
  /** In order. What lies between them was copied. */
  readonly sentences: readonly TranslatedSentence[];
  /** With `attention: true`: one for each sentence that went through the model, in order. */
  readonly attention?: readonly SentenceAttention[];
}

/** The translation of a rich text also has `parts`, of which its `text` is the written form. */
export interface RichTranslation extends Translation {
  readonly parts?: RichText;
  readonly alternatives: readonly (Alternative & { readonly parts?: RichText })[];
}

/** A sentence with its translations, best first, or what stands between two sentences. */
export interface Piece {
  readonly source?: string;
  readonly candidates: readonly Pick<Alternative, "text" | "score">[];
  readonly warnings: readonly Warning[];
  readonly attention?: SentenceAttention;
}

export function assemble(pieces: readonly Piece[], { alternatives = 0, attention }: TextOptions): Translation {
  const best = pieces.map(({ candidates }) => candidates[0]);
  const bestTexts = best.map(({ text }) => text);
  const score = best.reduce((sum, candidate) => sum + candidate.score, 0);

  // An alternative changes one sentence.
  const changes = pieces.flatMap(({ candidates }, piece) =>
    candidates
      .filter(({ text }, rank) => rank > 0 && candidates.findIndex((other) => other.text === text) === rank)
      .map((candidate) => ({ piece, text: candidate.text, score: score - best[piece].score + candidate.score })),
  );
  changes.sort((a, b) => b.score - a.score).splice(alternatives);

  // A line gets each kind of warning once, however many parts it has. But every word that may lack a letter is named.
  const warnings = new Map<string, Warning>();
  for (const warning of pieces.flatMap((piece) => piece.warnings)) {
    const key = `${warning.line} ${warning.kind === "unknown" ? warning.message : warning.kind}`;
    if (!warnings.has(key)) warnings.set(key, warning);
  }
  let start = 0;
  const sentences = pieces.flatMap(({ source, candidates, warnings }) => {
    const [first, ...alternatives] = candidates.map((each) => ({
      ...each,
      warnings,
      confidence: Math.exp(each.score / 10),
    }));
    start += first.text.length;
    return source === undefined ? [] : [{ ...first, source, start: start - first.text.length, alternatives }];
  });
  const confidence = sentences.reduce((least, each) => Math.min(least, each.confidence), 1);
  return {
    text: bestTexts.join(""),
    ...{ score, confidence, sentences },
    alternatives: changes.map(({ piece, text, score }) => ({
      text: bestTexts.with(piece, text).join(""),
      score,
      confidence,
      warnings: [...warnings.values()],
    })),
    warnings: [...warnings.values()],
    ...(attention && { attention: pieces.flatMap((piece) => piece.attention ?? []) }),
  };
}
