/** Writes a translated sentence out, with its slots and inserts. */
import { joins, needsNoSpaces } from "../letters.ts";
import type { Filled, Insert, Part, Slot } from "../parts.ts";

/** The parts of a translation. Each insert is given with the offset of the word that it goes before. */
export function partsIn(
  { text, slots: spans }: Filled,
  slots: readonly Slot[],
  inserts: readonly { readonly insert: Insert; readonly at: number }[],
): Part[] {
  const pieces = [
    ...inserts.map(({ insert, at }) => ({ part: insert, start: at, end: at })),
    ...slots.map((slot, i) => ({
      part: spans[i].text === undefined ? slot : { ...slot, output: spans[i].text },
      ...spans[i],
    })),
  ].sort((a, b) => a.start - b.start);
  const parts: Part[] = [];
  let taken = 0;
  for (const { part, start, end } of pieces) {
    parts.push(text.slice(taken, start), part);
    taken = end;
  }
  return [...parts, text.slice(taken)];
}

/** Whether the slots that are filled by position have their order, and those that hold tags their elements. */
export function keepsStructure(source: readonly Part[], target: readonly Part[]): boolean {
  function structureOf(parts: readonly Part[]): { order: Slot[]; nesting: Map<Slot, string> } {
    const order: Slot[] = [];
    const nesting = new Map<Slot, string>();
    const toggled = new Set<number | undefined>();
    for (const part of parts) {
      if (typeof part === "string") continue;
      if (part.kind === "slot") {
        if (part.keepsOrder) order.push(part);
        if (part.keepsNesting) nesting.set(part, [...toggled].sort().join());
      } else if (part.element !== undefined && !toggled.delete(part.element)) toggled.add(part.element);
    }
    return { order, nesting };
  }
  const [before, after] = [structureOf(source), structureOf(target)];
  return (
    before.order.every((slot, i) => after.order[i] === slot) &&
    [...before.nesting].every(([slot, elements]) => after.nesting.get(slot) === elements)
  );
}

/** Unlike "5" and "1-5", which may have an s for seconds. */
const IS_A_CODE = /[A-Z]|\p{Sc}$|\d\W+\d+[/ -]\d/u;
const CLOSING = /^[.,;:!?)\]…]/;
const ENDS_ADDRESS = /^[.,;:!?'’*\]…]*(?:$|[\s<>"“”«»)\p{Extended_Pictographic}\u3001-\u301f\uff01-\uff1f])/u;

/** Whether a slot would read as something else right after `left`. */
function mergesWithLeft(left: string, { output, isAddress, isNumber }: Slot): boolean {
  if (isAddress) return /[^\s([<>"'„“”«»‘’*:,;!?\u3001-\u301f\uff01-\uff1f]$/.test(left) && !needsNoSpaces(left.at(-1));
  if (left.endsWith("#")) return output.startsWith("{");
  if (/[%${\\]$/.test(left)) return /^[%${]/.test(output) || (left.endsWith("%") && !isNumber);
  return joins(left.at(-1)) && (/^[%$@#]/.test(output) || (!isNumber && joins(output[0])));
}

function mergesWithRight({ output, isAddress, plain }: Slot, right: string): boolean {
  if (isAddress) return !ENDS_ADDRESS.test(right);
  return (
    right.startsWith("}") || (!plain && /[\w$]$/.test(output) && /^[\w$]/.test(right) && !/^%.*[a-z]$/.test(output))
  );
}

export interface Surroundings {
  /** What touches the sentence. */
  readonly before: string;
  readonly after: string;
  /** Gives the model's words their form in the output. */
  readonly write: (words: string) => string;
}

/** Spaces follow the translation between words, and the source round symbols. They stay outside the tags. */
export function render(parts: readonly Part[], { before, after, write }: Surroundings): string {
  let output = "";
  let space = "";
  /** The last that was written and can be seen, and the slot that nothing has yet set apart from what follows. */
  let seen = before;
  let open: Slot | undefined;
  let started = false;

  function writeSpace(): void {
    if (space !== "" && started && seen !== " ") [output, seen, open] = [output + write(space), " ", undefined];
    space = "";
  }

  function show(text: string, written: string, slot?: Slot): void {
    writeSpace();
    if ((open && mergesWithRight(open, text)) || (slot && mergesWithLeft(seen, slot))) output += " ";
    output += written;
    open = slot ?? (open?.isAddress && /^[^\s\p{L}\p{N}]+$/u.test(text) ? open : undefined);
    [seen, started] = [text, true];
  }

  let wantsSpace = false;
  for (const part of parts) {
    if (typeof part === "string") {
      // A genitive s goes where it would change a placeholder or a code.
      const isHarmed = open && (mergesWithRight(open, part) || (open.isNumber && IS_A_CODE.test(open.output)));
      const text = isHarmed && /^s(?!\p{L})/u.test(part) ? part.slice(1) : part;
      const words = text.trim();
      space ||= text.slice(0, text.length - text.trimStart().length);
      if (words === "") continue;
      if (wantsSpace && !CLOSING.test(words)) space ||= " ";
      show(words, write(words));
      [space, wantsSpace] = [text.slice(text.trimEnd().length), false];
    } else if (part.kind === "close" || part.kind === "unseen") output += part.output;
    else {
      const between: string = space || (wantsSpace ? " " : "");
      [space, wantsSpace] = [between, false];
      if (part.kind === "slot") show(part.output, part.output, part);
      else if (part.kind === "open") {
        writeSpace();
        output += part.output;
      } else {
        const startsWord = part.before === "other" && part.after === "word";
        space = part.before === "space" ? " " : startsWord ? between : "";
        show(part.output, part.output);
        [space, wantsSpace] = [part.after === "word" ? "" : between, part.after === "space"];
      }
    }
  }
  return open && after !== "" && mergesWithRight(open, after) ? `${output} ` : output;
}
