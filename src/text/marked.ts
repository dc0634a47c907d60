/** A text as a reader sees it, with a mark for all that the model must not touch. Plain text and HTML both become this. */

/** The object replacement character, which stands in the text for a mark. */
export const MARK = "\ufffc";

export interface Mark {
  /**
   * - `name`, `number` and `address` do the work of a word, so the model reads a stand-in for them.
   * - `symbol` and `pause` are seen but not read out. A pause, such as an emoji or <br>, may end a sentence.
   * - `open`, `close` and `unseen` are markup that takes no room.
   * - `spelling` leaves its character in the text, and records how that was written: "&amp;" for "&".
   */
  readonly kind: "name" | "number" | "address" | "symbol" | "pause" | "open" | "close" | "unseen" | "spelling";
  /** As it stands in the input. */
  readonly written: string;
  /** What takes its place in a translation, if that is something else. */
  readonly replacement?: string;
  /** For terms and numbers, which the model may try for itself: what it would read, and what it must then write. */
  readonly plain?: Wording;
  /** It is a mark only because the model does not know its characters. */
  readonly isUnknown?: boolean;
  /** For a value: others of its kind, to stand in for it. */
  readonly simpler?: readonly string[];
  /** The two tags of an element share this. */
  readonly element?: number;
  /** `order`: it is filled by position, as %s is. `nesting`: it holds tags, so it must stay in the same elements. */
  readonly keeps?: "order" | "nesting";
  /** The number that the model reads for a count, so that it inflects the sentence for that plural form. */
  readonly sample?: string;
  /** For the `unseen` sign of a menu's access key: the letter that it stood before. */
  readonly accessKey?: string;
  /** Its index in a rich text. */
  readonly code?: number;
  /** For a mark made of a stretch that held codes: that stretch with them sealed. */
  readonly sealed?: string;
  /** Why a reader would miss a translation of it. */
  readonly untranslated?: string;
}

/** Where a wording stands in a translation, and what is to be written there. */
export interface Found extends Span {
  readonly text: string;
  /** It may be there by chance, so one too many is no fault. */
  readonly isLoose?: boolean;
}

/** Something that the model reads, and what it must then write. */
export interface Wording {
  readonly source: string;
  readonly targets: readonly string[];
  /** Finds it in place of a search for the targets, where it has more forms than can be listed. */
  readonly find?: (output: string) => Found[];
  /** What the reader is told unless `find` has found it. */
  readonly doubt?: string;
}

export interface MarkedText {
  readonly text: string;
  /** By offset in the text, in order. */
  readonly marks: ReadonlyMap<number, Mark>;
}

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** A span that is to become one mark. */
export type Find = Span & Omit<Mark, "written">;

export const isWord = (mark?: Mark): boolean =>
  mark?.kind === "name" || mark?.kind === "number" || mark?.kind === "address";
export const isSymbol = (mark?: Mark): boolean => mark?.kind === "symbol" || mark?.kind === "pause";
export const isTag = (mark?: Mark): boolean =>
  mark?.kind === "open" || mark?.kind === "close" || mark?.kind === "unseen";

/** A span as it stands in the input, or with the marks spelt as `spell` gives them. */
export function writtenIn(
  { text, marks }: MarkedText,
  { start, end }: Span,
  spell = (mark: Mark): string => mark.written,
): string {
  let written = "";
  let taken = start;
  for (let at = start; at < end && marks.size > 0; at++) {
    const mark = marks.get(at);
    if (!mark) continue;
    written += text.slice(taken, at) + spell(mark);
    taken = at + 1;
  }
  return written + text.slice(taken, end);
}

/** While a translation is put together as a string, each code of a rich text is its index between two marks. */
export const seal = (code: number): string => `${MARK}${code}${MARK}`;
export const sealedForm = ({ code, sealed, written }: Mark): string =>
  code === undefined ? (sealed ?? written) : seal(code);

/** In order. Of those that overlap, the first to start wins, then the longest, then the first listed. */
export function withoutOverlaps<Item extends Span>(spans: readonly Item[]): Item[] {
  let taken = 0;
  return spans
    .toSorted((a, b) => a.start - b.start || b.end - a.end)
    .filter(({ start, end }) => {
      if (start < taken) return false;
      taken = end;
      return true;
    });
}

/** Turns finds into marks. */
export function withMarks(old: MarkedText, finds: readonly Find[]): MarkedText {
  if (finds.length === 0) return old;
  const marks = new Map<number, Mark>();
  let text = "";
  let taken = 0;

  function copyUpTo(end: number): void {
    for (let at = taken; at < end && old.marks.size > 0; at++) {
      const mark = old.marks.get(at);
      if (mark) marks.set(text.length + at - taken, mark);
    }
    text += old.text.slice(taken, end);
  }

  for (const { start, end, ...mark } of withoutOverlaps(finds)) {
    copyUpTo(start);
    const [written, sealed] = [writtenIn(old, { start, end }), writtenIn(old, { start, end }, sealedForm)];
    marks.set(text.length, { ...mark, written, sealed: mark.sealed ?? (sealed === written ? undefined : sealed) });
    text += MARK;
    taken = end;
  }
  copyUpTo(old.text.length);
  return { text, marks };
}

export const spanOf = ({ index, 0: text }: RegExpExecArray): Span => ({ start: index, end: index + text.length });

/** The nearest offset from `at` on, in the direction `step`, that holds no tag. */
export function pastTags({ marks }: MarkedText, at: number, step: 1 | -1): number {
  while (isTag(marks.get(at))) at += step;
  return at;
}
