/** The plan for a file of one language's named strings. One that exists is changed in place. */
import { Malformed, type Replacement } from "../formats/format.ts";
import { naming } from "../formats/translate-file.ts";
import { graft } from "./graft.ts";
import { entriesAfter, judge, unitOf } from "./named.ts";
import { changes, type Plan, type Row, type Situation, stays, type Unit, type Wording, type Written } from "./plan.ts";

function replacementOf(row: Row, wordings: ReadonlyMap<Row, Wording>): Replacement {
  const key = (row.source ?? row.target)?.span?.key as string;
  if (stays(row)) return { key, text: row.target?.text, isReviewed: true };
  const { text, note } = wordings.get(row) ?? {};
  return { key, text, isReviewed: note?.by === "person" };
}

export function planKeyed(situation: Situation): Plan {
  const { format, language, source, target } = situation;
  const unitsIn = (bytes: Uint8Array, language?: string): Unit[] =>
    format.spans(bytes, language).map((span) => unitOf(span));
  const sources = naming(source.name, () => unitsIn(source.bytes, language));
  const targets = target ? naming(target.name, () => unitsIn(target.bytes)) : [];
  const rows = judge(sources, targets, situation);

  /** What changes is as in `fresh`, and all else as it was. */
  function isRight(result: readonly Unit[], fresh: readonly Unit[]): boolean {
    const [actual, wanted] = [result, fresh].map((units) => new Map(units.map(({ key, hash }) => [key, hash])));
    return rows.every((row) => {
      const { key } = (row.source ?? row.target) as Unit;
      const isAbsentEitherWay = row.state === "failed" || (row.source && !wanted.has(key) && !actual.has(key));
      return isAbsentEitherWay || actual.get(key) === (changes(row) ? wanted.get(key) : row.target?.hash);
    });
  }

  function inPlace(old: Uint8Array, fresh: Uint8Array, wordings: ReadonlyMap<Row, Wording>): Uint8Array | undefined {
    if (!format.outline) return undefined;
    const replacements = rows.filter((row) => row.target && changes(row)).map((row) => replacementOf(row, wordings));
    const freshUnits = unitsIn(fresh);
    try {
      const outlines = [format.outline(format.splice(old, replacements)), format.outline(fresh)] as const;
      // No item can be left out of a list alone, so a list that has lost some is replaced.
      for (const shortensLists of [false, true]) {
        const bytes = graft(...outlines, { shortensLists });
        if (isRight(unitsIn(bytes), freshUnits)) return bytes;
      }
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
    }
    return undefined;
  }

  function write(wordings: ReadonlyMap<Row, Wording>): Written {
    const replacements = rows.filter((row) => row.source).map((row) => replacementOf(row, wordings));
    const fresh = format.splice(source.bytes, replacements, language, source.language);
    const isUntouched = !target || Buffer.compare(target.bytes, source.bytes) === 0;
    const kept = isUntouched ? undefined : inPlace(target.bytes, fresh, wordings);
    const bytes = kept ?? fresh;
    const isRebuilt = !isUntouched && !kept && /\p{L}{4}/u.test(Buffer.from(target.bytes).toString());
    return { bytes, isRebuilt, entries: entriesAfter(rows, wordings, unitsIn(bytes), situation) };
  }

  return { rows, needsWriting: !target || rows.some(changes), write };
}
