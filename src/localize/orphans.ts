/** Translations whose source file is gone. */
import { resolve, sep } from "node:path";
import { groupBy } from "../base/lists.ts";
import { statOf } from "../files/output.ts";
import { Malformed } from "../formats/format.ts";
import { formatOf, loadFormat, Unsupported } from "../formats/registry.ts";
import { translationsIn } from "./bilingual.ts";
import { unitOf } from "./named.ts";
import { pageOf } from "./page.ts";
import { bestEntry, type Row, type Unit } from "./plan.ts";
import { type Project, readIfThere } from "./project.ts";

export interface Orphan {
  /** In the lock. */
  readonly name: string;
  readonly source: string;
  readonly output: string;
  readonly isThere: boolean;
  /** All of it is known to be a machine's, so nothing is lost with it. */
  readonly isDisposable: boolean;
  readonly rows: readonly Row[];
}

async function unitsIn(name: string, bytes: Uint8Array, language: string): Promise<readonly Unit[] | undefined> {
  try {
    const format = await loadFormat(formatOf(name, bytes));
    const spans = format.spans(bytes, format.layout === "keyed" ? undefined : language);
    if (format.layout === "running") return pageOf(bytes, spans).units;
    return format.layout === "keyed" ? spans.map((span) => unitOf(span)) : translationsIn(spans);
  } catch (error) {
    if (error instanceof Malformed || error instanceof Unsupported) return undefined;
    throw error;
  }
}

/** Only those that were made from within `folders`, since other commands may share the lock. */
export async function findOrphans(
  project: Project,
  language: string,
  folders: readonly string[],
  wanted: ReadonlySet<string>,
): Promise<Orphan[]> {
  const orphans: Orphan[] = [];
  for (const [name, { origin, entries }] of project.lock) {
    if (origin?.language !== language || wanted.has(name)) continue;
    const [source, output] = [origin.from, name].map((each) => project.pathOf(each));
    if (!folders.some((folder) => resolve(source).startsWith(resolve(folder) + sep)) || (await statOf(source)))
      continue;
    const bytes = await readIfThere(output);
    const units = bytes && (await unitsIn(output, bytes, language));
    const byTarget = groupBy(entries, ({ target }) => target);
    const rows = (units ?? []).map(
      (target): Row => ({ target, state: "gone", entry: bestEntry(byTarget.get(target.hash) ?? []) }),
    );
    const isDisposable = rows.length > 0 && rows.every(({ entry }) => entry && !entry.by);
    orphans.push({ name, source, output, isThere: bytes !== undefined, isDisposable, rows });
  }
  return orphans;
}
