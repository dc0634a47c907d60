/** What a file's translation needs, string by string. Named strings and running text each make such a plan. */
import { createHash } from "node:crypto";
import type { Format, Span } from "../formats/format.ts";
import { asRead } from "../formats/reading.ts";
import { type RichText, writeRich } from "../text/rich.ts";
import type { LockEntry, Note } from "./lock.ts";

export const hashOf = (contents: string | Uint8Array): string =>
  createHash("sha256").update(contents).digest("base64url").slice(0, 8);

/** The same however the text is wrapped and escaped. */
export const readingOf = (text: RichText): string => writeRich(asRead(text));

export const hashOfText = (text: RichText): string => hashOf(readingOf(text).replace(/\r\n?/g, "\n").normalize("NFC"));

/** Ends the hash of a translation that awaits a review. */
export const DRAFT = "?";
export const textHashOf = (hash: string): string => hash.replace(DRAFT, "");

/** A string in a source or in a translation. In running text, what lies between the spans is one too. */
export interface Unit {
  /** What the lock calls it. */
  readonly key: string;
  readonly hash: string;
  readonly text: RichText;
  readonly span?: Span;
}

export interface Row {
  readonly source?: Unit;
  readonly target?: Unit;
  /**
   * - `stale`: its source has changed, and it is to be replaced.
   * - `outdated`: its source has changed, but a person wrote it, so it stays.
   * - `failed`: it is missing, and another try would end as the last did.
   * - `gone`: the source had it once.
   * - `extra`: the source never had it.
   */
  readonly state: "current" | "missing" | "stale" | "outdated" | "failed" | "gone" | "extra";
  /** What is true of the translation as it stands. */
  readonly entry?: LockEntry;
}

/** What a row is to hold. Without a text it is left out. */
export interface Wording {
  readonly text?: RichText;
  readonly note: Note;
}

export interface Written {
  readonly bytes: Uint8Array;
  readonly entries: readonly LockEntry[];
  /** It was made anew, so what a person did outside its strings is not in it. */
  readonly isRebuilt: boolean;
}

export interface Plan {
  readonly rows: readonly Row[];
  readonly needsWriting: boolean;
  /** Takes a wording for every span that is missing or stale. */
  write(wordings: ReadonlyMap<Row, Wording>): Written;
}

/** What becomes of a person's translation whose source has changed. */
export type OutdatedPolicy = "keep" | "accept" | "replace";

export interface Situation {
  readonly format: Format;
  readonly language: string;
  readonly source: { readonly name: string; readonly bytes: Uint8Array; readonly language?: string };
  readonly target?: { readonly name: string; readonly bytes: Uint8Array };
  readonly entries: readonly LockEntry[];
  readonly outdated: OutdatedPolicy;
  /** The hash of the model and its options. */
  readonly settings: string;
  /** What a machine wrote counts as stale. */
  readonly redo: boolean;
  /** A machine's translation of a span, if one has been made. */
  readonly hintFor: (span: Span) => RichText | undefined;
}

export const needsWording = ({ state }: Row): boolean => state === "missing" || state === "stale";
export const changes = (row: Row): boolean => needsWording(row) || row.state === "gone";

export const stays = ({ state }: Row): boolean => state === "current" || state === "outdated";

/** Of the entries that fit a text, one for the present source comes first, and then a person's. */
export function bestEntry(fitting: readonly LockEntry[], source?: Unit): LockEntry | undefined {
  const rank = (entry: LockEntry): number => 2 * Number(entry.source === source?.hash) + Number(entry.by === "person");
  return fitting.toSorted((a, b) => rank(b) - rank(a))[0];
}

export const BOTH_CHANGED = "Both the source and this translation were changed. Check that they agree.";

/** A person may have written it for the new source or for the old, and nothing tells which. */
export const hasBothChanged = (entry?: LockEntry): boolean => entry?.warnings?.includes(BOTH_CHANGED) ?? false;

/** The row of a translation that the lock knows. */
export function rowWith(known: LockEntry, source: Unit, target: Unit | undefined, situation: Situation): Row {
  const { settings, redo, outdated } = situation;
  const entry = { ...known, isOutdated: undefined };
  const row = (state: Row["state"], changed?: Partial<LockEntry>): Row => ({
    source,
    target,
    state,
    entry: { ...entry, ...changed },
  });
  const isSame = entry.source === source.hash;
  if (entry.failedWith) return row(isSame && entry.failedWith === settings && !redo ? "failed" : "missing");
  if (!entry.by) return row(isSame && !redo ? "current" : "stale");
  if (isSame) return row("current");
  // What was the same as its source is no one's work, and what lies between spans must follow the source.
  if (entry.source === entry.target || !source.span) return row("stale");
  if (outdated === "replace" && !hasBothChanged(entry)) return row("stale");
  if (outdated === "accept") return row("current", { key: source.key, source: source.hash, warnings: undefined });
  return row("outdated", { isOutdated: true });
}

/** The row of a person's new text whose source is new too. `old` is what the lock had. */
export function rowWithBothChanged(old: LockEntry, source: Unit, target: Unit, situation: Situation): Row {
  const own = { key: source.key, source: source.hash, target: target.hash, by: "person" } as const;
  // It answers a run's report, or it is code, of which no run reports.
  if (old.isOutdated || !source.span) return { source, target, entry: own, state: "current" };
  return rowWith({ ...own, source: old.source, warnings: [BOTH_CHANGED] }, source, target, situation);
}

/** A translation often starts as a copy of its source. Nobody wrote that. */
export function isCopy(sources: readonly Unit[], targets: readonly Unit[]): boolean {
  const hashes = new Set(sources.map(({ text }) => hashOfText(text)));
  const spans = targets.filter(({ span }) => span);
  const words = spans.flatMap(({ text }) => readingOf(text).match(/\p{L}+/gu) ?? []);
  return words.length > 3 && spans.every(({ text }) => hashes.has(hashOfText(text)));
}
