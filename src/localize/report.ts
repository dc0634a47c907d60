/** What a run tells of each file. */
import type { Format, Span } from "../formats/format.ts";
import { type Place, placeOf } from "../formats/translate-file.ts";
import { brokenBy } from "./broken.ts";
import { BOTH_CHANGED, hasBothChanged, type Row, readingOf, stays } from "./plan.ts";

export interface Finding extends Place {
  /**
   * - `missing`, `stale` and `gone`: a run would translate it, translate it again, or remove it. Only a check finds these.
   * - `leftOut`: its placeholders could not be kept, so it has no translation.
   * - `outdated`: a person wrote it, and its source has changed since.
   * - `broken`: its placeholders are not its source's.
   * - `doubtful`: it is in place, but a person should read it.
   */
  readonly kind: "missing" | "stale" | "gone" | "leftOut" | "outdated" | "broken" | "doubtful";
  /** The file that `line` is in: the source, or for what is gone, the translation. */
  readonly file: string;
  readonly source: string;
  readonly text: string;
  readonly message: string;
  /** From 0 to 1, for a machine's. */
  readonly confidence?: number;
}

export interface LocalizedFile {
  readonly source: string;
  readonly output: string;
  /** As it was given. */
  readonly language: string;
  /** Only a check finds one `missing` or `stale`. A file with an `error` was left as it was. */
  readonly state: "unchanged" | "written" | "removed" | "missing" | "stale" | "failed";
  readonly error?: string;
  /** How many strings came from the model, came from a memory or another place, and were taken out. */
  readonly counts: { readonly translated: number; readonly reused: number; readonly removed: number };
  readonly findings: readonly Finding[];
}

export const NO_COUNTS: LocalizedFile["counts"] = { translated: 0, reused: 0, removed: 0 };

const MESSAGES = {
  missing: "It has no translation.",
  stale: "Its source has changed.",
  gone: "The source no longer has it.",
  outdated: "Its source has changed, but a person wrote the translation, so that was kept.",
};

function verdictOn(row: Row, format: Format): Pick<Finding, "kind" | "message"> | undefined {
  const { state, entry, source, target } = row;
  const warnings = entry?.warnings?.join(" ");
  if (entry?.failedWith && entry.source === source?.hash) return { kind: "leftOut", message: warnings ?? "" };
  const broken = entry?.by && stays(row) && format.layout !== "running" && source && target && brokenBy(source, target);
  if (state === "outdated") {
    const cause = hasBothChanged(entry) ? BOTH_CHANGED : MESSAGES.outdated;
    return { kind: state, message: `${cause} ${broken || ""}`.trim() };
  }
  if (broken && !target.span?.translation?.isDraft) return { kind: "broken", message: broken };
  if (state === "missing" || state === "stale" || state === "gone") return { kind: state, message: MESSAGES[state] };
  if (state !== "current" || (!warnings && entry?.confidence === undefined)) return undefined;
  return { kind: "doubtful", message: warnings ?? "The model was unsure of its words." };
}

export function findingsIn(rows: readonly Row[], format: Format, names: { source: string; output: string }): Finding[] {
  return rows.flatMap((row) => {
    const span: Span | undefined = (row.source ?? row.target)?.span;
    const verdict = span && verdictOn(row, format);
    if (!verdict) return [];
    const [source, text] = [row.source, row.target].map((unit) => readingOf(unit?.text ?? []));
    const [file, confidence] = [row.source ? names.source : names.output, row.entry?.confidence];
    return {
      ...verdict,
      file,
      ...placeOf(span, format),
      source,
      text,
      ...(confidence !== undefined && { confidence }),
    };
  });
}

/** A run leaves what people wrote to them, and fails only for its own work. A check fails for theirs too. */
export function isSound({ state, findings }: LocalizedFile, isCheck: boolean): boolean {
  if (state === "failed" || state === "missing" || state === "stale") return false;
  return findings.every(({ kind }) => (isCheck ? kind === "doubtful" : kind !== "leftOut"));
}
