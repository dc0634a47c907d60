/** Translating a file's spans: each text once, from a memory if it can be, and never with a code lost. */

import { inOverlappingParts, summedProgress } from "../base/pacing.ts";
import { standardCode } from "../languages/language.ts";
import { TextFault } from "../text/fault.ts";
import type { TextOptions } from "../text/options.ts";
import { type RichText, writeRich } from "../text/rich.ts";
import type { RichTranslation, Warning } from "../text/translation.ts";
import { calendarNames } from "./calendar.ts";
import { faultOf } from "./codes.ts";
import type { Passage, Span } from "./format.ts";
import { CHOICE } from "./icu/sign.ts";
import { CHOICES, type Memory, type Recollection, withMemory } from "./remembered.ts";

interface CallOptions extends TextOptions {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: { readonly done: number; readonly total: number }) => void;
}

/** A `Translator`, or anything else that can do this much. */
export interface PassageTranslator {
  readonly languages?: { readonly source: string; readonly target: string };
  /** @internal */
  translatePassages(texts: readonly (string | Passage)[], options: CallOptions): Promise<RichTranslation[]>;
}

export interface SpanOptions extends Omit<CallOptions, "format" | "split" | "attention" | "alternatives"> {
  /** Translations to use in place of the model's. */
  readonly memory?: Memory;
}

/** It has either a `text` or the `fault` for which it has none. */
export interface Outcome {
  readonly text?: RichText;
  readonly fault?: string;
  readonly confidence: number;
  readonly warnings: readonly Warning[];
  readonly isFromMemory?: boolean;
}

/**
 * A call has at most so many texts, or so many characters. Two such fill a batch. In a larger one, a book's longest
 * sentences would run all together, and their keys and values are most of its memory.
 */
const CALL = { texts: 512, characters: 10_000 };
/** A second try searches more widely, and looks at every result. */
const RETRY = { beam: 6, alternatives: 5 };

const passageOf = ({ text, syntax }: Passage): Passage => (syntax ? { text, syntax } : { text });
const failure = (fault: string): Outcome => ({ fault, confidence: 0, warnings: [] });

