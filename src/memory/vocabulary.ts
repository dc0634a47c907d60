/** How far a translation uses the words that a memory's translators chose for the words of its source. */
import { rewritten, variablesOf } from "./shape.ts";

/** Runs of letters, so that "Passwort" also counts in "Passwortes" and "Benutzerpasswort". */
const RUN = 5;
const MOST_KEPT = 2000;

const wordsIn = (text: string): string[] =>
  rewritten({ text, variables: variablesOf(text) }, () => " ")
    .toLowerCase()
    .match(/[\p{L}\p{M}]+/gu) ?? [];

function runsIn(text: string): Set<string> {
  const runs = new Set<string>();
  for (const word of wordsIn(text)) {
    for (let at = 0; at < Math.max(1, word.length - 2); at++) runs.add(` ${word} `.slice(at, at + RUN));
  }
  return runs;
}

export class Vocabulary {
  /** For a source word: the share of its strings' translations that hold each run. */
  private readonly shares = new Map<string, Map<string, number>>();

  /** `translationsWith` gives those of the sources that hold a word. */
  constructor(private readonly translationsWith: (word: string) => string[]) {}

  /** Gives a translation about 1 for each of its runs that the memory expects, over the source's number of runs. */
  familiarity(source: string): (translation: string) => number {
    const expected = [...new Set(wordsIn(source))].map((word) => this.sharesFor(word));
    const length = Math.max(1, runsIn(source).size);
    const worth = (run: string): number => expected.reduce((most, shares) => Math.max(most, shares.get(run) ?? 0), 0);
    return (translation) => [...runsIn(translation)].reduce((sum, run) => sum + worth(run), 0) / length;
  }

  private sharesFor(word: string): Map<string, number> {
    const known = this.shares.get(word);
    if (known) return known;
    const [shares, translations] = [new Map<string, number>(), this.translationsWith(word)];
    // One more than there are, since a single string says little.
    const share = 1 / (translations.length + 1);
    for (const each of translations) for (const run of runsIn(each)) shares.set(run, (shares.get(run) ?? 0) + share);
    if (this.shares.size >= MOST_KEPT) this.shares.clear();
    this.shares.set(word, shares);
    return shares;
  }
}
