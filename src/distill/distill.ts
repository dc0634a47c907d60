/** Sequence-level knowledge distillation (Kim and Rush, 2016): a small student learns a large teacher's translations. */
import { existsSync } from "node:fs";
import { rm, statfs } from "node:fs/promises";
import { DragomanError } from "../base/errors.ts";
import { counted, formatSize } from "../base/wording.ts";
import { lockFolder } from "../train/run/lock.ts";
import type { TrainResult } from "../train/train.ts";
import { type Job, jobOf } from "./job.ts";
import type { DistillOptions } from "./options.ts";
import { describeCounts, type PairCounts, PairWriter } from "./pairs/write.ts";
import { DistillRecord, findRecord } from "./record.ts";
import { addRound, differences, inputsOfOptions, type Round, roundsIn } from "./rounds.ts";
import { checkStudent, publish, trainStudent } from "./student.ts";
import { teach } from "./teach.ts";
import { Teacher } from "./teacher.ts";
import { fingerprintOfTexts, writeSentences } from "./text/sentences.ts";
import { sha256Of, type Written } from "./working-files.ts";

export interface DistillResult extends TrainResult {
  /** `out`, which holds the student in int8 with its shortlist. */
  readonly model: string;
  /** The student's training run: its weights in float32, its log and its report. */
  readonly run: string;
  readonly pairs: PairCounts;
}

/**
 * Has a teacher translate raw text, and trains a small, fast student on the result. The same call again resumes, and
 * one with more text or other settings reuses the translations.
 */
export async function distill(options: DistillOptions): Promise<DistillResult> {
  const job = jobOf(options);
  // A folder that holds something else is refused before even a lock is put in it.
  await findRecord(options.out);
  const unlock = await lockFolder(options.out, job.notify);
  try {
    const { round, record } = await prepareRound(job);
    const { folder, counts } = round;
    // The real pairs were filtered on their way in. Among variations, the filter could not tell false pairs from true.
    const trained = await trainStudent({ ...job, options: { ...options, filter: false } }, folder);
    await publish(job, folder, trained, counts.kept + counts.real, record);
    return { ...trained, model: options.out, run: trained.model, pairs: counts };
  } finally {
    unlock();
  }
}

/** All that comes before training. The folder must be locked. */
export async function prepareRound(job: Job): Promise<{ round: Round; record: DistillRecord }> {
  const { options, files, notify } = job;
  const teacher = new Teacher(job);
  const record = await DistillRecord.open(job, { name: teacher.name, fingerprint: await teacher.fingerprint() });
  const [rounds, chosen] = [await roundsIn(options.out), inputsOfOptions(job)];
  // New translations may be another teacher's, and a round knows only their number.
  if (rounds.length > 0 && !record.isUnderWay) {
    throw new DragomanError(
      `${files.translations} is missing, and ${rounds[0].folder} was made from it. Put it back, or name another folder.`,
    );
  }
  const clearDraft = (): Promise<void> => rm(files.nextRound, { recursive: true, force: true });
  try {
    // Whatever can be refused is, before the long work. A resume no longer needs the model that it started from.
    const texts = await fingerprintOfTexts(job);
    if (options.from === undefined || !rounds.some(({ inputs }) => inputs.from === chosen.from))
      await checkStudent(job);
    if (!record.isUnderWay) await teacher.open();
    await clearDraft();
    const writer = new PairWriter(job, files.nextRound);
    const given = await writer.copyGiven();
    await record.save();

    const sentences = await sentencesOf(job, texts, record);
    const size = Math.min(sentences.lines, options.sentences ?? Infinity);
    if (!record.isUnderWay && options.teacherMinutes === undefined) await checkRoom(job, sentences, size);
    const { teacherSeconds } = record.stored;
    const translated = await teach(job, size, teacher, {
      seconds: teacherSeconds[sentences.sha256] ?? 0,
      save: (seconds) => record.save({ teacherSeconds: { ...teacherSeconds, [sentences.sha256]: seconds } }),
    });

    const inputs = {
      ...{ "the text": sentences.sha256, "the number of translations": String(translated) },
      ...{ "the real pairs": given.corpora, "the validation text": given.validation, ...chosen },
    };
    const earlier = rounds.find((round) => differences(round.inputs, inputs).length === 0);
    const round = earlier ?? (await addRound(job, rounds, inputs, await writer.writeTeachers(size, translated)));
    for (const line of describeCounts(round.counts)) notify(line);
    const last = rounds.at(-1);
    if (last && !earlier) {
      notify(
        `Changed since ${last.folder}: ${differences(last.inputs, inputs).join(", ")}. ` +
          `That stays as it is, and a new student is trained in ${round.folder}, from ${options.from ?? "random weights (see --from)"}.`,
      );
    }
    return { round, record };
  } finally {
    await teacher.close();
    await clearDraft();
  }
}

async function sentencesOf(job: Job, texts: string | undefined, record: DistillRecord): Promise<Written> {
  const { files, options, notify } = job;
  const { sentences: earlier } = record.stored;
  if (texts !== undefined && earlier?.texts === texts) {
    if (existsSync(files.sentences) && (await sha256Of(files.sentences, options.signal)) === earlier.sha256) {
      notify(`The text is as before, with ${counted(earlier.lines, "sentence")}.`);
      return earlier;
    }
  } else if (texts !== undefined && earlier)
    notify("The text, its part or the seed has changed, so it is split again.");
  const written = await writeSentences(job);
  await record.save({ sentences: { texts, ...written } });
  return written;
}

/** The translations and the pairs each hold both languages, so this much is needed at the very least. */
async function checkRoom({ options: { out } }: Job, { bytes, lines }: Written, size: number): Promise<void> {
  const needed = (3 * bytes * size) / lines;
  const { bavail, bsize, blocks } = await statfs(out);
  // Some network disks state no size at all.
  if (blocks === 0 || bavail * bsize >= needed) return;
  throw new DragomanError(
    `The disk of ${out} has ${formatSize(bavail * bsize)} free, and the translations need over ${formatSize(needed)}. ` +
      "Make room or give fewer --sentences, then run the command again.",
  );
}