/** A string may be ICU without saying so, and there "l'{item}" hides the argument. This apostrophe is right anywhere. */
const withCurlyApostrophes = (text: RichText): RichText =>
  text.map((part, i) => {
    if (typeof part !== "string") return part;
    const next = writeRich(text.slice(i + 1, i + 2)).slice(0, 2);
    return (part + next).replace(/(?<=\p{L})'(?=\{\w)/gu, "’").slice(0, part.length);
  });

function outcomeOf(source: Passage, translation: Recollection | string): Outcome {
  if (typeof translation === "string") return failure(translation);
  const faults: string[] = [];
  const { isFromMemory } = translation;
  const isMessage = source.syntax !== undefined || CHOICE.test(writeRich(source.text));
  for (const { parts, text, confidence, warnings } of [translation, ...translation.alternatives]) {
    const own = parts ?? [text];
    const fault = faultOf(source.text, own, isMessage);
    if (fault) faults.push(fault);
    else
      return { text: isMessage || isFromMemory ? own : withCurlyApostrophes(own), confidence, warnings, isFromMemory };
  }
  return failure(faults[0]);
}

/** What is wrong with one text, if the error is about no more than that. A worker's error has it as `fault`. */
function refusalIn(error: unknown): string | undefined {
  if (error instanceof TextFault) return error.message;
  return error instanceof Error && "fault" in error && typeof error.fault === "string" ? error.fault : undefined;
}

/** One text that is refused must not fail the others, so a list that holds one is tried in halves. */
async function translateEach(
  translator: PassageTranslator,
  passages: readonly (string | Passage)[],
  options: CallOptions,
): Promise<(RichTranslation | string)[]> {
  try {
    return passages.length === 0 ? [] : await translator.translatePassages(passages, options);
  } catch (error) {
    const refusal = refusalIn(error);
    if (refusal === undefined) throw error;
    if (passages.length === 1) return [`The string ${refusal}`];
    const [middle, quietly] = [passages.length >> 1, { ...options, onProgress: undefined }];
    const first = await translateEach(translator, passages.slice(0, middle), quietly);
    return [...first, ...(await translateEach(translator, passages.slice(middle), quietly))];
  }
}

/** A text gets a second try if its translation may not be written. */
async function withSecondTries(
  translator: PassageTranslator,
  passages: readonly Passage[],
  translations: readonly (Recollection | string)[],
  options: CallOptions,
): Promise<Outcome[]> {
  const outcomes = translations.map((translation, i) => outcomeOf(passages[i], translation));
  const faulty = translations.flatMap((translation, i) =>
    typeof translation !== "string" && outcomes[i].fault ? i : [],
  );
  const again = faulty.map((i) => passages[i]);
  // Sampling takes no beam, and draws more samples instead.
  const retry = { ...options, ...RETRY, ...(options.sample && { beam: options.beam }) };
  for (const [n, wider] of (await translateEach(translator, again, retry)).entries()) {
    outcomes[faulty[n]] = outcomeOf(again[n], wider);
  }
  return outcomes;
}

/** A memory has one translation for a text, but a language may have several plural forms for it. */
function ambiguousTexts(spans: readonly Span[]): Set<string> {
  const samples = new Map<string, string>();
  const ambiguous = new Set<string>();
  for (const { text } of spans.filter(({ isDerived }) => !isDerived)) {
    const sample = text.map((part) => (typeof part === "string" ? "" : (part.sample ?? ""))).join("");
    if (sample === "") continue;
    const written = writeRich(text);
    if ((samples.get(written) ?? sample) !== sample) ambiguous.add(written);
    samples.set(written, sample);
  }
  return ambiguous;
}

/** In small letters. */
function termsIn({ doNotTranslate = [], glossary = {} }: TextOptions): Set<string> {
  const terms = [...doNotTranslate, ...(glossary instanceof Map ? glossary.keys() : Object.keys(glossary))];
  return new Set(terms.map((term) => term.toLowerCase()));
}

/** One outcome for each span. Progress counts the texts that differ. */
export async function translateSpans(
  translator: PassageTranslator,
  spans: readonly Span[],
  { memory, onProgress, ...options }: SpanOptions,
): Promise<Outcome[]> {
  const identities = spans.map((span) => JSON.stringify([passageOf(span), memory && span.isDerived]));
  const distinct = [...new Map(identities.map((identity, i) => [identity, spans[i]]))];
  const ambiguous = memory && ambiguousTexts(spans);
  const outcomes = new Map<string, Outcome>();
  const newProgress = summedProgress((done) => onProgress?.({ done, total: distinct.length }));
  const weightOf = ([, { text }]: [string, Span]): number =>
    Math.max(1 / CALL.texts, writeRich(text).length / CALL.characters);

  await inOverlappingParts(distinct, weightOf, async (part) => {
    options.signal?.throwIfAborted();
    const report = newProgress();
    const passages = part.map(([, span]) => passageOf(span));
    const translations = await withMemory(
      passages,
      (i) => (part[i][1].isDerived || ambiguous?.has(writeRich(passages[i].text)) ? undefined : memory),
      (indices) =>
        translateEach(
          translator,
          indices.map((i) => passages[i]),
          {
            ...options,
            ...(memory && { alternatives: CHOICES }),
            onProgress: ({ done }) => report(part.length - indices.length + done),
          },
        ),
      (similar) => translateEach(translator, similar, options),
    );
    const results = await withSecondTries(translator, passages, translations, options);
    for (const [i, [identity]] of part.entries()) outcomes.set(identity, results[i]);
    report(part.length);
  });
  const { source = translator.languages?.source ?? "en", target = translator.languages?.target ?? "" } = options;
  const texts = spans.map(({ text }) => text);
  const names = calendarNames(texts, standardCode(source), standardCode(target));
  const terms = termsIn(names.length > 0 ? options : {});
  return identities.map((identity, i) => {
    const [outcome, name] = [outcomes.get(identity) as Outcome, names[i]];
    const isOpen = name && !outcome.isFromMemory && !terms.has(writeRich(texts[i]).toLowerCase());
    return isOpen ? { text: [name], confidence: 1, warnings: [] } : outcome;
  });
}
