import { type Find, MARK, type MarkedText, seal, spanOf, withMarks } from "../marked.ts";
import type { Repertoire } from "../repertoire.ts";
import { findNumbers } from "./numbers.ts";
import { findLongRuns, findPatterns, findTerminalCodes } from "./patterns.ts";
import type { Terms } from "./terms.ts";

export interface Protection {
  readonly repertoire: Repertoire;
  readonly writtenInLatin: boolean;
  readonly terms?: Terms;
}

/** Marks all that must come through a translation. No step looks inside the marks of an earlier one. */
export function protect(input: MarkedText, { repertoire, writtenInLatin, terms }: Protection): MarkedText {
  const steps: ((text: string) => Find[])[] = [
    (text) => (text.includes(MARK) ? findStrayMarks(input) : []),
    findTerminalCodes,
    findLongRuns,
    (text) => [...(terms?.find(text) ?? []), ...findPatterns(text)],
    (text) => repertoire.findUnknown(text, writtenInLatin),
    findNumbers,
  ];
  return steps.reduce((marked, find) => withMarks(marked, find(marked.text)), input);
}

/** The mark's own character is a symbol like any other when the input holds it. */
function findStrayMarks({ text, marks }: MarkedText): Find[] {
  return Array.from(
    text.matchAll(/\ufffc/g),
    (match): Find => ({ ...spanOf(match), kind: "symbol", sealed: seal(-1) }),
  ).filter(({ start }) => (marks.get(start)?.kind ?? "spelling") === "spelling");
}
