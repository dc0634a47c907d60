/** The plan for running text. Its new translation is woven from the pieces of the old one that still hold, and new ones. */
import { lacking } from "../formats/codes.ts";
import { Malformed } from "../formats/format.ts";
import { naming } from "../formats/translate-file.ts";
import { type LockEntry, noteOf } from "./lock.ts";
import { type Page, type Piece, pageOf } from "./page.ts";
import { judgeParagraphs } from "./paragraphs.ts";
import {
  changes,
  needsWording,
  type Plan,
  type Row,
  type Situation,
  stays,
  type Unit,
  type Wording,
  type Written,
} from "./plan.ts";
import { weave, wovenText } from "./weave.ts";

const hashesOfSpans = (units: readonly Unit[]): string[] => units.filter(({ span }) => span).map(({ hash }) => hash);

/** A machine's text that was not read back as one span cannot be spliced again, so it is made again. */
function withoutLooseText(rows: readonly Row[], targets: readonly Unit[]): Row[] {
  const loose = new Set<Unit | undefined>();
  const strays = new Set(
    rows.filter(({ state, entry }) => state === "extra" && !entry?.by).map(({ target }) => target),
  );
  const spans = targets.filter(({ span }) => span);
  for (const [i, unit] of spans.entries()) if (strays.has(unit)) loose.add(spans[i - 1]);
  const sourced = rows.filter(({ source }) => source?.span);
  for (const [i, { target, state }] of sourced.entries()) {
    if (!target && state === "current") loose.add(undefined).add(sourced[i - 1]?.target);
  }
  return rows.map((row) => {
    const isLoose = row.state === "current" && row.source?.span && !row.entry?.by && loose.has(row.target);
    return isLoose ? { ...row, state: "stale" } : row;
  });
}

export function planRunning(situation: Situation): Plan {
  const { format, language, source, target, entries } = situation;
  const read = (bytes: Uint8Array): Page =>
    pageOf(
      bytes,
      (bytes !== source.bytes && format.spansAlong?.(bytes, source.bytes)) || format.spans(bytes, language),
    );
  const original = naming(source.name, () => read(source.bytes));
  const old = target && naming(target.name, () => read(target.bytes));

  const keys = new Set(entries.map(({ key, source }) => key + source));
  const judged = judgeParagraphs(original.units, old?.units ?? [], situation).map((row) =>
    row.source && row.entry && keys.has(row.source.key + row.entry.source)
      ? { ...row, entry: { ...row.entry, key: row.source.key } }
      : row,
  );
  const places = new Map(old?.units.map((unit, i) => [unit, i]));
  const order = judged.flatMap((row) => (row.source && row.target ? (places.get(row.target) ?? []) : []));
  const needsWriting =
    !target ||
    judged.some((row) => changes(row) || (row.state === "current" && row.entry?.key !== row.source?.key)) ||
    order.some((place, i) => place < order[i - 1]);
  const rows = needsWriting ? withoutLooseText(judged, old?.units ?? []) : judged;

  function write(wordings: ReadonlyMap<Row, Wording>): Written {
    const replacements = rows.flatMap((row) => {
      const text = stays(row) ? row.target?.text : wordings.get(row)?.text;
      const note = stays(row) ? row.entry : wordings.get(row)?.note;
      return row.source?.span ? { key: row.source.span.key, text, isReviewed: note?.by === "person" } : [];
    });
    const freshBytes = format.splice(source.bytes, replacements, language);
    const fresh = read(freshBytes);

    function entriesOf(pieces: readonly Piece[], rowOf: ReadonlyMap<Unit, Row>): LockEntry[] {
      const seen = new Set<Row | undefined>();
      const entryOf = (row: Row | undefined, unit?: Unit): LockEntry => {
        seen.add(row);
        // What lies between spans is a person's only while it is as the person left it.
        const isOwn = row && !needsWording(row) && (row.source?.span || unit?.hash === row.target?.hash);
        const note = noteOf((isOwn ? row.entry : row && wordings.get(row)?.note) ?? {});
        const source = row?.state === "outdated" ? row.entry?.source : row?.source?.hash;
        return { key: row?.source?.key ?? "+", source: source ?? "", target: unit?.hash ?? "", ...note };
      };
      const present = pieces.flatMap(({ units }) => units.map((unit) => entryOf(rowOf.get(unit), unit)));
      return [...present, ...rows.filter((row) => row.source && !seen.has(row)).map((row) => entryOf(row))];
    }

    const { pieces, rowOf } = weave({ original, old, fresh }, rows);
    if (old?.file && fresh.file) {
      const text = wovenText(pieces, old).replaceAll("\n", old.file.lineEnd);
      const bytes = old.file.edited([{ start: 0, end: old.file.text.length, text }]);
      if (readsAs(bytes, pieces)) return { bytes, entries: entriesOf(pieces, rowOf), isRebuilt: false };
    }
    const isRebuilt = rows.some(({ entry, target, state }) => entry?.by && (!target?.span || state === "extra"));
    return { bytes: freshBytes, entries: entriesOf(fresh.pieces, rowOf), isRebuilt };
  }

  /** Pieces that are sound each may not be so together. */
  function readsAs(bytes: Uint8Array, pieces: readonly Piece[]): boolean {
    try {
      const [actual, wanted] = [read(bytes).units, pieces.flatMap(({ units }) => units)].map(hashesOfSpans);
      return actual.length === wanted.length && lacking(wanted, actual).length === 0;
    } catch (error) {
      if (error instanceof Malformed) return false;
      throw error;
    }
  }

  return { rows, needsWriting, write };
}
