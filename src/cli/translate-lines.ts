/** `translate` for plain text, which streams. */
import { DragomanError } from "../base/errors.ts";
import { nameOf } from "../files/bytes.ts";
import { openText, type Source, type TextOptions } from "../files/lines.ts";
import type { Write } from "../files/output.ts";
import type { Translation } from "../text/translation.ts";
import { TextRefused, type TranslateOptions, type Translator } from "../translate/translator.ts";
import { sentencesInParts } from "../worker/large-text.ts";
import type { JobProgress } from "./job-progress.ts";

/** One run of `translate`. */
export interface Job {
  readonly translator: Translator;
  readonly options: TranslateOptions;
  readonly input: Source;
  readonly reading: TextOptions;
  readonly json: boolean;
  readonly write: Write;
  readonly progress: JobProgress;
}

/** The weights of a sentence take thousands of times the room of its text, so only this much is asked for at once. */
const CHARACTERS_WITH_ATTENTION = 1000;
const CHARACTERS_A_WRITE = 65_536;

/** Attention weights become plain lists, with no more digits than anyone can use. */
const asJson = (value: object): string =>
  JSON.stringify(value, (_, each: unknown) =>
    each instanceof Float32Array ? Array.from(each, (weight) => Math.round(weight * 1e5) / 1e5) : each,
  );

/** In order, and none longer than `characters` unless it is one text. */
function* groupsOf(texts: readonly string[], characters: number): Generator<string[]> {
  for (let start = 0, end = 0; start < texts.length; start = end) {
    let length = texts[end++].length;
    while (end < texts.length && length + texts[end].length <= characters) length += texts[end++].length;
    yield texts.slice(start, end);
  }
}

/** Translates texts that start on successive lines after `linesBefore`, and prints their warnings. */
export async function translated(job: Job, texts: readonly string[], linesBefore: number): Promise<Translation[]> {
  const { translator, input, progress } = job;
  const isLong = texts.some((text) => text.length > CHARACTERS_WITH_ATTENTION);
  const options = { ...job.options, attention: job.options.attention && !(isLong && job.options.split) };
  const translations = await translator.translate(texts, options).catch((error: unknown) => {
    if (!(error instanceof TextRefused)) throw error;
    const line = options.format === "html" ? "" : `, line ${linesBefore + error.index + 1}`;
    throw new DragomanError(`${nameOf(input)}${line} ${error.fault}`);
  });
  return translations.map((translation, index) => {
    const warnings = translation.warnings.map((warning) => ({ ...warning, line: linesBefore + index + warning.line }));
    for (const { line, message } of warnings) progress.say(`warning: ${nameOf(input)}, line ${line}: ${message}`);
    // A copy would unpack all the sentences of a large text.
    return Object.assign(translation, { warnings });
  });
}

/** A long text came without its attention weights. Its sentences go through the model again, a few at a time. */
async function* attentionOf(
  { translator, options }: Job,
  source: string,
  translation: Translation,
): AsyncGenerator<readonly object[]> {
  if (translation.attention) return yield translation.attention;
  const tag = /^\s*>>\S+<<\s*/.exec(source)?.[0] ?? "";
  for (const sentences of sentencesInParts(translation)) {
    const sources = sentences.map((sentence) => tag + sentence.source);
    for (const group of groupsOf(sources, CHARACTERS_WITH_ATTENTION)) {
      for (const { attention = [] } of await translator.translate(group, options)) yield attention;
    }
  }
}

export async function writeJson(job: Job, source: string, translation: Translation): Promise<void> {
  const { text, score, confidence, warnings, alternatives } = translation;
  let waiting = asJson({ text, score, confidence, warnings, alternatives }).slice(0, -1);
  async function addList(
    name: string,
    parts: Iterable<readonly object[]> | AsyncIterable<readonly object[]>,
  ): Promise<void> {
    waiting += `,"${name}":[`;
    let count = 0;
    for await (const part of parts) {
      for (const item of part) {
        waiting += (count++ > 0 ? "," : "") + asJson(item);
        if (waiting.length < CHARACTERS_A_WRITE) continue;
        await job.write(waiting);
        waiting = "";
      }
    }
    waiting += "]";
  }
  await addList("sentences", sentencesInParts(translation));
  if (job.options.attention) await addList("attention", attentionOf(job, source, translation));
  await job.write(`${waiting}}\n`);
}

export async function translateLines(job: Job, showsProgress: boolean): Promise<void> {
  const { input, options, write, progress } = job;
  let [linesBefore, end] = [0, "\n"];
  const onProgress = ({ done }: { done: number }): void =>
    progress.show(nameOf(input), "lines", { done: linesBefore + done });
  const watched = showsProgress ? { ...job, options: { ...options, onProgress } } : job;

  for await (const batch of (await openText(input, job.reading)).linesWithEnds()) {
    for (const lines of groupsOf(batch, options.attention ? CHARACTERS_WITH_ATTENTION : Infinity)) {
      const texts = lines.map((line) => line.replace(/\r?\n?$/, ""));
      const translations = await translated(watched, texts, linesBefore);
      progress.clear();
      if (job.json) for (const [i, text] of texts.entries()) await writeJson(job, text, translations[i]);
      else {
        const printed = translations.map(({ text }, i) => {
          end = lines[i].slice(texts[i].length) || end; // the last line may lack one
          return text + end;
        });
        await write(printed.join(""));
      }
      linesBefore += texts.length;
    }
  }
}
