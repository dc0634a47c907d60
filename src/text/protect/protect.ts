import { type Find, type Found, MARK, type MarkedText, seal, spanOf, withMarks } from "../marked.ts";
import type { Repertoire } from "../repertoire.ts";
import type { Customs } from "../values/value.ts";
import { valuesIn } from "../values/values.ts";
import { findAccessKeys } from "./access-keys.ts";
import { findLongRuns } from "./long-runs.ts";
import type { OwnPatterns } from "./own-patterns.ts";
import { findPatterns } from "./patterns.ts";
import { findTerminalCodes } from "./terminal-codes.ts";
import type { Terms } from "./terms.ts";

export interface Protection {
  readonly repertoire: Repertoire;
  readonly writtenInLatin: boolean;
  readonly customs: Customs;
  readonly terms?: Terms;
  readonly patterns?: OwnPatterns;
}

/** Marks all that must come through a translation. No step looks inside the marks of an earlier one. */
export function protect(input: MarkedText, protection: Protection): MarkedText {
  const { repertoire, writtenInLatin, terms, patterns } = protection;
  const steps: ((text: string) => Find[])[] = [
    (text) => (text.includes(MARK) ? findStrayMarks(input) : []),
    findTerminalCodes,
    findLongRuns,
    (text) => patterns?.find(text) ?? [],
    (text) => [...(terms?.find(text) ?? []), ...findPatterns(text)],
    (text) => findAccessKeys(text, repertoire),
    (text) => findUnreadableValues(text, protection),
    (text) => findUnreadableAnds(text, protection),
    (text) => repertoire.findUnknown(text, writtenInLatin),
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

/** "£5" or "1/2" stays whole though the model lacks its sign. All other values are found sentence by sentence. */
function findUnreadableValues(text: string, { repertoire, customs }: Protection): Find[] {
  if (!/\d/.test(text) || repertoire.knows(text)) return [];
  return Array.from(text.matchAll(/^.+$/gm)).flatMap(({ index, 0: line }) => {
    // A line without words is copied as it stands.
    const hasWords = /\p{L}/u.test(line);
    return valuesIn(line, customs)
      .filter(({ start, end }) => !repertoire.knows(repertoire.readable(line.slice(start, end))))
      .map(({ start, end, written, simpler }): Find => {
        const replacement = hasWords ? written : undefined;
        return { start: index + start, end: index + end, kind: "number", replacement, simpler };
      });
  });
}

/** A model that does not know "&" reads the word for it. */
function findUnreadableAnds(text: string, { repertoire, customs: { source, target } }: Protection): Find[] {
  if (!source || !target || repertoire.knows("&")) return [];
  const find = (output: string): Found[] =>
    Array.from(output.matchAll(/\p{L}+/gu))
      .filter(([word]) => word === target.and)
      .map((match) => ({ ...spanOf(match), text: "&", isLoose: true }));
  const plain = { source: source.and, targets: [target.and], find };
  return Array.from(text.matchAll(/(?<=\p{L} )&(?= \p{L})/gu), (match) => ({ ...spanOf(match), kind: "name", plain }));
}
