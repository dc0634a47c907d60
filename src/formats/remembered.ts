/** Translating with a memory: what it has needs no model, and what it nearly has may improve on the model. */
import { DragomanError } from "../base/errors.ts";
import type { MemoryMatch, TranslationMemory } from "../memory/memory.ts";
import { type RichText, tidy, writeRich } from "../text/rich.ts";
import type { RichTranslation, Warning } from "../text/translation.ts";
import { withCodesOf } from "./codes.ts";
import type { Passage } from "./format.ts";
import { asRead } from "./reading.ts";

export type Memory = Pick<TranslationMemory, "match"> & Partial<Pick<TranslationMemory, "similar" | "familiarity">>;

export interface Recollection extends RichTranslation {
  /** It is a person's translation of this string, or of one that differs in no word. */
  readonly isFromMemory?: boolean;
}

/** What the model added or left out is added to or left out of a similar match too. */
const CARRIED_OVER = new Set<Warning["kind"]>(["cut", "digits", "missing"]);

/** A memory chooses among the model's best translation and so many others, which its callers ask for. */
export const CHOICES = 7;
/** What a translation's familiarity counts beside its score. */
const FAMILIARITY_WEIGHT = 2;

type Input = string | Passage;
type Choice = RichTranslation["alternatives"][number];

const richOf = (input: Input): RichText => (typeof input === "string" ? [input] : input.text);
const wordsOf = (text: RichText): string => writeRich(asRead(text));
const wordsIn = ({ parts, text }: Choice): string => wordsOf(parts ?? [text]);

/** A memory's text with the source's codes, and its line breaks written as the source's are. */
function partsLike(source: RichText, text: string): RichText | undefined {
  const lineBreak = source.find((part) => typeof part !== "string" && part.reads === "\n") ?? "\n";
  const parts = withCodesOf(asRead(source), text)?.flatMap((part) =>
    typeof part === "string" ? part.split(/(\n)/).map((piece) => (piece === "\n" ? lineBreak : piece)) : [part],
  );
  return parts && tidy(parts);
}

const inputLike = (input: Input, text: string): Input =>
  typeof input === "string" ? text : { ...input, text: partsLike(input.text, text) ?? [text] };

/** `inherited` are warnings about the model's translation, if the match was made with it. */
function recollection(
  input: Input,
  match: MemoryMatch | undefined,
  inherited: readonly Warning[] = [],
): Recollection | undefined {
  const parts = match && partsLike(richOf(input), match.text);
  if (!match || !parts) return undefined;
  const warnings = match.warning ? [{ kind: "memory" as const, line: 1, message: match.warning }, ...inherited] : [];
  const whole = { text: writeRich(parts), score: 0, confidence: match.confidence, warnings, alternatives: [] };
  const sentences = [{ ...whole, source: writeRich(richOf(input)), start: 0 }];
  return { ...whole, sentences, ...(typeof input !== "string" && { parts, isFromMemory: match.kind !== "similar" }) };
}

/** Of the model's translations, the one that is worded most as the memory is. It adds no warning of a fault. */
function mostFamiliar(input: Input, own: RichTranslation, memory?: Memory): RichTranslation {
  const source = richOf(input);
  const familiarity = own.attention ? undefined : memory?.familiarity?.(wordsOf(source));
  if (!familiarity) return own;
  const faultsOf = ({ warnings }: Choice): number => warnings.filter(({ kind }) => kind !== "doubtful").length;
  const { sentences: _, alternatives, ...first } = own;
  const [{ choice }] = [first, ...alternatives.slice(0, CHOICES).filter((other) => faultsOf(other) <= faultsOf(own))]
    .map((choice) => ({ choice, merit: choice.score + FAMILIARITY_WEIGHT * familiarity(wordsIn(choice)) }))
    .sort((a, b) => b.merit - a.merit);
  if (choice === first) return own;
  const others = [first, ...alternatives.filter((other) => other !== choice)];
  const { parts: __, ...whole } = choice;
  const sentences = [{ ...whole, source: writeRich(source), start: 0, alternatives: others }];
  return { ...choice, alternatives: others, sentences };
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
    if (memory && (typeof memory !== "object" || typeof memory.match !== "function")) {
      throw new DragomanError('"memory" must be a TranslationMemory. Make one from pairs, or with readMemory().');
    }
    return memory && recollection(text, memory.match(wordsOf(richOf(text))));
  });
  const unknown = [...texts.keys()].filter((i) => !results[i]);
  for (const [n, translation] of (await translate(unknown)).entries()) results[unknown[n]] = translation;

  const modelled = unknown.flatMap((i) => {
    const own = results[i];
    return typeof own === "object" ? { i, own, matches: memoryFor(i)?.similar?.(wordsOf(richOf(texts[i]))) ?? [] } : [];
  });
  for (let round = 0; ; round++) {
    const open = modelled.filter(({ i, own, matches }) => results[i] === own && round < matches.length);
    if (open.length === 0) break;
    const others = await translateSimilar(open.map(({ i, matches }) => inputLike(texts[i], matches[round].source)));
    for (const [n, { i, own, matches }] of open.entries()) {
      const other = others[n];
      if (typeof other === "string") continue;
      const faults = own.warnings.filter(({ kind }) => CARRIED_OVER.has(kind));
      results[i] = recollection(texts[i], matches[round].improve(wordsIn(own), wordsIn(other)), faults) ?? own;
    }
  }
  for (const { i, own } of modelled) {
    if (results[i] === own) results[i] = mostFamiliar(texts[i], own, memoryFor(i));
  }
  return results as (Recollection | Refusal)[];
}
