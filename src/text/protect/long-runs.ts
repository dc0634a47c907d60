import { needsNoSpaces, WIDE_PUNCTUATION } from "../letters.ts";
import { type Find, spanOf } from "../marked.ts";

/** Words, and stretches between two punctuation marks in a script without spaces, are never longer than these. */
const LONGEST_WORD = 200;
const LONGEST_CLAUSE = 2000;

// A pattern that repeats without bound has no `u` flag: with it, a run of some million characters overflows the stack.
const RUN = new RegExp(`[^\\s\\x00-\\x1f\\ufffc${WIDE_PUNCTUATION}]+`, "g");

/** Runs too long to be language. They are marked first, which also bounds the time that the other patterns can take. */
export function findLongRuns(text: string): Find[] {
  const finds: Find[] = [];
  if (text.length <= LONGEST_WORD) return finds;
  for (const match of text.matchAll(RUN)) {
    const [run] = match;
    if (run.length <= LONGEST_WORD || (run.length <= LONGEST_CLAUSE && needsNoSpaces(run))) continue;
    const untranslated = /^\W*\w+:\/\//.test(run) ? undefined : `A run of ${run.length} characters has no space`;
    finds.push({ ...spanOf(match), kind: "address", untranslated });
  }
  return finds;
}
