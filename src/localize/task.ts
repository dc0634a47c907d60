/** One source and one language: reading both files, judging the translation, and writing it anew. */
import { asUtf8, readWholeFile } from "../files/whole-file.ts";
import type { Format, Span } from "../formats/format.ts";
import { formatOf, isArchive, loadFormat } from "../formats/registry.ts";
import { naming } from "../formats/translate-file.ts";
import type { Outcome } from "../formats/translate-spans.ts";
import { planBilingual } from "./bilingual.ts";
import { type Displaced, retiredIn } from "./displaced.ts";
import { planKeyed } from "./keyed.ts";
import type { LockEntry, LockedFile } from "./lock.ts";
import type { LocalizeOptions } from "./options.ts";
import { hashOf, needsWording, type Plan, type Row, type Situation, type Wording } from "./plan.ts";
import { type Project, readIfThere, writeWhole } from "./project.ts";
import { findingsIn, type LocalizedFile, NO_COUNTS } from "./report.ts";
import { planRunning } from "./running.ts";
import { isFilledInPlace, type Target } from "./targets.ts";
import { noteFrom, type Translate } from "./wordings.ts";

const PLANNERS = { keyed: planKeyed, bilingual: planBilingual, running: planRunning };

export interface Context {
  readonly project: Project;
  readonly options: LocalizeOptions;
  readonly settings: string;
}

const identityOf = ({ text, syntax, isDerived }: Span): string => JSON.stringify([text, syntax, isDerived]);
const isSameFile = (a?: Uint8Array, b?: Uint8Array): boolean => (a && b ? Buffer.compare(a, b) === 0 : a === b);

export const lockNameOf = (target: Target, project: Project): string =>
  project.nameOf(target.output) + (isFilledInPlace(target) ? `#${target.language.tag}` : "");

export class Task {
  plan!: Plan;
  private situation!: Situation;
  private readonly name: string;
  private readonly outcomes = new Map<string, Outcome>();

  private constructor(
    readonly target: Target,
    private readonly format: Format,
    private readonly sourceBytes: Uint8Array,
    private readonly context: Context,
  ) {
    this.name = lockNameOf(target, context.project);
  }

  static async open(target: Target, context: Context): Promise<Task> {
    const [{ name }, { format, encoding }] = [target.source, context.options];
    const bytes = await readWholeFile(name);
    const formatName = format ?? formatOf(name, bytes);
    const decoded = isArchive(formatName) ? bytes : await asUtf8(name, bytes, encoding);
    const task = new Task(target, await loadFormat(formatName), decoded, context);
    task.judge(await readIfThere(target.output));
    return task;
  }

  get isThere(): boolean {
    return this.situation.target !== undefined;
  }

  /** A folder of resources also has files with no strings, such as Android's colors.xml, which need no translation. */
  get needsWriting(): boolean {
    const isIdle = this.format.layout !== "running" && this.target.source.folder && !this.isThere;
    return this.plan.needsWriting && !(isIdle && this.plan.rows.length === 0);
  }

  /** Notes in the lock who wrote what is there. */
  record(): void {
    const entries = this.plan.rows.flatMap(({ entry }) => entry ?? []);
    if (this.isThere) this.context.project.lock.set(this.name, this.locked(entries));
  }

  report(state: LocalizedFile["state"], counts = NO_COUNTS): LocalizedFile {
    const { source, output, language } = this.target;
    const names = { source: source.name, output };
    return {
      ...names,
      language: language.spelling,
      state,
      counts,
      findings: findingsIn(this.plan.rows, this.format, names),
    };
  }

  async write(displaced: Displaced, translate: Translate): Promise<LocalizedFile> {
    const { options, project } = this.context;
    const { output } = this.target;
    const { wordings, counts } = await this.findWordings(displaced, translate);
    const { rows } = this.plan;
    const { bytes, entries, isRebuilt } = naming(output, () => this.plan.write(wordings));
    const old = this.situation.target?.bytes;
    const isChanged = !isSameFile(old, bytes);

    // A copy of the source has no entries, and would pass for a person's once the lock has any.
    const copies = rows.flatMap(({ entry, target, state }) =>
      !entry && target && state !== "extra" ? { key: target.key, source: "-", target: target.hash } : [],
    );
    const before = [...this.situation.entries, ...rows.flatMap(({ entry }) => entry ?? []), ...copies];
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
    this.judge(bytes, { redo: false });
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
    const wanting = (): Row[] => this.plan.rows.filter((row) => needsWording(row) && row.source?.span);
    const outcomeFor = (row: Row): Outcome | undefined => this.outcomes.get(identityOf(row.source?.span as Span));

    for (let isSettled = false; !isSettled; ) {
      const spans = wanting().flatMap((row) => (movedFor(row) || outcomeFor(row) ? [] : (row.source?.span as Span)));
      const outcomes =
        spans.length > 0 ? await translate(spans, (done) => options.onProgress?.({ output, ...done })) : [];
      for (const [i, outcome] of outcomes.entries()) this.outcomes.set(identityOf(spans[i]), outcome);
      // A person may have saved the file meanwhile. And new translations help to tell which paragraph is which.
      const present = await readIfThere(output);
      const hasHints = this.format.layout === "running" && present !== undefined && spans.length > 0;
      isSettled = !hasHints && isSameFile(present, this.situation.target?.bytes);
      if (!isSettled) this.judge(present);
    }

    const wordings = new Map<Row, Wording>();
    const counts = {
      ...NO_COUNTS,
      removed: this.plan.rows.filter((row) => row.state === "gone" && row.target?.span).length,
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
    return { wordings, counts };
  }

  private judge(present: Uint8Array | undefined, changed: Partial<Situation> = {}): void {
    const { project, options, settings } = this.context;
    const { source, output, language } = this.target;
    this.situation = {
      ...{ format: this.format, language: language.tag, settings, entries: project.known(this.name).entries },
      ...{ redo: options.redo ?? false, outdated: options.outdated ?? "keep" },
      source: { name: source.name, bytes: (isFilledInPlace(this.target) && present) || this.sourceBytes },
      target: present && { name: output, bytes: present },
      hintFor: (span) => (this.outcomes.size > 0 ? this.outcomes.get(identityOf(span))?.text : undefined),
      ...changed,
    };
    this.plan = PLANNERS[this.format.layout](this.situation);
  }

  private locked(entries: readonly LockEntry[], retired: LockedFile["retired"] = []): LockedFile {
    const { project } = this.context;
    const origin = { from: project.nameOf(this.target.source.name), language: this.target.language.tag };
    return { origin, entries, retired: [...project.known(this.name).retired, ...retired] };
  }
}
