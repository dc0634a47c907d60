/** Translations that have lost their place. They follow their source to a new key, a new position or a new file. */
import type { RichText } from "../text/rich.ts";
import { type LockEntry, noteOf, type Retired } from "./lock.ts";
import { changes, type Row, type Unit, type Wording } from "./plan.ts";

interface Candidate extends LockEntry {
  readonly text: RichText;
}

export const displacedIn = (rows: readonly Row[]): Candidate[] =>
  rows
    .filter(changes)
    .flatMap(({ entry, target }) =>
      entry?.source && !entry.failedWith && target?.text.length ? { ...entry, text: target.text } : [],
    );

/** What a person wrote, unlike what was only left as the source has it. */
export const retiredIn = (rows: readonly Row[]): Retired[] =>
  displacedIn(rows).filter(({ by, source, target }) => by && source !== target);

function sharedEnd(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a.at(-1 - length) === b.at(-1 - length)) length++;
  return length;
}

/** A plural's forms may all have one source. */
const formOf = (key: string): string | undefined => /[._[](zero|one|two|few|many|other)\]?$/.exec(key)?.[1];
/** It bounds the time for a text that stands under thousands of keys. */
const MOST_CANDIDATES = 50;

export class Displaced {
  private readonly bySource = new Map<string, Candidate[]>();

  add(candidates: readonly Candidate[]): void {
    for (const candidate of candidates) {
      if (!this.bySource.has(candidate.source)) this.bySource.set(candidate.source, []);
      this.bySource.get(candidate.source)?.push(candidate);
    }
  }

  /** A person's comes first, and then the one whose key ends most like the new one. The last of a text serves again. */
  take({ key, hash }: Unit): Wording | undefined {
    const candidates = this.bySource.get(hash) ?? [];
    const rank = (each: Candidate): number => 1000 * Number(each.by === "person") + sharedEnd(each.key, key);
    const fitting = candidates.slice(0, MOST_CANDIDATES).filter((each) => formOf(each.key) === formOf(key));
    const [best] = fitting.sort((a, b) => rank(b) - rank(a));
    if (!best) return undefined;
    if (fitting.length > 1) candidates.splice(candidates.indexOf(best), 1);
    return { text: best.text, note: { ...noteOf(best), isOutdated: undefined } };
  }
}
