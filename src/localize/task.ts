/** One source and one language: reading both files, judging the translation, and writing it anew. */
import { asUtf8, readWholeFile } from "../files/whole-file.ts";
import type { Format, Span } from "../formats/format.ts";
import { formatOf, isArchive, loadFormat } from "../formats/registry.ts";
import { naming } from "../formats/translate-file.ts";
import type { Outcome } from "../formats/translate-spans.ts";
import { planBilingual } from "./bilingual.ts";
import { type Displaced, retiredIn } from "./displaced.ts";
import { planKeyed } from "./keyed.ts";
import { formatFile, type LockEntry, type LockedFile } from "./lock.ts";
import type { LocalizeOptions } from "./options.ts";
import { hashOf, needsWording, type Plan, type Row, type Situation, type Wording } from "./plan.ts";
import { type Project, readIfThere, writeWhole } from "./project.ts";
import { type Finding, findingsIn, type LocalizedFile, NO_COUNTS } from "./report.ts";
import { planRunning } from "./running.ts";
import { isFilledInPlace, type Target } from "./targets.ts";
import { stampOf, type Verdicts } from "./verdicts.ts";
import { noteFrom, type Translate } from "./wordings.ts";

const PLANNERS = { keyed: planKeyed, bilingual: planBilingual, running: planRunning };

export interface Context {
  readonly project: Project;
  readonly options: LocalizeOptions;
  readonly settings: string;
  readonly verdicts: Verdicts;
  /** What a machine wrote in any file of the language, by its two hashes. */
  readonly machines: ReadonlyMap<string, LockEntry>;
}

const identityOf = ({ text, syntax, isDerived }: Span): string => JSON.stringify([text, syntax, isDerived]);
const isSameFile = (a?: Uint8Array, b?: Uint8Array): boolean => (a && b ? Buffer.compare(a, b) === 0 : a === b);

export const lockNameOf = (target: Target, project: Project): string =>
  project.nameOf(target.output) + (isFilledInPlace(target) ? `#${target.language.tag}` : "");

export class Task {
  /** Undefined while an earlier run's verdict holds. */
  private judged?: { readonly format: Format; readonly plan: Plan };
  private readonly name: string;
  private readonly outcomes = new Map<string, Outcome>();

  private constructor(
    readonly target: Target,
    private readonly formatName: string,
    private sourceBytes: Uint8Array,
    private present: Uint8Array | undefined,
    private readonly context: Context,
  ) {
    this.name = lockNameOf(target, context.project);
  }

  static async open(target: Target, context: Context): Promise<Task> {
    const [{ name }, { format, encoding, redo, outdated = "keep" }] = [target.source, context.options];
    const bytes = await readWholeFile(name);
    const formatName = format ?? formatOf(name, bytes);
    const decoded = isArchive(formatName) ? bytes : await asUtf8(name, bytes, encoding);
    const task = new Task(target, formatName, decoded, await readIfThere(target.output), context);
    if (redo || outdated !== "keep" || !task.earlierFindings()) await task.judge();
    if (task.inherit()) await task.judge();
    return task;
  }

  /** A file that needs no work may have none. */
  get rows(): readonly Row[] {
    return this.judged?.plan.rows ?? [];
  }

  /** Those that may hold a person's text. */
  async rowsForMemory(): Promise<readonly Row[]> {
    const hasOwn = this.context.project.known(this.name).entries.some(({ by }) => by);
    if (!this.judged && hasOwn) await this.judge();
    return this.rows;
  }

  /** A folder of resources also has files with no strings, such as Android's colors.xml, which need no translation. */
  get needsWriting(): boolean {
    const isIdle = this.judged?.format.layout !== "running" && this.target.source.folder && !this.present;
    return Boolean(this.judged?.plan.needsWriting && !(isIdle && this.rows.length === 0));
  }

  /** Writes nothing, but notes in the lock who wrote what is there. */
  look(): LocalizedFile {
    if (this.judged && this.present) this.record(this.rows.flatMap(({ entry }) => entry ?? []));
    return this.report(this.needsWriting ? (this.present ? "stale" : "missing") : "unchanged");
  }

  async write(displaced: Displaced, translate: Translate): Promise<LocalizedFile> {
    const { options, project } = this.context;
    const { output } = this.target;
    const { plan, wordings, counts } = await this.findWordings(displaced, translate);
    const { bytes, entries, isRebuilt } = naming(output, () => plan.write(wordings));
    const [{ rows }, old] = [plan, this.present];
    const isChanged = !isSameFile(old, bytes);

    // A copy of the source has no entries, and would pass for a person's once the lock has any.
    const copies = rows.flatMap(({ entry, target, state }) =>
      !entry && target && state !== "extra" ? { key: target.key, source: "-", target: target.hash } : [],
    );
    const before = [...project.known(this.name).entries, ...rows.flatMap(({ entry }) => entry ?? []), ...copies];
    await project.replace(this.name, this.locked(entries, retiredIn(rows)), before, async () => {
      if (isChanged && isRebuilt && old) {
        const copy = `${output}.${hashOf(old)}.orig`;
        await writeWhole(copy, old);
        options.onNotice?.(
          `${output} was made anew, with its translations but the source's layout. The old file is ${copy}.`,
        );
      }
      if (isChanged) await writeWhole(output, bytes);
    });
    this.present = bytes;
    await this.judge({ redo: false });
    return this.report(isChanged ? "written" : "unchanged", counts);
  }

