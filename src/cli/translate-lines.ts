/** `translate` for plain text, which streams. */
import { Readable } from "node:stream";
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
/** Later lines fill the batch while the last second tries of earlier ones end. */
const GROUPS_AT_ONCE = 4;

/** Lines that were read together, with their ends and without. */
interface Group {
  readonly lines: readonly string[];
  readonly texts: readonly string[];
  readonly linesBefore: number;
}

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

/** The texts start on successive lines after `linesBefore`. */
function started(job: Job, texts: readonly string[], linesBefore: number): Promise<Translation[]> {
  const { translator, input } = job;
  const isLong = texts.some((text) => text.length > CHARACTERS_WITH_ATTENTION);
  const options = { ...job.options, attention: job.options.attention && !(isLong && job.options.split) };
  return translator.translate(texts, options).catch((error: unknown) => {
    if (!(error instanceof TextRefused)) throw error;
    const line = options.format === "html" ? "" : `, line ${linesBefore + error.index + 1}`;
    throw new DragomanError(`${nameOf(input)}${line} ${error.fault}`);
  });
}

function withWarningsSaid({ input, progress }: Job, translations: Translation[], linesBefore: number): Translation[] {
  return translations.map((translation, index) => {
    const warnings = translation.warnings.map((warning) => ({ ...warning, line: linesBefore + index + warning.line }));
    for (const { line, message } of warnings) progress.say(`warning: ${nameOf(input)}, line ${line}: ${message}`);
    // A copy would unpack all the sentences of a large text.
    return Object.assign(translation, { warnings });
  });
}

/** Translates one text, and prints its warnings. */
export async function translated(job: Job, text: string): Promise<Translation> {
  return withWarningsSaid(job, await started(job, [text], 0), 0)[0];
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

async function* groupsIn({ input, reading, options }: Job): AsyncGenerator<Group> {
  let linesBefore = 0;
  for await (const batch of (await openText(input, reading)).linesWithEnds()) {
    for (const lines of groupsOf(batch, options.attention ? CHARACTERS_WITH_ATTENTION : Infinity)) {
      yield { lines, texts: lines.map((line) => line.replace(/\r?\n?$/, "")), linesBefore };
      linesBefore += lines.length;
    }
  }
}

export async function translateLines(job: Job, showsProgress: boolean): Promise<void> {
  const { input, options, write, progress } = job;
  const failed = new AbortController();
  const signal = AbortSignal.any([failed.signal, ...(options.signal ? [options.signal] : [])]);
  let [doneInAll, end] = [0, "\n"];
  async function translate(group: Group): Promise<[Group, Translation[]]> {
    let reported = 0;
    const onProgress = ({ done }: { done: number }): void => {
      [doneInAll, reported] = [doneInAll + done - reported, done];
      progress.show(nameOf(input), "lines", { done: doneInAll });
    };
    const watched = { ...options, signal, ...(showsProgress && { onProgress }) };
    return [group, await started({ ...job, options: watched }, group.texts, group.linesBefore)];
  }

  const groups = Readable.from(groupsIn(job), { highWaterMark: 0 });
  const results: AsyncIterable<[Group, Translation[]]> = groups.map(translate, {
    concurrency: options.attention ? 1 : GROUPS_AT_ONCE,
  });
  try {
    for await (const [{ lines, texts, linesBefore }, found] of results) {
      const translations = withWarningsSaid(job, found, linesBefore);
      progress.clear();
      if (job.json) for (const [i, text] of texts.entries()) await writeJson(job, text, translations[i]);
      else {
        const printed = translations.map(({ text }, i) => {
          end = lines[i].slice(texts[i].length) || end; // the last line may lack one
          return text + end;
        });
        await write(printed.join(""));
      }
    }
  } catch (error) {
    failed.abort();
    // A read that waits for more input would keep the process alive.
    if (typeof input !== "string") process.stdin.destroy();
    throw error;
  }
}
