/** What the model reads in place of a placeholder: a word that it is likely to copy. */
import type { Wording } from "../marked.ts";
import type { Slot } from "../parts.ts";
import type { Repertoire } from "../repertoire.ts";
import type { Customs } from "../values/value.ts";
import { valuesIn } from "../values/values.ts";

export interface StandIn extends Wording {
  /** It is the slot's own term or number. */
  readonly isPlain: boolean;
}

/** A sentence with more slots is translated in parts. Each list below is longer than the number that are hidden. */
const MOST = { slots: 24, hidden: 8 };

export const hasRoomFor = (slots: readonly Slot[]): boolean =>
  slots.length <= MOST.slots && slots.filter(({ plain }) => !plain).length <= MOST.hidden;

/**
 * Best copied first, by trial: small models copy only words that they have often seen. Names get the grammar of a noun,
 * and some have other forms that count as a copy. Numbers and letters also survive a change of script.
 */
const NAMES = "Tom Mary/Maria/Marie/María Boston Paris London John/Johannes Facebook Harvard Peter David Bob Ken".split(
  " ",
);
const NUMBERS = "100 15 13 40 17 25 16 14 60 18 50 12 30 20".split(" ");
const LETTERS = "X Z Q B D F G H J L M N P R".split(" ");

/** For teaching a model to copy them. */
export const STAND_INS = { names: NAMES.map((forms) => forms.split("/")[0]), numbers: NUMBERS, letters: LETTERS };

type Family = readonly string[] | "plain";

function familiesOf({ plain, isNumber, sample, simpler }: Slot): Family[] {
  const others = isNumber ? [NUMBERS, NUMBERS, NAMES] : [NAMES, NAMES, NUMBERS, LETTERS];
  return [
    ...(plain ? ["plain" as const] : []),
    ...(sample ? [[sample]] : []),
    ...(simpler ? [simpler] : []),
    ...others,
  ];
}

interface Setting {
  readonly known: Repertoire;
  readonly customs: Customs;
  /** Those of the same sentence when it had fewer slots. Its slots go on from where they were. */
  readonly earlier?: StandIns;
}

/** Gives each slot one stand-in after another. */
export class StandIns {
  private readonly families: Family[][];
  /** What a new stand-in must not be mistaken for. */
  private taken: string;
  current: readonly StandIn[];

  /** `words` is the sentence without its slots. */
  constructor(
    private readonly slots: readonly Slot[],
    words: string,
    private readonly setting: Setting,
  ) {
    const { earlier } = setting;
    const before = slots.map((slot) => earlier?.slots.indexOf(slot) ?? -1);
    this.families = slots.map((slot, i) => earlier?.families[before[i]] ?? familiesOf(slot));
    this.taken =
      earlier?.taken ??
      [words, ...slots.flatMap(({ plain }) => (plain ? [plain.source, ...plain.targets] : []))].join(" ");
    // A model that can spell none of them will lose any, so which it gets does not matter.
    this.current = slots.map(
      (_, i) => earlier?.current[before[i]] ?? this.next(i) ?? { source: `X${i}`, targets: [`X${i}`], isPlain: false },
    );
  }

  /** Returns false if none of these slots has another stand-in to try. */
  replace(failed: readonly number[]): boolean {
    const before = this.current;
    this.current = before.map((standIn, i) => (failed.includes(i) ? (this.next(i) ?? standIn) : standIn));
    return this.current.some((standIn, i) => standIn !== before[i]);
  }

  private next(slot: number): StandIn | undefined {
    const { plain } = this.slots[slot];
    const { known, customs } = this.setting;
    const isTaken = (form: string): boolean =>
      /\d/.test(form)
        ? (form.match(/\d+/g) ?? []).some(
            (run) => Number(run) > 0 && new RegExp(`(?<!\\d)${run}(?!\\d)`).test(this.taken),
          )
        : new RegExp(form.length > 1 ? form : `\\b${form}\\b`).test(this.taken);
    for (let family = this.families[slot].shift(); family; family = this.families[slot].shift()) {
      if (family === "plain") {
        if (plain && known.knows(plain.source)) return { ...plain, isPlain: true };
        continue;
      }
      const targets = family
        .map((forms) => forms.split("/"))
        .find((forms) => known.knows(forms[0]) && !forms.some(isTaken));
      if (targets === undefined) continue;
      const [source] = targets;
      this.taken += ` ${source}`;
      // A value that stands in for another may come out in any of its forms too.
      const value = /\d/.test(source) && !NUMBERS.includes(source) ? valuesIn(source, customs)[0] : undefined;
      return { source, targets, isPlain: false, find: value?.find };
    }
    return undefined;
  }
}
