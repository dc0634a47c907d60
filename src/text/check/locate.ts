/** Finds the stand-ins of a sentence in its translation. */
import { joins, standsAlone } from "../letters.ts";
import type { Found, Span } from "../marked.ts";
import type { StandIn } from "../protect/stand-ins.ts";

/** With a `text`, the model's own wording is kept, in that form. */
export type Place = Span & Partial<Found>;

export interface Located {
  /** Where each slot's stand-in is, if it came through. */
  readonly found: readonly (Place | undefined)[];
  /** Copies that belong to no slot. */
  readonly extra: readonly Span[];
  /** The slots whose stand-in was lost or doubled. */
  readonly failed: readonly number[];
}

/** `shown` is what the model read. */
export function locate(output: string, standIns: readonly StandIn[], shown: string): Located {
  const found = standIns.map((): Place | undefined => undefined);
  const extra: Span[] = [];
  const failed: number[] = [];
  const claimed: Span[] = [];
  const isFree = ({ start, end }: Span): boolean => !claimed.some((span) => span.start < end && start < span.end);

  // Longest first, so that "York" is not found in "New York". A term that stands twice has two slots.
  const keys = [...new Set(standIns.map(({ targets }) => targets[0]))].sort((a, b) => b.length - a.length);
  const groups = keys.map((key) => {
    const slots = [...standIns.keys()].filter((i) => standIns[i].targets[0] === key);
    const { source, targets, find } = standIns[slots[0]];
    // What stands in for a code must not gain an ending, as in "100er".
    const hasNewEnding = ({ end }: Span): boolean =>
      /^\d\p{sc=Latin}/u.test(output.slice(end - 1, end + 1)) && !joins(shown[shown.indexOf(source) + source.length]);
    const places: Place[] = find?.(output) ?? copiesOf(targets, output).filter((copy) => !hasNewEnding(copy));
    return { slots, places, taken: [] as Place[] };
  });
  // Each gets what it needs before any has a double: "3" may stand alone, and in "3 May" too.
  for (const isSure of [true, false]) {
    for (const { slots, places, taken } of groups) {
      for (const place of places) {
        if (taken.length === slots.length || (isSure && place.isLoose) || !isFree(place)) continue;
        claimed.push(place);
        taken.push(place);
      }
    }
  }
  for (const { slots, places, taken } of groups) {
    const doubles = places.filter((place) => !place.isLoose && isFree(place) && claimed.push(place));
    taken.sort((a, b) => a.start - b.start);
    for (const [i, { start, end, text }] of taken.entries()) {
      found[slots[i]] = standIns[slots[i]].isPlain ? { start, end, text } : withOwnSigns(output, { start, end }, shown);
    }
    extra.push(...doubles);
    if (taken.length < slots.length || doubles.length > 0) failed.push(...slots);
  }
  return { found, extra, failed };
}

/** A model may give a stand-in the currency of another sum, or a percent sign. Those go with it. */
function withOwnSigns(output: string, { start, end }: Span, shown: string): Span {
  const number = /\d+/.exec(output.slice(start, end))?.[0];
  if (!number) return { start, end };
  const isAdded = (sign = ""): boolean =>
    ![`${sign}${number}`, `${number}${sign}`].some((sum) => shown.replaceAll(" ", "").includes(sum));
  const [before = "", left] = /(\p{Sc}) ?$/u.exec(output.slice(Math.max(0, start - 2), start)) ?? [];
  const [after = "", right] = /^ ?([\p{Sc}%])(?! ?\d)/u.exec(output.slice(end, end + 4)) ?? [];
  const followsSum = /\d ?$/.test(output.slice(0, start - before.length).slice(-2));
  return {
    start: start - (isAdded(left) && !followsSum ? before.length : 0),
    end: end + (isAdded(right) ? after.length : 0),
  };
}

function copiesOf(targets: readonly string[], output: string): Span[] {
  const copies: Span[] = [];
  for (const target of targets) {
    for (let start = output.indexOf(target); start >= 0; start = output.indexOf(target, start + 1)) {
      if (isWhole(output, start, start + target.length)) copies.push({ start, end: start + target.length });
    }
  }
  return copies;
}

/** A number may have letters beside it, as in "1990er", and a word a genitive s. */
function isWhole(text: string, start: number, end: number): boolean {
  if (/^-?\d(.*\d)?$/.test(text.slice(start, end))) {
    return !/\d[.,:]?$/.test(text.slice(Math.max(0, start - 2), start)) && !/^[.,:]?\d/.test(text.slice(end, end + 2));
  }
  return standsAlone(text, start, text[end] === "s" && !joins(text[end + 1]) ? end + 1 : end);
}
