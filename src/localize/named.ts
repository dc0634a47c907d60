/** Judging strings that have names, as those of JSON and PO files do. */
import { groupBy } from "../base/lists.ts";
import type { Span } from "../formats/format.ts";
import { type RichText, writeRich } from "../text/rich.ts";
import { type LockEntry, noteOf } from "./lock.ts";
import {
  bestEntry,
  DRAFT,
  hasBothChanged,
  hashOf,
  hashOfText,
  isCopy,
  needsWording,
  type Row,
  rowWith,
  rowWithBothChanged,
  type Situation,
  textHashOf,
  type Unit,
  type Wording,
} from "./plan.ts";

/** A PO file's key is its whole source. */
const LONGEST_KEY = 64;

export function unitOf(span: Span, text: RichText = span.text, isDraft = false): Unit {
  const key = span.key.length > LONGEST_KEY ? `${span.key.slice(0, 32)}...${hashOf(span.key)}` : span.key;
  // A person who only approves a draft has taken it over.
  return { key, span, text, hash: hashOfText(text) + (isDraft ? DRAFT : "") };
}

const isEmpty = ({ text }: Unit): boolean => writeRich(text) === "";

export function judge(sources: readonly Unit[], targets: readonly Unit[], situation: Situation): Row[] {
  const { entries } = situation;
  const byKey = groupBy(entries, ({ key }) => key);
  const byHashes = groupBy(entries, ({ source, target }) => source + target);
  const byText = groupBy(entries, ({ target }) => textHashOf(target));
  const sourceHashes = new Set(sources.map(({ hash }) => hash));
  const translations = new Map(targets.map((target) => [target.key, target]));
  const written = targets.filter((target) => !isEmpty(target));
  const areCopies = entries.length === 0 && isCopy(sources, written);

  function rowOf(source: Unit): Row {
    const { key } = source;
    const [target, known = []] = [translations.get(key), byKey.get(key)];
    const isThere = target && (!isEmpty(target) || isEmpty(source));
    const fitting = known.filter((entry) => entry.target === (target?.hash ?? "") && (isThere || entry.failedWith));
    // A key that was renamed in both files keeps what was known of it.
    const renamed = isThere && known.length === 0 ? byHashes.get(source.hash + target.hash) : undefined;
    const entry = bestEntry(renamed ?? fitting, source);
    if (entry) return rowWith({ ...entry, key }, source, target, situation);
    if (!isThere || areCopies) return { source, target, state: "missing" };

    // msgmerge guesses a new entry's text from a similar one's, which it drops if the source has.
    const guessedFrom = known.length === 0 && target.hash.endsWith(DRAFT) && byText.get(textHashOf(target.hash));
    if (guessedFrom) {
      const owned = guessedFrom.find((old) => old.by && !translations.has(old.key));
      return owned
        ? rowWith({ ...owned, key, target: target.hash }, source, target, situation)
        : { source, target, state: "missing" };
    }

    const own = { key, source: source.hash, target: target.hash, by: "person" } as const;
    if (known.length === 0 || known.some((old) => old.source === source.hash)) {
      return { source, target, entry: own, state: "current" };
    }
    // A list was reordered after its translation was corrected.
    const old = known[0].source;
    if (key.endsWith("]") && sourceHashes.has(old)) return rowWith({ ...own, source: old }, source, target, situation);
    return rowWithBothChanged(known[0], source, target, situation);
  }

  function leftOver(target: Unit): Row {
    const known = byKey.get(target.key);
    if (!known) return { target, state: "extra" };
    const edited = { key: target.key, source: known[0].source, target: target.hash, by: "person" } as const;
    return { target, state: "gone", entry: bestEntry(known.filter((old) => old.target === target.hash)) ?? edited };
  }

  const keys = new Set(sources.map(({ key }) => key));
  return followingSources([...sources.map(rowOf), ...targets.filter(({ key }) => !keys.has(key)).map(leftOver)]);
}

/** Where sources have changed places, as in a list, people's translations make way for each other. */
function followingSources(rows: readonly Row[]): Row[] {
  const unsettled = rows.filter(({ state }) => state !== "current");
  const wanted = new Set(unsettled.map(({ source }) => source?.hash));
  const offered = new Set(unsettled.flatMap(({ entry }) => (entry?.by ? entry.source : [])));
  return rows.map((row) => {
    const moves =
      row.state === "outdated" &&
      !hasBothChanged(row.entry) &&
      (wanted.has(row.entry?.source) || offered.has(row.source?.hash as string));
    return moves ? { ...row, state: "stale" } : row;
  });
}

/** A format may drop more than it was asked to, since the forms of a plural go together. */
const DROPPED = "It was left out with another string that it belongs to.";

/** The lock's entries for a file that has been written, given the translations that are now in it. */
export function entriesAfter(
  rows: readonly Row[],
  wordings: ReadonlyMap<Row, Wording>,
  targets: readonly Unit[],
  { settings }: Situation,
): LockEntry[] {
  const hashes = new Map(targets.map(({ key, hash }) => [key, hash]));
  return rows.flatMap((row) => {
    if (!row.source) return [];
    const { key, hash } = row.source;
    const source = row.state === "outdated" ? (row.entry as LockEntry).source : hash;
    const target = hashes.get(key) ?? "";
    const note = noteOf((needsWording(row) ? wordings.get(row)?.note : row.entry) ?? {});
    if (target === "" && !note.failedWith) return { key, source, target, failedWith: settings, warnings: [DROPPED] };
    return { key, source, target, ...note };
  });
}
