/** The second stage: the teacher translates what the sample still lacks. */
import { rm } from "node:fs/promises";
import { counted, formatDuration, formatNumber } from "../base/wording.ts";
import { withoutControls } from "../text/controls.ts";
import type { Translation, Warning } from "../text/translation.ts";
import type { Job } from "./job.ts";
import { doubtAbout } from "./pairs/doubts.ts";
import type { Teacher } from "./teacher.ts";
import { appendTranslations, readSample, type Taught } from "./translations.ts";
import { linesOf, writeLines } from "./working-files.ts";

/** In docs/benchmarks.md it gains what a wider one does, at under two thirds of the cost. */
export const DEFAULT_BEAM = 2;

/** While one call's last sentences end, the other keeps the batches full. A kill loses both. */
const CALLS_AT_ONCE = 2;
const SECONDS_A_CALL = 5;
/** Together the fewest fill a CPU's batch, and the most a GPU's. */
const SENTENCES_A_CALL = { fewest: 64, most: 8192 };
/** After this many, a teacher that mostly fails is not just unlucky. */
const TRIAL = 200;

export interface Clock {
  /** What the teacher has spent on this sample before. */
  readonly seconds: number;
  save(seconds: number): Promise<void>;
}

function taughtOf(source: string, { text, confidence, warnings }: Translation): Taught {
  // A letter that the teacher lacks is mostly guessed right. Without those words, T5's student would never meet "Öl".
  const isMended = ({ kind, item }: Warning): boolean => kind === "unknown" && !!item && text.includes(item);
  const kinds = [...new Set(warnings.filter((warning) => !isMended(warning)).map(({ kind }) => kind))];
  const sound = { source, target: withoutControls(text), confidence: Math.floor(1000 * confidence) / 1000 };
  return kinds.length > 0 ? { ...sound, warnings: kinds } : sound;
}

/** Gives how many of the first `size` sentences have a translation in the end. */
export async function teach(job: Job, size: number, teacher: Teacher, clock: Clock): Promise<number> {
  const { files, notify } = job;
  const { teacherMinutes = Infinity } = job.options;
  async function* untranslated(): AsyncGenerator<string[]> {
    for await (const batch of readSample(job, size)) yield batch.filter((each) => typeof each === "string");
  }
  try {
    const { lines: lacking } = await writeLines(files.waiting, untranslated());
    const known = size - lacking;
    if (known > 0) notify(`Reusing the translations of ${counted(known, "sentence")}.`);
    const secondsLeft = 60 * teacherMinutes - clock.seconds;
    const done = lacking > 0 && secondsLeft > 0 ? await translateWaiting(job, lacking, teacher, clock) : 0;
    if (done < lacking) {
      notify(
        `The teacher's minutes are spent, with ${formatNumber(known + done)} of ${counted(size, "sentence")} translated.`,
      );
    }
    return known + done;
  } finally {
    await rm(files.waiting, { force: true });
  }
}

async function translateWaiting(job: Job, total: number, teacher: Teacher, clock: Clock): Promise<number> {
  const { files, languages, notify } = job;
  const { teacherMinutes = Infinity, beam = DEFAULT_BEAM, minConfidence, signal, onProgress } = job.options;
  const translator = await teacher.open();
  notify(
    `Translating ${teacherMinutes < Infinity ? "up to " : ""}${counted(total, "sentence")} with ${teacher.name}, at beam ${beam}.`,
  );
  const startedAt = performance.now();
  const seconds = (): number => (performance.now() - startedAt) / 1000;
  const secondsAllowed = 60 * teacherMinutes - clock.seconds;
  let [done, doubtful] = [0, 0];

  async function* calls(): AsyncGenerator<string[]> {
    const { fewest, most } = SENTENCES_A_CALL;
    let [call, wanted]: [string[], number] = [[], fewest];
    for await (const lines of linesOf(files.waiting)) {
      for (const line of lines) {
        if (call.push(line) < wanted) continue;
        yield call;
        if (seconds() >= secondsAllowed) return;
        call = [];
        wanted = Math.min(most, Math.max(fewest, (SECONDS_A_CALL * done) / seconds() || 0));
      }
    }
    if (call.length > 0) yield call;
  }

  async function save(translations: readonly Taught[]): Promise<void> {
    await appendTranslations(files.translations, translations);
    await clock.save(clock.seconds + seconds());
    const isOnTrial = done < TRIAL;
    done += translations.length;
    if (isOnTrial) doubtful += translations.filter((each) => doubtAbout(each, minConfidence)).length;
    if (isOnTrial && done >= TRIAL && doubtful > done / 2) {
      notify(
        `${formatNumber(doubtful)} of the first ${formatNumber(done)} translations are too doubtful to learn from. ` +
          `Check that the text's language is ${languages.source}, and that the teacher is good at it.`,
      );
    }
    const secondsLeft = Math.max(0, Math.min(((total - done) * seconds()) / done, secondsAllowed - seconds()));
    onProgress?.({ stage: "translating", done, total, secondsLeft });
  }

  // A loop that is left by an error closes the generator, for the other loop too.
  const waiting = calls();
  let saving = Promise.resolve();
  async function takeCalls(): Promise<void> {
    for await (const sources of waiting) {
      signal?.throwIfAborted();
      const translations = await translator.translate(sources, { ...languages, beam, signal });
      saving = saving.then(() => save(sources.map((source, i) => taughtOf(source, translations[i]))));
      await saving;
    }
  }
  for (const result of await Promise.allSettled(Array.from({ length: CALLS_AT_ONCE }, takeCalls))) {
    if (result.status === "rejected") throw result.reason;
  }
  notify(`Translated ${counted(done, "sentence")} in ${formatDuration(seconds())}.`);
  return done;
}
