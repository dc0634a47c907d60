/** Running text whose passages may lie within each other: a tooltip in a sentence, or a text box in a paragraph. */
import type { Span as Stretch } from "../text/marked.ts";
import { type RichText, tidy } from "../text/rich.ts";
import type { Edit, TextFile } from "./edits.ts";
import type { Replacement, Span } from "./format.ts";

/** Gives a stretch of the source with all the changes within it. */
export type Copy = (stretch: Stretch) => string;

/** A stretch of a source that holds one passage. */
export interface Unit extends Stretch {
  readonly text: RichText;
  /** What takes the stretch's place. */
  write(text: RichText, copy: Copy, target?: string): string;
}

/** Replacements by their keys. */
export type Texts = ReadonlyMap<string, RichText | undefined>;

interface Rewrite extends Stretch {
  readonly text: string | ((copy: Copy) => string);
}

const keyOf = (index: number, member?: string): string => (member ? `${member}#${index + 1}` : `${index + 1}`);

export const inFileOrder = (a: Stretch, b: Stretch): number => a.start - b.start || b.end - a.end;

export const spansOf = (file: TextFile, units: readonly Unit[], member?: string): Span[] =>
  units.map(({ start, text }, index) => ({
    ...{ key: keyOf(index, member), line: file.placeOf(start).line, text },
    ...(member && { member }),
  }));

export const textsByKey = (replacements: readonly Replacement[]): Texts =>
  new Map(replacements.map(({ key, text }) => [key, text]));

function isSame(a: RichText, b: RichText): boolean {
  const spelt = (text: RichText): string =>
    JSON.stringify(tidy(text).map((part) => (typeof part === "string" ? part : [part.written])));
  return spelt(a) === spelt(b);
}

/** The changes that `texts` ask of the units. One that is given its own text is left as it was written. */
export function rewritesOf(units: readonly Unit[], texts: Texts, member?: string, target?: string): Rewrite[] {
  return units.flatMap((unit, index) => {
    const text = texts.get(keyOf(index, member));
    if (!text || isSame(text, unit.text)) return [];
    return [{ start: unit.start, end: unit.end, text: (copy: Copy) => unit.write(text, copy, target) }];
  });
}

/** A source with changes, of which the inner reach the output through the outer's `copy`. */
export class Rewritten {
  private readonly rewrites: readonly Rewrite[];

  constructor(
    private readonly source: string,
    rewrites: readonly Rewrite[],
  ) {
    this.rewrites = rewrites.toSorted(inFileOrder);
  }

  readonly copy: Copy = (stretch) => {
    let [copied, taken] = ["", stretch.start];
    for (const { start, end, text } of this.edits(stretch))
      [copied, taken] = [copied + this.source.slice(taken, start) + text, end];
    return copied + this.source.slice(taken, stretch.end);
  };

  /** The outermost changes within a stretch. */
  edits({ start: from, end: to }: Stretch = { start: 0, end: this.source.length }): Edit[] {
    const edits: Edit[] = [];
    for (let i = this.firstFrom(from); this.rewrites[i]?.start < to; i++) {
      const { start, end, text } = this.rewrites[i];
      if (start < (edits.at(-1)?.end ?? from) || end > to) continue;
      edits.push({ start, end, text: typeof text === "string" ? text : text(this.copy) });
    }
    return edits;
  }

  private firstFrom(offset: number): number {
    let [low, high] = [0, this.rewrites.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.rewrites[middle].start < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
