/** What the model reads in place of a placeholder: a word that it is likely to copy. */
import { joins, standsAlone } from "../letters.ts";
import type { Found, Span, Wording } from "../marked.ts";
import type { Slot } from "../parts.ts";

export interface StandIn extends Wording {
  /** It is the slot's own term or number. */
  readonly isPlain: boolean;
}

/** A sentence with more slots is translated in parts. Each list below is longer than this. */
export const MOST_SLOTS = 8;

/**
 * Best copied first, by trial: small models copy only words that they have often seen. Names get the grammar of a noun,
 * and some have other forms that count as a copy. Numbers and letters also survive a change of script.
 */
const NAMES = "Tom Mary/Maria/Marie/María Boston Paris London John/Johannes Facebook Harvard Peter David Bob Ken".split(
  " ",
);
const NUMBERS = "100 15 13 40 17 25 16 14 60 18 50 12 30 20".split(" ");
const LETTERS = "X Z Q B D F G H J L M N P R".split(" ");

type Family = readonly string[] | "plain";

function familiesOf({ plain, isNumber, sample }: Slot): Family[] {
  if (sample) return [[sample], NUMBERS, NAMES];
  const others = isNumber ? [NUMBERS, NUMBERS, NAMES] : [NAMES, NAMES, NUMBERS, LETTERS];
  return plain ? ["plain", ...others] : others;
}

/** Gives each slot one stand-in after another. */
export class StandIns {
  private readonly families: Family[][];
  /** What a new stand-in must not be mistaken for. */
  private taken: string;
  current: readonly StandIn[];

  /** `words` is the sentence without its slots, and `knows` tells whether the model can read a text. */
  constructor(
    private readonly slots: readonly Slot[],
    words: string,
    private readonly knows: (text: string) => boolean,
  ) {
    this.families = slots.map(familiesOf);
    this.taken = [words, ...slots.flatMap(({ plain }) => (plain ? [plain.source, ...plain.targets] : []))].join(" ");
    // A model that can spell none of them will lose any, so which it gets does not matter.
    this.current = slots.map((_, i) => this.next(i) ?? { source: `X${i}`, targets: [`X${i}`], isPlain: false });
  }

  /** Returns false if none of these slots has another stand-in to try. */
  replace(failed: readonly number[]): boolean {
    const before = this.current;
    this.current = before.map((standIn, i) => (failed.includes(i) ? (this.next(i) ?? standIn) : standIn));
    return this.current.some((standIn, i) => standIn !== before[i]);
  }

  private next(slot: number): StandIn | undefined {
    const { plain } = this.slots[slot];
    for (let family = this.families[slot].shift(); family; family = this.families[slot].shift()) {
      if (family === "plain") {
        if (plain && this.knows(plain.source)) return { ...plain, isPlain: true };
        continue;
      }
      const targets = family
        .map((forms) => forms.split("/"))
        .find((forms) => this.knows(forms[0]) && !forms.some((form) => this.taken.includes(form)));
      if (targets === undefined) continue;
      this.taken += ` ${targets[0]}`;
      return { source: targets[0], targets, isPlain: false };
    }
    return undefined;
  }
}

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

export function locate(output: string, standIns: readonly StandIn[]): Located {
  const found = standIns.map((): Place | undefined => undefined);
  const extra: Span[] = [];
  const failed: number[] = [];
  const claimed: Span[] = [];
  // Longest first, so that "York" is not found in "New York". A term that stands twice has two slots.
  const keys = [...new Set(standIns.map(({ targets }) => targets[0]))].sort((a, b) => b.length - a.length);
  for (const key of keys) {
    const slots = [...standIns.keys()].filter((i) => standIns[i].targets[0] === key);
    const spans: Place[] = [];
    const { targets, find, isPlain } = standIns[slots[0]];
    for (const place of find?.(output) ?? copiesOf(targets, output)) {
      const { start, end } = place;
      if (claimed.some((span) => span.start < end && start < span.end)) continue;
      claimed.push(place);
      spans.push(isPlain ? place : { start, end });
    }
    spans.sort((a, b) => a.start - b.start);
    for (const [i, slot] of slots.entries()) found[slot] = spans[i];
    extra.push(...spans.slice(slots.length));
    if (spans.length !== slots.length) failed.push(...slots);
  }
  return { found, extra, failed };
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
