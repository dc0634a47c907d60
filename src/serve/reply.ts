/** From translations to the reply of /translate. The page imports the types, so this needs nothing from Node. */
import type { Alternative, TranslatedSentence, Translation, Warning } from "../text/translation.ts";
import { type PackedAttention, packAttention } from "./attention.ts";
import type { Detection } from "./detect.ts";

export type ReplyAlternative = Pick<Alternative, "text" | "confidence" | "warnings">;

export interface ReplySentence extends ReplyAlternative, Pick<TranslatedSentence, "source" | "start"> {
  readonly alternatives: readonly ReplyAlternative[];
}

/** A list, with an entry for each text, if the request's `q` was. */
type PerText<Value> = Value | Value[];

export interface TranslateReply {
  readonly translatedText: PerText<string>;
  readonly confidence: PerText<number>;
  readonly detectedLanguage?: PerText<Detection>;
  readonly alternatives?: PerText<string[]>;
  readonly alternativeDetails?: PerText<readonly ReplyAlternative[]>;
  readonly warnings?: PerText<readonly Warning[]>;
  readonly sentences?: PerText<readonly ReplySentence[]>;
  readonly attention?: readonly PackedAttention[];
}

interface Asked {
  readonly list: boolean;
  readonly alternatives: number;
  readonly sentences: boolean;
  readonly attention: boolean;
}

const described = ({ text, confidence, warnings }: Alternative): ReplyAlternative => ({
  text,
  confidence: Number(confidence.toFixed(3)),
  warnings,
});

export function replyOf(results: readonly Translation[], asked: Asked, detected?: Detection[]): TranslateReply {
  const field = <Value>(of: (result: Translation, index: number) => Value): PerText<Value> =>
    asked.list ? results.map(of) : of(results[0], 0);
  const others = ({ alternatives }: Pick<Translation, "alternatives">): ReplyAlternative[] =>
    alternatives.slice(0, asked.alternatives).map(described);
  const sentenceOf = (sentence: TranslatedSentence): ReplySentence => ({
    source: sentence.source,
    start: sentence.start,
    ...described(sentence),
    alternatives: others(sentence),
  });
  const hasOthers = asked.alternatives > 0;
  return {
    translatedText: field(({ text }) => text),
    confidence: field((result) => described(result).confidence),
    detectedLanguage: detected && field((_, i) => detected[i]),
    alternatives: hasOthers ? field((result) => others(result).map(({ text }) => text)) : undefined,
    alternativeDetails: hasOthers ? field(others) : undefined,
    warnings: results.some(({ warnings }) => warnings.length > 0) ? field(({ warnings }) => warnings) : undefined,
    sentences: asked.sentences ? field(({ sentences }) => sentences.map(sentenceOf)) : undefined,
    attention: asked.attention ? packAttention(results[0].attention ?? []) : undefined,
  };
}
