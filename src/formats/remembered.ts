/** Translating with a memory: what it has needs no model, and what it nearly has may improve on the model. */
import { DragomanError } from "../base/errors.ts";
import type { MemoryMatch, TranslationMemory } from "../memory/memory.ts";
import { type RichText, tidy, writeRich } from "../text/rich.ts";
import type { RichTranslation, Warning } from "../text/translation.ts";
import { withCodesOf } from "./codes.ts";
import type { Passage } from "./format.ts";
import { asRead } from "./reading.ts";

export type Memory = Pick<TranslationMemory, "match"> & Partial<Pick<TranslationMemory, "nearest">>;

export interface Recollection extends RichTranslation {
  /** It is a person's translation of this string, or of one that differs in no word. */
  readonly isFromMemory?: boolean;
}

type Input = string | Passage;

const richOf = (input: Input): RichText => (typeof input === "string" ? [input] : input.text);
const wordsOf = (text: RichText): string => writeRich(asRead(text));
const wordsIn = ({ parts, text }: RichTranslation): string => wordsOf(parts ?? [text]);

/** A memory's text with the source's codes, and its line breaks written as the source's are. */
function partsLike(source: RichText, text: string): RichText | undefined {
  const lineBreak = source.find((part) => typeof part !== "string" && part.reads === "\n") ?? "\n";
  const parts = withCodesOf(asRead(source), text)?.flatMap((part) =>
    typeof part === "string" ? part.split(/(\n)/).map((piece) => (piece === "\n" ? lineBreak : piece)) : [part],
  );
  return parts && tidy(parts);
}

function recollection(input: Input, match: MemoryMatch | undefined): Recollection | undefined {
  const parts = match && partsLike(richOf(input), match.text);
  if (!match || !parts) return undefined;
  const warnings = match.warning
    ? [{ kind: "memory" as string as Warning["kind"], line: 1, message: match.warning }]
    : [];
  const whole = { text: writeRich(parts), score: 0, confidence: match.confidence, warnings, alternatives: [] };
  const sentences = [{ ...whole, source: writeRich(richOf(input)), start: 0 }];
  return { ...whole, sentences, ...(typeof input !== "string" && { parts, isFromMemory: match.kind !== "similar" }) };
}

/**
 * `translate` is given the indices of the texts that need the model, and `translateSimilar` the memory's sources that
 * are like them. Either may answer for one with a refusal.
 */
export async function withMemory<Refusal extends string = never>(
  texts: readonly Input[],
  memoryFor: (index: number) => Memory | undefined,
  translate: (indices: number[]) => Promise<(RichTranslation | Refusal)[]>,
  translateSimilar: (texts: Input[]) => Promise<(RichTranslation | Refusal)[]>,
): Promise<(Recollection | Refusal)[]> {
  const results = texts.map((text, i): Recollection | Refusal | undefined => {
    const memory = memoryFor(i);
    if (memory && typeof memory.match !== "function") {
      throw new DragomanError('"memory" must be a TranslationMemory. Make one from pairs, or with readMemory().');
    }
    return memory && recollection(text, memory.match(wordsOf(richOf(text))));
  });
  const unknown = [...texts.keys()].filter((i) => !results[i]);
  for (const [n, translation] of (await translate(unknown)).entries()) results[unknown[n]] = translation;

  const near = unknown.flatMap((i) => {
    const [text, own] = [texts[i], results[i]];
    if (typeof own !== "object") return [];
    const match = memoryFor(i)?.nearest?.(wordsOf(richOf(text)));
    if (!match) return [];
    const similar =
      typeof text === "string" ? match.source : { ...text, text: partsLike(text.text, match.source) ?? [match.source] };
    return [{ i, own, match, similar }];
  });
  const translations = near.length > 0 ? await translateSimilar(near.map(({ similar }) => similar)) : [];
  for (const [n, { i, own, match }] of near.entries()) {
    const other = translations[n];
    if (typeof other === "string") continue;
    results[i] = recollection(texts[i], match.improve(wordsIn(own), wordsIn(other))) ?? own;
  }
  return results as (Recollection | Refusal)[];
}
