/** Translating with a memory: what it has needs no model, and what it nearly has competes with the model. */
import { DragomanError } from "../base/errors.ts";
import type { TranslationMemory } from "../memory/memory.ts";
import { writeRich } from "../text/rich.ts";
import type { RichTranslation, Warning } from "../text/translation.ts";
import { withCodesOf } from "./codes.ts";
import type { Passage } from "./format.ts";

export type Memory = Pick<TranslationMemory, "match">;

export interface Recollection extends RichTranslation {
  readonly isFromMemory?: boolean;
}

function recalled(input: string | Passage, memory: Memory): { translation: Recollection; isSure: boolean } | undefined {
  if (typeof memory.match !== "function") {
    throw new DragomanError('"memory" must be a TranslationMemory. Make one from pairs, or with readMemory().');
  }
  const rich = typeof input === "string" ? [input] : input.text;
  const source = writeRich(rich);
  const match = memory.match(source);
  const parts = match && withCodesOf(rich, match.text);
  if (!match || !parts) return undefined;
  const warnings = match.warning
    ? [{ kind: "memory" as string as Warning["kind"], line: 1, message: match.warning }]
    : [];
  const whole = { text: match.text, score: 0, confidence: match.confidence, warnings, alternatives: [] };
  const sentences = [{ ...whole, source, start: 0 }];
  return {
    translation: { ...whole, sentences, ...(typeof input !== "string" && { parts, isFromMemory: true }) },
    isSure: match.kind !== "similar",
  };
}

/** `translate` is given the indices of the texts that need the model. It may answer for one with a refusal. */
export async function withMemory<Refusal extends string = never>(
  texts: readonly (string | Passage)[],
  memoryFor: (index: number) => Memory | undefined,
  translate: (indices: number[]) => Promise<(RichTranslation | Refusal)[]>,
): Promise<(Recollection | Refusal)[]> {
  const found = texts.map((text, i) => {
    const memory = memoryFor(i);
    return memory && recalled(text, memory);
  });
  const translations = await translate([...texts.keys()].filter((i) => !found[i]?.isSure));
  let next = 0;
  return found.map((match) => {
    if (match?.isSure) return match.translation;
    const own = translations[next++];
    return match && match.translation.confidence > (typeof own === "string" ? 0 : own.confidence)
      ? match.translation
      : own;
  });
}
