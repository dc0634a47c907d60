/** Finds terms in a text, in any of their forms. The time that takes does not grow with their number. */
import { capitalised, JOINING } from "../letters.ts";
import { MARK, type Span } from "../marked.ts";
import type { FormKind } from "./endings.ts";
import type { Base, Inflection } from "./inflection.ts";

/** A word, or any other character that is no space. */
export interface Token extends Span {
  /** With one spelling for accents and apostrophes. */
  readonly text: string;
  /** What stands between it and the token before: nothing, spaces, or a break that no term crosses. */
  readonly gap: "" | " " | "\n";
}

const TOKEN = new RegExp(`(\\s*)(${JOINING}+|\\S\\p{M}*)`, "gu");

export function tokensOf(text: string): Token[] {
  return Array.from(text.trimEnd().matchAll(TOKEN), ({ index, 0: all, 1: space, 2: token }) => ({
    start: index + space.length,
    end: index + all.length,
    text: token === "’" ? "'" : token.normalize("NFC"),
    gap: space === "" ? "" : /[^ \u00a0\u202f]/.test(space) ? "\n" : " ",
  }));
}

export interface Entry {
  readonly term: string;
  /** Absent if the term stays as it is. */
  readonly translation?: string;
}

export interface Match extends Span {
  readonly entry: Entry;
  /** The index of its first token. */
  readonly first: number;
  /** For each token, the kinds of form that it may be. None if it is the term's own word. */
  readonly forms: readonly (readonly FormKind[])[];
  /** It has capitals that the term lacks. */
  readonly isRaised: boolean;
}

interface Path {
  readonly node: number;
  /** The term's word for each token so far, in small letters. */
  readonly words: readonly string[];
}

const ROOT = 0;
const tidied = (term: string): string => term.trim().replace(/\s+/g, " ");
const edge = (node: number, { gap }: Token, word: string): string => `${node}:${node === ROOT ? "" : gap}${word}`;

export class TermIndex {
  /** A tree of tokens in small letters. Its nodes are numbers. */
  private readonly edges = new Map<string, number>();
  private readonly entries = new Map<number, Entry[]>();

  constructor(terms: Iterable<readonly [term: string, translation?: string]>) {
    for (const [given, translation] of terms) {
      const entry = { term: tidied(given), translation: translation && tidied(translation) };
      if (entry.term.includes(MARK)) continue;
      this.add(entry.term, entry);
      if (entry.term.includes("ß")) this.add(entry.term.toUpperCase(), entry);
    }
  }

  private add(spelling: string, entry: Entry): void {
    let node = ROOT;
    for (const token of tokensOf(spelling)) {
      const key = edge(node, token, token.text.toLowerCase());
      node = this.edges.get(key) ?? this.edges.size + 1;
      this.edges.set(key, node);
    }
    const others = this.entries.get(node);
    if (others) others.unshift(entry);
    else this.entries.set(node, [entry]);
  }

  /** They may overlap. */
  matches(tokens: readonly Token[], inflection: Inflection): Match[] {
    const matches: Match[] = [];
    if (this.edges.size === 0) return matches;
    const bases = tokens.map(({ text }) => inflection.basesOf(text.toLowerCase()));
    const readings = tokens.map(({ text }, i) => new Set([text.toLowerCase(), ...bases[i].map(({ word }) => word)]));
    for (let first = 0; first < tokens.length; first++) {
      let paths: Path[] = [{ node: ROOT, words: [] }];
      for (let last = first; last < tokens.length && paths.length > 0; last++) {
        paths = paths.flatMap((path) => this.extended(path, tokens[last], readings[last]));
        for (const { node, words } of paths) {
          for (const entry of this.entries.get(node) ?? []) {
            const fit = fitOf(entry, tokens.slice(first, last + 1), words, bases.slice(first, last + 1));
            if (fit) matches.push({ start: tokens[first].start, end: tokens[last].end, entry, first, ...fit });
          }
        }
      }
    }
    return matches;
  }

  private extended({ node, words }: Path, token: Token, readings: Iterable<string>): Path[] {
    const paths: Path[] = [];
    for (const word of readings) {
      const next = this.edges.get(edge(node, token, word));
      if (next !== undefined) paths.push({ node: next, words: [...words, word] });
    }
    return paths;
  }
}

/** Undefined unless each token is written as in the term, or with a capital first letter, or in capitals. */
function fitOf(
  { term }: Entry,
  tokens: readonly Token[],
  words: readonly string[],
  bases: readonly Base[][],
): Pick<Match, "forms" | "isRaised"> | undefined {
  const forms = words.map((word, i) => bases[i].filter((base) => base.word === word).map(({ kind }) => kind));
  let isRaised = false;
  for (const [i, { text: own }] of tokensOf(term).entries()) {
    if (forms[i].length > 0 && own.toLowerCase() !== words[i]) return undefined;
    const [wanted, found] = forms[i].length > 0 ? sharedStarts(own, tokens[i].text) : [own, tokens[i].text];
    if (found !== wanted && found !== capitalised(wanted) && found !== wanted.toUpperCase()) return undefined;
    isRaised ||= found !== wanted;
  }
  return { forms, isRaised };
}

/** As much of two forms as differs only in case and umlauts, without the umlauts. */
function sharedStarts(...forms: string[]): string[] {
  const [a, b] = forms.map((form) => form.normalize("NFD").replaceAll("\u0308", ""));
  let length = 0;
  while (length < a.length && a[length].toLowerCase() === b[length]?.toLowerCase()) length++;
  return [a.slice(0, length), b.slice(0, length)];
}
