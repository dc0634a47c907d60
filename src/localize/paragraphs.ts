/** Judging running text. Its strings have no names, so a translation is found by its hash, or else by its place. */
import { groupBy } from "../base/lists.ts";
import type { RichText } from "../text/rich.ts";
import { align, longestInOrder, type Pair } from "./align.ts";
import type { LockEntry } from "./lock.ts";
import { BETWEEN } from "./page.ts";
import {
  bestEntry,
  isCopy,
  type Row,
  readingOf,
  rowWith,
  rowWithBothChanged,
  type Situation,
  type Unit,
} from "./plan.ts";

/** Two translations of one text share more than this of their letter triples, and two texts hardly ever do. */
const ALIKE = 0.45;

const tripleSets = new WeakMap<RichText, Set<string>>();
function triplesOf(text: RichText): Set<string> {
  const letters = tripleSets.has(text) ? "" : readingOf(text).toLowerCase();
  const triples =
    tripleSets.get(text) ?? new Set(Array.from({ length: letters.length }, (_, i) => letters.slice(i, i + 3)));
  tripleSets.set(text, triples);
  return triples;
}

function overlap(a: RichText, b: RichText): number {
  const [own, other] = [triplesOf(a), triplesOf(b)];
  let shared = 0;
  for (const triple of own) if (other.has(triple)) shared++;
  return (2 * shared) / (own.size + other.size || 1);
}

/** Keys are places, such as "heading 3". */
const kindOf = ({ span }: Unit): string | undefined => span?.key.replace(/\d+/g, "");

/** From 0 to 1, for a source and what may be its translation: by kind, length, and the names and code that they share. */
function likeness(source: Unit, target: Unit): number {
  const sizes = [source, target].map(({ text }) => triplesOf(text).size + 1);
  const length = Math.min(...sizes) / Math.max(...sizes);
  return (Number(kindOf(source) === kindOf(target)) + length + 2 * overlap(source.text, target.text)) / 4;
}

/** The rows follow the source. After them come those that only the translation has. */
export function judgeParagraphs(sources: readonly Unit[], targets: readonly Unit[], situation: Situation): Row[] {
  const { entries, hintFor } = situation;
  const bySource = groupBy(entries, ({ source }) => source);
  const byTarget = groupBy(entries, ({ target }) => target);
  const [sourcesByHash, targetsByHash] = [sources, targets].map((units) => groupBy(units.keys(), (i) => units[i].hash));
  const isFirst = entries.length === 0;
  const areCopies = isFirst && isCopy(sources, targets);
  /** Their sources are gone, and their translations were changed or deleted since the last run. */
  const lost = entries.filter(
    ({ source, target }) => source && target && !sourcesByHash.has(source) && !targetsByHash.has(target),
  );
  const lostLike = groupBy(lost, ({ key }) => key !== BETWEEN);

  const entriesOf = (source: Unit, target: Unit): LockEntry[] =>
    (byTarget.get(target.hash) ?? []).filter((entry) => entry.source === source.hash);
  /** What it was made for, if it was. */
  const originOf = (target: Unit): LockEntry | undefined =>
    bestEntry((byTarget.get(target.hash) ?? []).filter(({ source }) => source));

  function resembles(source: Unit, target: Unit): boolean {
    const hint = source.span ? hintFor(source.span) : source.text;
    return (
      hint !== undefined && !originOf(target) && kindOf(source) === kindOf(target) && overlap(hint, target.text) > ALIKE
    );
  }

  function scoreOf(source: Unit, target: Unit): number {
    if (!source.span !== !target.span || areCopies) return 0;
    if (entriesOf(source, target).length > 0) return 10;
    const [origin, isKnown] = [originOf(target), bySource.get(source.hash)?.some((entry) => entry.target)];
    if (origin) return isKnown || sourcesByHash.has(origin.source) ? 0 : likeness(source, target) / 10;
    const isNew = !byTarget.has(target.hash);
    if (isNew && isKnown) return 2 + likeness(source, target);
    if (resembles(source, target)) return 1 + likeness(source, target);
    if (isFirst) return kindOf(source) === kindOf(target) ? likeness(source, target) : likeness(source, target) / 10;
    return isNew && lostLike.has(source.span !== undefined) ? likeness(source, target) : 0;
  }

  const sure = sources.flatMap(({ hash }, i): Pair[] => {
    const found = new Set((bySource.get(hash) ?? []).flatMap(({ target }) => targetsByHash.get(target) ?? []));
    return found.size === 1 && sourcesByHash.get(hash)?.length === 1 ? [[i, [...found][0]]] : [];
  });
  const pairs = align([sources.length, targets.length], longestInOrder(sure), (i, j) =>
    scoreOf(sources[i], targets[j]),
  );
  const partners = new Map(pairs.map(([i, j]) => [sources[i], targets[j]]));
  const free = new Set(targets);
  for (const target of partners.values()) free.delete(target);
  // What has moved is out of order. If it was corrected too, only a new translation can tell where it is.
  const unknown = [...free].filter((target) => !originOf(target)).slice(0, 200);
  for (const source of sources.filter((each) => !partners.has(each) && !areCopies)) {
    const own = (bySource.get(source.hash) ?? []).flatMap(({ target }) => targetsByHash.get(target) ?? []);
    const moved =
      own.map((j) => targets[j]).find((each) => free.has(each)) ??
      unknown.find((each) => free.has(each) && resembles(source, each));
    if (moved && free.delete(moved)) partners.set(source, moved);
  }

  function rowOf(source: Unit): Row {
    const target = partners.get(source);
    // A translation may have run into its neighbour, or have no letters, so that it is no span.
    const fitting = target
      ? entriesOf(source, target)
      : (bySource.get(source.hash) ?? []).filter((entry) => !entry.target);
    const entry = bestEntry(fitting) ?? (target && originOf(target));
    if (entry) return rowWith(entry, source, target, situation);
    if (!target) return { source, state: "missing" };
    const own = { key: source.key, source: source.hash, target: target.hash, by: "person" } as const;
    const known = bySource.get(source.hash) ?? [];
    const old =
      known.length > 0 || byTarget.has(target.hash) ? undefined : lostLike.get(source.span !== undefined)?.shift();
    const key = known.length === 0 || known.some((each) => each.key === source.key) ? source.key : known[0].key;
    if (!old) return { source, target, entry: { ...own, key }, state: "current" };
    return rowWithBothChanged(old, source, target, situation);
  }
  const rows = sources.map(rowOf);

  const strangers = groupBy(
    [...free].filter(({ hash }) => !byTarget.has(hash)),
    ({ span }) => span !== undefined,
  );
  const areCorrections = new Set(
    [true, false].filter((isSpan) => strangers.get(isSpan)?.length === lostLike.get(isSpan)?.length),
  );
  function leftOver(target: Unit): Row {
    const known = originOf(target) ?? bestEntry(byTarget.get(target.hash) ?? []);
    if (known || areCopies) return { target, entry: known, state: known?.source === "" ? "extra" : "gone" };
    const old = areCorrections.has(target.span !== undefined)
      ? lostLike.get(target.span !== undefined)?.shift()
      : undefined;
    const entry = { key: old?.key ?? "+", source: old?.source ?? "", target: target.hash, by: "person" } as const;
    return { target, entry, state: old ? "gone" : "extra" };
  }
  return [...rows, ...[...free].map(leftOver)];
}
