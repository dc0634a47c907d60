/** A sentence as words for the model, slots that need a stand-in, and inserts that are put back afterwards. */
import { isSpace, JOINING, joins } from "./letters.ts";
import { isSymbol, isWord, MARK, type Mark, type MarkedText, pastTags, type Span, writtenIn } from "./marked.ts";

/** One or more marks that together do the work of a word. */
export interface Slot extends Pick<Mark, "plain" | "sample" | "simpler"> {
  readonly kind: "slot";
  /** As it stands in the input. */
  readonly written: string;
  readonly output: string;
  readonly isNumber: boolean;
  readonly isAddress: boolean;
  readonly keepsOrder: boolean;
  readonly keepsNesting: boolean;
}

/** A tag, or a run of symbols. */
export interface Insert extends Pick<Mark, "element" | "accessKey"> {
  readonly kind: "symbol" | "open" | "close" | "unseen";
  readonly output: string;
  /** What touches it on each side, tags apart. */
  readonly before: Neighbour;
  readonly after: Neighbour;
}

export type Neighbour = "space" | "word" | "other";
export type Part = string | Slot | Insert;

export const isSlot = (part: Part): part is Slot => typeof part !== "string" && part.kind === "slot";

const LAST_LETTERS = new RegExp(`${JOINING}{0,30}$`, "u");
const FIRST_LETTERS = new RegExp(`^${JOINING}{0,30}`, "u");

/** `spell` gives a mark's form in the output. */
export function partsOf(marked: MarkedText, sentence: Span, spell: (mark: Mark) => string): Part[] {
  const { text, marks } = marked;
  const parts: Part[] = [];
  const words = text.slice(sentence.start, sentence.end);
  let taken = sentence.start;

  function neighbour(at: number, step: 1 | -1): Neighbour {
    const place = pastTags(marked, at, step);
    if (isSpace(text[place])) return "space";
    return isWord(marks.get(place)) || /[\p{L}\p{M}\p{N}]/u.test(text[place] ?? "") ? "word" : "other";
  }

  /** The marks from `first` on that belong together. */
  function groupFrom(first: number): { group: Mark[]; end: number } {
    const group = [marks.get(first) as Mark];
    for (let last = first; ; ) {
      const glue = /^(?:[ \u00a0]+|[-/:.,_@+x]{0,3})(?=\ufffc)/.exec(
        text.slice(last + 1, Math.min(last + 9, sentence.end)),
      );
      const next = glue ? marks.get(last + 1 + glue[0].length) : undefined;
      if (!glue || !next || !belongTogether(group[group.length - 1], glue[0], next)) return { group, end: last + 1 };
      group.push(next);
      last += 1 + glue[0].length;
    }
  }

  for (let found = words.indexOf(MARK); found >= 0; found = words.indexOf(MARK, taken - sentence.start)) {
    let start = sentence.start + found;
    let { group, end } = groupFrom(start);
    const [mark] = group;
    const plain = group.length === 1 ? mark.plain : undefined;
    if (isWord(mark) && !plain && !mark.simpler) {
      // Letters that touch a placeholder belong to it: "%dpx".
      start -= LAST_LETTERS.exec(text.slice(Math.max(taken, start - 30), start))?.[0].length ?? 0;
      end += FIRST_LETTERS.exec(text.slice(end, Math.min(end + 30, sentence.end)))?.[0].length ?? 0;
    }
    const output = writtenIn(marked, { start, end }, spell);
    if (start > taken) parts.push(text.slice(taken, start));
    parts.push(
      isWord(mark)
        ? {
            ...{
              kind: "slot",
              written: writtenIn(marked, { start, end }),
              output,
              plain,
              simpler: group.length === 1 ? mark.simpler : undefined,
              sample: group.find(({ sample }) => sample)?.sample,
            },
            isNumber: group[group.length - 1].kind === "number",
            isAddress: group.some(({ kind }) => kind === "address"),
            keepsOrder: group.some(({ keeps }) => keeps === "order"),
            keepsNesting: group.some(({ keeps }) => keeps === "nesting"),
          }
        : {
            kind: mark.kind === "open" || mark.kind === "close" || mark.kind === "unseen" ? mark.kind : "symbol",
            ...{
              output,
              element: mark.element,
              accessKey: mark.accessKey,
              before: neighbour(start - 1, -1),
              after: neighbour(end, 1),
            },
          },
    );
    taken = end;
  }
  if (taken < sentence.end) parts.push(text.slice(taken, sentence.end));
  return parts;
}

/** "{first} {last}" is one name, but "{user} {count}" and two terms are not. */
function belongTogether(left: Mark, glue: string, right: Mark): boolean {
  if (isSymbol(left) && isSymbol(right)) return glue.trim() === "";
  if (!isWord(left) || !isWord(right)) return false;
  return !isSpace(glue) || (left.kind === right.kind && !left.plain && !right.plain);
}

/** What a stretch of a sentence's words is, once it becomes a slot. */
export type Carving = Span & Pick<Slot, "output" | "isNumber" | "plain" | "simpler">;

/** Makes slots of the stretches that `find` gives, in order, for each run of words. */
export function carved(parts: readonly Part[], find: (words: string) => Carving[]): Part[] {
  return parts.flatMap((part) => {
    if (typeof part !== "string") return part;
    const pieces: Part[] = [];
    let taken = 0;
    for (const { start, end, ...slot } of find(part)) {
      const fixed = { kind: "slot", isAddress: false, keepsOrder: false, keepsNesting: false } as const;
      pieces.push(part.slice(taken, start), { ...fixed, ...slot, written: part.slice(start, end) });
      taken = end;
    }
    return [...pieces, part.slice(taken)].filter((piece) => piece !== "");
  });
}

/** A sentence with something written in each of its slots. */
export interface Filled {
  readonly text: string;
  /** In the order of the source's slots. */
  readonly slots: readonly (Span & { readonly text?: string })[];
}

export interface Draft extends Filled {
  /** Where each insert was taken out. */
  readonly inserts: readonly { readonly insert: Insert; readonly at: number }[];
}

/** What the model reads: the words, with a stand-in in each slot. */
export function draftOf(parts: readonly Part[], standIns: readonly string[]): Draft {
  const slots: Span[] = [];
  const inserts: { insert: Insert; at: number }[] = [];
  let text = "";
  let spaced = false;
  let afterSymbol = false;

  function write(words: string, apart: boolean): void {
    const runsOn = apart && joins(text.at(-1)) && joins(words[0]);
    if (runsOn || (spaced && text !== "" && !(afterSymbol && /^[.,;:!?)]/.test(words)))) text += " ";
    text += words;
    [spaced, afterSymbol] = [false, false];
  }

  for (const part of parts) {
    if (typeof part === "string") {
      const words = part.trim();
      spaced ||= isSpace(part[0]);
      if (words !== "") write(words, afterSymbol || (slots.at(-1)?.end === text.length && !/\d$/.test(text)));
      spaced ||= isSpace(part.at(-1));
    } else if (part.kind === "slot") {
      const standIn = standIns[slots.length];
      write(standIn, afterSymbol || !/^\d/.test(standIn) || /\d$/.test(text));
      slots.push({ start: text.length - standIn.length, end: text.length });
    } else if (!part.accessKey) {
      inserts.push({ insert: part, at: text.length });
      afterSymbol ||= part.kind === "symbol";
    }
  }
  return { text, slots, inserts };
}
