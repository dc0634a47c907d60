/** All the files of one language. They are judged before any is written, since each is a memory for the others. */
import { DragomanError } from "../base/errors.ts";
import { Unsupported } from "../formats/registry.ts";
import { Displaced, displacedIn } from "./displaced.ts";
import type { LockEntry, LockedFile } from "./lock.ts";
import type { Models } from "./models.ts";
import type { LocalizeOptions } from "./options.ts";
import { findOrphans, type Orphan } from "./orphans.ts";
import { textHashOf } from "./plan.ts";
import type { Project } from "./project.ts";
import { type LocalizedFile, NO_COUNTS } from "./report.ts";
import type { Target, TargetLanguage } from "./targets.ts";
import { lockNameOf, Task } from "./task.ts";
import type { Verdicts } from "./verdicts.ts";
import { prepare, settingsOf, type Translate } from "./wordings.ts";

export interface Run {
  readonly options: LocalizeOptions;
  readonly project: Project;
  readonly verdicts: Verdicts;
  /** A check has none. */
  readonly models?: Models;
  /** The sources as they were given. */
  readonly given: readonly string[];
  readonly tell: (file: LocalizedFile) => void;
}

/** One file's fault must not stop the others. */
async function sparingOthers({ source, output, language }: Target, run: Run, work: () => Promise<void>): Promise<void> {
  run.options.signal?.throwIfAborted();
  try {
    await work();
  } catch (error) {
    if (!(error instanceof DragomanError) || run.options.signal?.aborted) throw error;
    if (error instanceof Unsupported && source.folder)
      return run.options.onNotice?.(`${source.name} has no known format, and was passed over.`);
    const names = { source: source.name, output, language: language.spelling };
    run.tell({ ...names, state: "failed", error: error.message, counts: NO_COUNTS, findings: [] });
  }
}

async function settle(orphan: Orphan, language: TargetLanguage, { project, options, tell }: Run): Promise<void> {
  const { name, source, output, isThere, isDisposable, rows } = orphan;
  if (isThere && !isDisposable) {
    return options.onNotice?.(
      `${source} is gone, but ${output} holds a person's work, so it was kept. Move or delete it.`,
    );
  }
  if (!options.check) {
    if (isThere) await project.remove(output);
    const { origin, retired } = project.known(name);
    if (retired.length > 0) project.lock.set(name, { origin, entries: [], retired });
    else project.lock.delete(name);
  }
  const counts = { ...NO_COUNTS, removed: rows.filter(({ target }) => target?.span).length };
  const state = options.check ? "stale" : "removed";
  if (isThere) tell({ source, output, language: language.spelling, state, counts, findings: [] });
}

const filesOf = ({ lock }: Project, language: string): [string, LockedFile][] =>
  [...lock].filter(([, { origin }]) => origin?.language === language);

const identityOf = ({ source, target }: Pick<LockEntry, "source" | "target">): string => source + textHashOf(target);

/** A person's text that has found a place again need not be kept in the lock. */
function dropReturned(project: Project, language: string): void {
  const files = filesOf(project, language);
  if (files.every(([, { retired }]) => retired.length === 0)) return;
  const inUse = new Set(
    files.flatMap(([, { entries }]) =>
      entries.flatMap(({ by, source, target }) => (by ? identityOf({ source, target }) : [])),
    ),
  );
  for (const [name, file] of files) {
    project.lock.set(name, { ...file, retired: file.retired.filter((each) => !inUse.has(identityOf(each))) });
  }
}

async function openTasks(
  language: TargetLanguage,
  targets: readonly Target[],
  settings: string,
  run: Run,
): Promise<Task[]> {
  const { options, project, verdicts } = run;
  const entries = filesOf(project, language.tag).flatMap(([, file]) => file.entries);
  const machines = new Map(entries.filter(({ by }) => !by).map((entry) => [entry.source + entry.target, entry]));
  const tasks: Task[] = [];
  for (const target of targets) {
    await sparingOthers(target, run, async () => {
      tasks.push(await Task.open(target, { project, options, settings, verdicts, machines }));
    });
  }
  return tasks;
}

/** False if a file that needed writing was not written. */
export async function localizeInto(language: TargetLanguage, targets: readonly Target[], run: Run): Promise<boolean> {
  const { options, project, models, given, tell } = run;
  const settings = await settingsOf(options, language);
  const tasks = await openTasks(language, targets, settings, run);
  const wanted = new Set(targets.map((target) => lockNameOf(target, project)));
  const orphans = await findOrphans(project, language.tag, given, wanted);

  const displaced = new Displaced();
  const moving = displacedIn([...tasks, ...orphans].flatMap(({ rows }) => rows));
  displaced.add(moving.filter(({ by }) => by || !options.redo));
  for (const [, { retired }] of filesOf(project, language.tag)) displaced.add(retired);

  let prepared: Promise<Translate> | undefined;
  async function prepareWith(models: Models): Promise<Translate> {
    const rows = await Promise.all(tasks.map((task) => task.rowsForMemory()));
    return prepare(models.translatorFor(language.tag, settings), options, language, rows.flat());
  }
  let unwritten = 0;
  for (const task of tasks) {
    if (!models || !task.needsWriting) {
      tell(task.look());
      continue;
    }
    unwritten++;
    await sparingOthers(task.target, run, async () => {
      const translate: Translate = async (spans, onProgress) => {
        prepared ??= prepareWith(models);
        return (await prepared)(spans, onProgress);
      };
      tell(await task.write(displaced, translate));
      unwritten--;
    });
  }
  for (const orphan of orphans) await settle(orphan, language, run);
  // A file that was not written has entries for a text that is not in it.
  if (unwritten === 0) dropReturned(project, language.tag);
  return unwritten === 0;
}
