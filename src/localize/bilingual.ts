/** The plan for a file that holds its source too. One that exists first gains the source's new entries, untranslated. */
import type { Entry, Span } from "../formats/format.ts";
import { hasTranslation, naming } from "../formats/translate-file.ts";
import { graft } from "./graft.ts";
import type { LockEntry } from "./lock.ts";
import { entriesAfter, judge, unitOf } from "./named.ts";
import {
  changes,
  hashOfText,
  needsWording,
  type Plan,
  type Row,
  type Situation,
  type Unit,
  type Wording,
  type Written,
} from "./plan.ts";

export const translationsIn = (spans: readonly Span[]): Unit[] =>
  spans.flatMap((span) =>
    span.translation?.text.length ? unitOf(span, span.translation.text, span.translation.isDraft) : [],
  );

/** A draft that only repeats its source is a tool's filling, unless the model wrote it. */
function withoutFillings(units: readonly Unit[], entries: readonly LockEntry[]): Unit[] {
  const written = new Set(entries.map(({ target }) => target));
  return units.filter(({ span, hash }) => hasTranslation(span as Span) || written.has(hash));
}

const leavesOf = (entry: Entry): Entry[] => (entry.keys ? [entry] : (entry.members ?? []).flatMap(leavesOf));

/** The file that translations go into, and the keys in it that the source lacks. */
interface Base {
  readonly bytes: Uint8Array;
  readonly spans: readonly Span[];
  readonly foreign: ReadonlySet<string>;
}

function baseOf({ format, language, source, target }: Situation): Base {
  const own = naming(source.name, () => format.spans(source.bytes, language));
  if (!target || Buffer.compare(target.bytes, source.bytes) === 0)
    return { bytes: source.bytes, spans: own, foreign: new Set() };
  const old = naming(target.name, () => format.spans(target.bytes, language));
  const hashes = new Map(own.map(({ key, text }) => [key, hashOfText(text)]));

  if (!format.outline) {
    const replacements = translationsIn(old).flatMap(({ span, text }) =>
      span && hashes.has(span.key) ? { key: span.key, text, isReviewed: !span.translation?.isDraft } : [],
    );
    const bytes = format.splice(source.bytes, replacements, language);
    const gone = old.filter(({ key }) => !hashes.has(key));
    return { bytes, spans: [...format.spans(bytes, language), ...gone], foreign: new Set(gone.map(({ key }) => key)) };
  }

  const reworded = new Set(
    old.filter(({ key, text }) => (hashes.get(key) ?? hashOfText(text)) !== hashOfText(text)).map(({ key }) => key),
  );
  const outline = format.outline(target.bytes, language);
  // A file may count its plural forms in its own way, so an entry is in the source if any of its keys is.
  const strangers = leavesOf(outline.root).filter(({ keys = [] }) => !keys.some((key) => hashes.has(key)));
  const foreign = new Set(strangers.flatMap(({ keys = [] }) => keys));
  const keys = new Set(old.map(({ key }) => key));
  if (reworded.size === 0 && own.every(({ key }) => keys.has(key))) return { bytes: target.bytes, spans: old, foreign };

  const blank = format.outline(format.splice(source.bytes, [], language), language);
  const bytes = graft(outline, blank, { isReworded: ({ keys = [] }) => keys.some((key) => reworded.has(key)) });
  return { bytes, spans: naming(target.name, () => format.spans(bytes, language)), foreign };
}

export function planBilingual(situation: Situation): Plan {
  const { format, language, source, target } = situation;
  const base = baseOf(situation);
  const sources = base.spans.filter(({ key }) => !base.foreign.has(key)).map((span) => unitOf(span));
  const translations = withoutFillings(translationsIn(base.spans), situation.entries);
  const translated = new Set(translations.map(({ span }) => span));
  // An entry that is gone and was never translated must be seen too.
  const bare = base.spans.filter((span) => base.foreign.has(span.key) && !translated.has(span));
  const rows = judge(sources, [...translations, ...bare.map((span) => unitOf(span, []))], situation);

  function write(wordings: ReadonlyMap<Row, Wording>): Written {
    const gone = new Set(rows.filter(({ state }) => state === "gone").map((row) => row.target?.span?.key));
    const isGone = ({ keys = [] }: Entry): boolean => keys.some((key) => gone.has(key));
    const outline = gone.size > 0 ? format.outline?.(base.bytes, language) : undefined;
    const replacements = rows.filter(needsWording).map((row) => {
      const { text, note } = wordings.get(row) ?? {};
      return { key: row.source?.span?.key as string, text, isReviewed: note?.by === "person" };
    });
    const bytes = format.splice(outline ? graft(outline, outline, { isGone }) : base.bytes, replacements, language);
    const entries = entriesAfter(rows, wordings, translationsIn(format.spans(bytes, language)), situation);
    const hasOthersWork = situation.entries.length === 0 || rows.some(({ entry }) => entry?.by);
    const isRebuilt = !format.outline && base.bytes !== source.bytes && hasOthersWork;
    return { bytes, entries, isRebuilt };
  }

  return { rows, needsWriting: !target || Buffer.compare(base.bytes, target.bytes) !== 0 || rows.some(changes), write };
}
