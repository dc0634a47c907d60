/** Where one language's new strings come from: a translation that has moved, a memory, or the model. */
import { readFile } from "node:fs/promises";
import { DragomanError } from "../base/errors.ts";
import { VERSION } from "../base/version.ts";
import { statOf } from "../files/output.ts";
import type { Span } from "../formats/format.ts";
import type { Outcome, PassageTranslator, SpanOptions } from "../formats/translate-spans.ts";
import type { Note } from "./lock.ts";
import type { LocalizeOptions } from "./options.ts";
import { hashOf, type Row, readingOf } from "./plan.ts";
import type { TargetLanguage } from "./targets.ts";

/** Below this confidence a translation is doubtful. */
const SOUND = 0.5;

export const glossariesOf = ({ glossary = [] }: LocalizeOptions, { spelling }: TargetLanguage): string[] =>
  glossary.map((path) => path.replaceAll("{lang}", spelling));

export const memoryPathsOf = ({ memory = [] }: LocalizeOptions, { spelling }: TargetLanguage): string[] =>
  memory.flatMap((corpus) => (typeof corpus === "string" ? corpus.replaceAll("{lang}", spelling) : []));

function samplingIn({ sample, temperature, topK, seed }: LocalizeOptions): Partial<SpanOptions> {
  return { sample, temperature, topK, seed };
}

/** A hash of what a machine's translation depends on. It is the same on every computer. */
export async function settingsOf(options: LocalizeOptions, language: TargetLanguage): Promise<string> {
  const { model, source, beam, alpha, maxLength, precision, doNotTranslate, protect } = options;
  const terms = await Promise.all(glossariesOf(options, language).map((path) => readFile(path).then(hashOf, () => "")));
  const memories = await Promise.all(memoryPathsOf(options, language).map(async (path) => (await statOf(path))?.size));
  const search = [beam, alpha, maxLength, precision, doNotTranslate, protect?.map(String)];
  const { ensemble, shortlist, sample } = options;
  const rare = ensemble || shortlist !== undefined || sample ? [ensemble, shortlist, samplingIn(options)] : [];
  return hashOf(JSON.stringify([VERSION, model, source, language.tag, search, terms, memories, ...rare]));
}

export function noteFrom({ fault, confidence, warnings }: Outcome, settings: string): Note {
  if (fault !== undefined) return { failedWith: settings, warnings: [fault] };
  const messages = [...new Set(warnings.filter(({ kind }) => kind !== "doubtful").map(({ message }) => message))];
  if (confidence >= SOUND && warnings.length === 0) return {};
  return { confidence: Math.round(confidence * 100) / 100, ...(messages.length > 0 && { warnings: messages }) };
}

/** What people have translated in the project. */
const pairsIn = (rows: readonly Row[]): [string, string][] =>
  rows.flatMap(({ state, entry, source, target }): [string, string][] => {
    if (state !== "current" || !entry?.by || !source?.span || !target || source.hash === target.hash) return [];
    if (source.span.isDerived || target.span?.translation?.isDraft) return [];
    return [[readingOf(source.text), readingOf(target.text)]];
  });

/** A glossary that names no languages is for one of them. */
export async function checkGlossaries({ glossary = [], encoding }: LocalizeOptions): Promise<void> {
  for (const path of glossary.filter((each) => !each.includes("{lang}"))) {
    const { languagesOfGlossary } = await import("../corpus/glossary.ts");
    if (!(await statOf(path)) || (await languagesOfGlossary(path, { encoding }))) continue;
    throw new DragomanError(
      `${path} names no languages, so its terms would go into all of them. ` +
        "Head its columns with their codes, or keep a file for each, as in --glossary 'terms.{lang}.csv'.",
    );
  }
}

export type Translate = (spans: readonly Span[], onProgress: SpanOptions["onProgress"]) => Promise<Outcome[]>;

/** The readers of glossaries and memories are loaded here, since a run with nothing to do must be quick. */
export async function prepare(
  translator: PassageTranslator,
  options: LocalizeOptions,
  language: TargetLanguage,
  projectRows: readonly Row[],
): Promise<Translate> {
  const { source, beam, alpha, maxLength, doNotTranslate, protect, encoding, signal, onNotice } = options;
  const languages = { source: source ?? "en", target: language.tag };
  const [{ readGlossary }, { readMemory }, { translateSpans }] = await Promise.all([
    import("../corpus/glossary.ts"),
    import("../corpus/memory.ts"),
    import("../formats/translate-spans.ts"),
  ]);
  const glossary = await readGlossary(glossariesOf(options, language), { languages, encoding, onNotice });
  const corpora = options.memory ?? [];
  const memory = (await readMemory(corpora, languages, { encoding, onNotice })).add(pairsIn(projectRows));
  const search = { source, target: language.tag, beam, alpha, maxLength, ...samplingIn(options) };
  const shared = { ...search, doNotTranslate, protect, glossary, memory, signal };
  return (spans, onProgress) => translateSpans(translator, spans, { ...shared, onProgress });
}