  private async findWordings(displaced: Displaced, translate: Translate) {
    const { options, settings } = this.context;
    const { output } = this.target;
    const moved = new Map<string, Wording | undefined>();
    function movedFor({ source }: Row): Wording | undefined {
      const key = source?.span?.key as string;
      if (source && !moved.has(key)) moved.set(key, displaced.take(source));
      return moved.get(key);
    }
    const wanting = (): Row[] => this.rows.filter((row) => needsWording(row) && row.source?.span);
    const outcomeFor = (row: Row): Outcome | undefined => this.outcomes.get(identityOf(row.source?.span as Span));

    let plan = this.judged?.plan ?? (await this.judge());
    for (let isSettled = false; !isSettled; ) {
      const spans = wanting().flatMap((row) => (movedFor(row) || outcomeFor(row) ? [] : (row.source?.span as Span)));
      const outcomes =
        spans.length > 0 ? await translate(spans, (done) => options.onProgress?.({ output, ...done })) : [];
      for (const [i, outcome] of outcomes.entries()) this.outcomes.set(identityOf(spans[i]), outcome);
      // A person may have saved the file meanwhile. And new translations help to tell which paragraph is which.
      const present = await readIfThere(output);
      const hasHints = this.judged?.format.layout === "running" && present !== undefined && spans.length > 0;
      isSettled = !hasHints && isSameFile(present, this.present);
      this.present = present;
      if (!isSettled) plan = await this.judge();
    }

    const wordings = new Map<Row, Wording>();
    const counts = {
      ...NO_COUNTS,
      removed: this.rows.filter((row) => row.state === "gone" && row.target?.span).length,
    };
    for (const row of wanting()) {
      const outcome = movedFor(row) ? undefined : outcomeFor(row);
      wordings.set(
        row,
        outcome ? { text: outcome.text, note: noteFrom(outcome, settings) } : (movedFor(row) as Wording),
      );
      if (!outcome || outcome.isFromMemory) counts.reused++;
      else if (outcome.text) counts.translated++;
    }
    return { plan, wordings, counts };
  }

  private async judge(changed: Partial<Situation> = {}): Promise<Plan> {
    const { project, options, settings } = this.context;
    const { source, output, language } = this.target;
    if (isFilledInPlace(this.target) && this.present) this.sourceBytes = this.present;
    const format = await loadFormat(this.formatName);
    const plan = PLANNERS[format.layout]({
      ...{ format, language: language.tag, settings, entries: project.known(this.name).entries },
      ...{ redo: options.redo ?? false, outdated: options.outdated ?? "keep" },
      source: { name: source.name, bytes: this.sourceBytes, language: options.source },
      target: this.present && { name: output, bytes: this.present },
      hintFor: (span) => (this.outcomes.size > 0 ? this.outcomes.get(identityOf(span))?.text : undefined),
      ...changed,
    });
    this.judged = { format, plan };
    return plan;
  }

  /** A file that was moved along with its source is new to the lock, but what a machine wrote in it is not. */
  private inherit(): boolean {
    if (!this.present || this.context.project.known(this.name).entries.length > 0) return false;
    const own = this.rows.flatMap(({ entry }) => entry ?? []);
    const entries = own.map((entry) => ({
      ...(this.context.machines.get(entry.source + entry.target) ?? entry),
      key: entry.key,
    }));
    if (entries.every(({ by }) => by)) return false;
    this.record(entries);
    return true;
  }

  private stamp(): string {
    const { project, settings } = this.context;
    const known = formatFile(this.name, { ...project.known(this.name), retired: [] });
    const { source, output } = this.target;
    return stampOf([settings, this.formatName, source.name, output, known, this.sourceBytes, this.present ?? ""]);
  }

  private earlierFindings(): readonly Finding[] | undefined {
    return this.present && this.context.verdicts.get(this.name, this.stamp());
  }

  private report(state: LocalizedFile["state"], counts = NO_COUNTS): LocalizedFile {
    const { source, output, language } = this.target;
    const names = { source: source.name, output };
    const findings = this.judged ? findingsIn(this.rows, this.judged.format, names) : (this.earlierFindings() ?? []);
    if (this.judged && !this.needsWriting) this.context.verdicts.set(this.name, this.stamp(), findings);
    return { ...names, language: language.spelling, state, counts, findings };
  }

  private record(entries: readonly LockEntry[]): void {
    this.context.project.lock.set(this.name, this.locked(entries));
  }

  private locked(entries: readonly LockEntry[], retired: LockedFile["retired"] = []): LockedFile {
    const { project } = this.context;
    const origin = { from: project.nameOf(this.target.source.name), language: this.target.language.tag };
    return { origin, entries, retired: [...project.known(this.name).retired, ...retired] };
  }
}
