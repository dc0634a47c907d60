/** All the files of one language. They are judged before any is written, since each is a memory for the others. */
import { DragomanError } from "../base/errors.ts";
import { Unsupported } from "../formats/registry.ts";
import { Displaced, displacedIn } from "./displaced.ts";
import type { LockEntry } from "./lock.ts";
import type { Models } from "./models.ts";
import type { LocalizeOptions } from "./options.ts";
import { findOrphans, type Orphan } from "./orphans.ts";
import { textHashOf } from "./plan.ts";
import type { Project } from "./project.ts";
import { type LocalizedFile, NO_COUNTS } from "./report.ts";
import type { Target, TargetLanguage } from "./targets.ts";
import { lockNameOf, Task } from "./task.ts";
import { prepare, settingsOf, type Translate } from "./wordings.ts";

export interface Run {
  readonly options: LocalizeOptions;
  readonly project: Project;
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

const identityOf = ({ source, target }: Pick<LockEntry, "source" | "target">): string => source + textHashOf(target);

/** A person's text that has found a place again need not be kept in the lock. */
function dropReturned({ lock }: Project, language: string): void {
  const files = [...lock].filter(([, { origin }]) => origin?.language === language);
  if (files.every(([, { retired }]) => retired.length === 0)) return;
  const inUse = new Set(
    files.flatMap(([, { entries }]) =>
      entries.flatMap(({ by, source, target }) => (by ? identityOf({ source, target }) : [])),
    ),
  );
  for (const [name, file] of files) {
    lock.set(name, { ...file, retired: file.retired.filter((each) => !inUse.has(identityOf(each))) });
  }
}

/** False if a file that needed writing was not written. */
export async function localizeInto(language: TargetLanguage, targets: readonly Target[], run: Run): Promise<boolean> {
  const { options, project, models, tell } = run;
  const settings = await settingsOf(options, language);
  const tasks: Task[] = [];
  for (const target of targets) {
    await sparingOthers(
      target,
      run,
      async () => void tasks.push(await Task.open(target, { project, options, settings })),
    );
  }
  const orphans = await findOrphans(
    project,
    language.tag,
    run.given,
    new Set(targets.map((each) => lockNameOf(each, project))),
  );

  const rows = tasks.flatMap(({ plan }) => plan.rows);
  const displaced = new Displaced();
  displaced.add(
    displacedIn([...rows, ...orphans.flatMap((orphan) => orphan.rows)]).filter(({ by }) => by || !options.redo),
  );
  for (const { origin, retired } of project.lock.values())
    if (origin?.language === language.tag) displaced.add(retired);

  let prepared: Promise<Translate> | undefined;
  let failures = 0;
  for (const task of tasks) {
    if (!models || !task.needsWriting) {
      task.record();
      tell(task.report(task.needsWriting ? (task.isThere ? "stale" : "missing") : "unchanged"));
      continue;
    }
    const translate: Translate = async (spans, onProgress) => {
      prepared ??= prepare(models.translatorFor(language.tag, settings), options, language, rows);
      return (await prepared)(spans, onProgress);
    };
    failures++;
    await sparingOthers(task.target, run, async () => {
      tell(await task.write(displaced, translate));
      failures--;
    });
  }
  for (const orphan of orphans) await settle(orphan, language, run);
  // A file that was not written has entries for a text that is not in it.
  if (failures === 0) dropReturned(project, language.tag);
  return failures === 0;
}
