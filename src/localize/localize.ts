/** Keeps a project's translations in step with their sources. */
import { resolve } from "node:path";
import { DragomanError } from "../base/errors.ts";
import { counted } from "../base/wording.ts";
import { checkOutputs } from "../files/output.ts";
import { FORMAT_ENDINGS, loadFormat } from "../formats/registry.ts";
import { Journal } from "./journal.ts";
import { localizeInto } from "./language.ts";
import { LOCK_FILE } from "./lock.ts";
import { Models } from "./models.ts";
import { checkArguments, type LocalizeOptions } from "./options.ts";
import { Project, writeWhole } from "./project.ts";
import { isSound, type LocalizedFile } from "./report.ts";
import { findSources } from "./sources.ts";
import { isFilledInPlace, type Target, type TargetLanguage, targetLanguages, targetsOf } from "./targets.ts";
import { Verdicts } from "./verdicts.ts";
import { checkGlossaries, glossariesOf, memoryPathsOf } from "./wordings.ts";

export interface LocalizeResult {
  /** No file failed and no string was left out. After a check: nothing is missing, stale, outdated or broken. */
  readonly ok: boolean;
  /** Language by language. */
  readonly files: readonly LocalizedFile[];
}

const journalPathOf = (lock: string): string => `${lock.replace(/\.lock$/, "")}.journal`;

async function findTargets(
  given: readonly string[],
  languages: readonly TargetLanguage[],
  options: LocalizeOptions,
): Promise<Target[]> {
  const { exclude, onNotice } = options;
  const { sources, others } = await findSources(given, exclude);
  if (sources.length === 0 && others.length > 0) {
    throw new DragomanError(
      `${given.join(" and ")} holds no file to translate. The endings are ${FORMAT_ENDINGS.join(", ")}.`,
    );
  }
  if (others.length > 0) {
    const names = others.slice(0, 3).map(({ name }) => name);
    onNotice?.(
      `Neither translated nor copied ${counted(others.length, "file")} of no known format: ${names.join(", ")}${others.length > 3 ? ", ..." : "."}`,
    );
  }
  return targetsOf(sources, languages, options);
}

async function checkPaths(
  targets: readonly Target[],
  languages: readonly TargetLanguage[],
  options: LocalizeOptions,
): Promise<void> {
  const { review, lock = LOCK_FILE } = options;
  const own = [lock, journalPathOf(lock), ...(review === undefined ? [] : [review])];
  const outputs = targets.filter((target) => !isFilledInPlace(target)).map(({ output }) => output);
  const taken = new Set(outputs.map((output) => resolve(output)));
  for (const path of own) {
    if (taken.has(resolve(path)))
      throw new DragomanError(`${path} is named as two outputs. Give each a name of its own.`);
    taken.add(resolve(path));
  }
  const sources = [...new Set(targets.map(({ source }) => source.name))];
  await checkOutputs([...outputs, ...own], [...sources, ...languages.flatMap((each) => glossariesOf(options, each))]);
  // A translation may well serve as a memory, since it only gains by the run.
  await checkOutputs(
    own,
    languages.flatMap((each) => memoryPathsOf(options, each)),
  );
}

/** Translates what is new or changed in files and folders, removes what is gone, and keeps what people wrote. */
export async function localize(sources: string | readonly string[], options: LocalizeOptions): Promise<LocalizeResult> {
  const given = [sources].flat();
  checkArguments(given, options);
  const { check = false, review, lock = LOCK_FILE } = options;
  if (options.format !== undefined) await loadFormat(options.format);
  const languages = targetLanguages(options.target, options.source ?? "en");
  const targets = await findTargets(given, languages, options);
  await checkPaths(targets, languages, options);
  if (languages.length > 1) await checkGlossaries(options);

  const files: LocalizedFile[] = [];
  function tell(file: LocalizedFile): void {
    files.push(file);
    options.onFile?.(file);
  }
  const journal = check ? undefined : await Journal.open(journalPathOf(lock));
  const models = journal && new Models(options, journal);
  let isFinished = false;
  try {
    const [project, verdicts] = await Promise.all([Project.open(lock), Verdicts.open(lock)]);
    const outcomes: boolean[] = [];
    for (const language of languages) {
      const own = targets.filter((target) => target.language === language);
      outcomes.push(await localizeInto(language, own, { options, project, verdicts, models, given, tell }));
      if (!check) await project.save();
    }
    if (!check) await verdicts.save();
    isFinished = outcomes.every(Boolean);
  } finally {
    journal?.close({ isFinished });
    await models?.dispose();
  }
  if (review !== undefined) await writeWhole(review, (await import("./review.ts")).reviewOf(files));
  return { ok: files.every((file) => isSound(file, check)), files };
}
