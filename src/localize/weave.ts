/** Chooses, piece by piece, between a translation as it stands and one made afresh from its source. */
import { groupBy } from "../base/lists.ts";
import type { Page, Piece } from "./page.ts";
import type { Row, Unit } from "./plan.ts";

interface Pages {
  readonly original: Page;
  readonly old?: Page;
  readonly fresh: Page;
}

const isBetween = (piece?: Piece): piece is Piece => piece !== undefined && !piece.units[0].span;
const indicesOf = (page?: Page): Map<Unit | undefined, number> =>
  new Map(page?.pieces.flatMap(({ units }, i) => units.map((unit) => [unit, i])));

/** `rowOf` has the units of all three pages. */
export function weave(
  { original, old, fresh }: Pages,
  rows: readonly Row[],
): { pieces: Piece[]; rowOf: Map<Unit, Row> } {
  const rowOf = new Map<Unit, Row>();
  for (const row of rows) for (const unit of [row.source, row.target]) if (unit) rowOf.set(unit, row);
  const byKey = new Map(rows.flatMap((row) => (row.source?.span ? [[row.source.span.key, row]] : [])));
  const [sourceIndices, oldIndices] = [indicesOf(original), indicesOf(old)];
  const olds = old?.pieces ?? [];

  // A fresh span has its source's key. What lies between fresh spans follows what its source follows.
  let at = -1;
  const origins = fresh.pieces.map((piece) => {
    for (const unit of piece.units) {
      const next = original.pieces[at + 1];
      const row = unit.span ? byKey.get(unit.span.key) : isBetween(next) ? rowOf.get(next.units[0]) : undefined;
      if (!row) continue;
      rowOf.set(unit, row);
      at = sourceIndices.get(row.source) as number;
    }
    return piece.units.flatMap((unit) => rowOf.get(unit) ?? []);
  });

  /** The old piece that holds just these rows, if neither their text nor their markup has changed in the source. */
  function standing(own: readonly Row[]): Piece | undefined {
    const piece = olds[oldIndices.get(own[0]?.target) ?? -1];
    const holds = ({ state, entry, source, target }: Row): boolean =>
      (state === "outdated" || (state === "current" && entry?.key === source?.key)) &&
      olds[oldIndices.get(target) ?? -1] === piece;
    const others = piece?.units.filter((unit) => rowOf.get(unit)?.state !== "extra").length;
    return others === own.length && own.every(holds) ? piece : undefined;
  }

  // What a person added stays after what it followed.
  const placed = new Set(origins.flat());
  let followed: Row | undefined;
  const added = olds.flatMap((piece) => {
    const own = piece.units.map((unit) => rowOf.get(unit) as Row);
    followed = own.findLast((row) => placed.has(row)) ?? followed;
    return own.every(({ state, entry }) => state === "extra" && entry?.by) ? { piece, followed } : [];
  });
  const additions = groupBy(added, (addition) => addition.followed);
  const addedAfter = (row?: Row): Piece[] => additions.get(row)?.map(({ piece }) => piece) ?? [];

  const pieces = addedAfter(undefined);
  let previous = pieces.at(-1);
  for (const [i, piece] of fresh.pieces.entries()) {
    const [kept, following] = [standing(origins[i]), origins[i].flatMap(addedAfter)];
    // The blank lines before a piece are its own only while it follows what it followed.
    const keepsPlace = kept && olds[(oldIndices.get(kept.units[0]) as number) - 1] === previous;
    pieces.push(keepsPlace ? kept : { ...(kept ?? piece), lead: piece.lead }, ...following);
    previous = following.at(-1) ?? kept ?? piece;
  }
  return { pieces, rowOf };
}

/** With "\n" for each line end. */
export function wovenText(pieces: readonly Piece[], old: Page): string {
  const texts = pieces.map(
    ({ lead, body }, i) => (i === 0 ? (body === old.pieces[0]?.body ? lead : "") : lead || "\n\n") + body,
  );
  return texts.join("") + (old.pieces.length > 0 ? old.ending : "\n");
}
