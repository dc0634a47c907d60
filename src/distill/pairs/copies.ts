/** What a translation has copied from its source. Anything of the same kind could stand there in both. */
import type { Pair } from "../../corpus/pair.ts";
import { localeOf } from "../../languages/language.ts";
import { standsAlone } from "../../text/letters.ts";
import { type Find, type Span, spanOf, withoutOverlaps } from "../../text/marked.ts";
import { findPatterns } from "../../text/protect/patterns.ts";
import { countsBetween } from "../../text/protect/roles.ts";

export interface Copy extends Span {
  /** A translator never shows its model a `placeholder` or a `count`, only a stand-in. A `day` is of a month. */
  readonly kind: "name" | "number" | "day" | "placeholder" | "count";
  readonly text: string;
  readonly inTarget: number;
}

const NAME = /(?<![\p{L}\p{M}\d'’.-])\p{Lu}\p{Ll}[\p{L}\p{M}]*(?: \p{Lu}\p{Ll}[\p{L}\p{M}]*){0,3}(?![\p{L}\p{M}\d-])/gu;
const NUMBER = /(?<![\p{L}\d]|\d-)\d+(?![\p{L}\d]|-\d)/gu;
const MOST_KNOWN_NAMES = 20_000;

function onlyPlace(text: string, part: string): number | undefined {
  const at = text.indexOf(part);
  return at >= 0 && at === text.lastIndexOf(part) && standsAlone(text, at, at + part.length) ? at : undefined;
}

/** Of "2.5", "11:00" or "1 800". */
function isPartOfNumber(text: string, start: number, end: number): boolean {
  const [before, after] = [text.slice(0, start), text.slice(end)];
  return (
    /\d[.,:/]$/.test(before) || (end - start === 3 && /\d\s$/.test(before)) || /^(?:[.,:/]\d|\s\d{3}\b)/.test(after)
  );
}

/** "Klaus' Hund" has a genitive that other names lack. */
const hasBareGenitive = (text: string, end: number): boolean => /^[sxzß]['’](?!\p{L})/u.test(text.slice(end - 1));

function kindOfPattern({ kind, plain, start, end }: Find, source: string): Copy["kind"] | undefined {
  if (plain) return kind === "name" ? "name" : undefined;
  if (kind === "name" && countsBetween(source.slice(0, start), source.slice(end))) return "count";
  return kind === "number" ? "count" : kind === "name" || kind === "address" ? "placeholder" : undefined;
}

function monthsOf(language: string): string[] {
  const format = new Intl.DateTimeFormat(localeOf(language) ?? "en", { month: "long" });
  return Array.from({ length: 12 }, (_, month) => format.format(new Date(2000, month, 15)));
}

/** It learns names as pairs go by. */
export class CopyFinder {
  /** In the order in which they were first copied from inside a sentence, where a capital means a name. */
  readonly names: string[] = [];
  private readonly known = new Set<string>();
  /** Many languages spell some alike, and no name has their grammar. */
  private readonly months: ReadonlySet<string>;

  constructor(sourceLanguage: string) {
    this.months = new Set(monthsOf(sourceLanguage));
  }

  /** In the source's order. None overlaps another on either side. */
  copiesIn([source, target]: Pair): Copy[] {
    const candidates = withoutOverlaps<Span & { kind?: Copy["kind"] }>([
      ...findPatterns(source).map((find) => ({ start: find.start, end: find.end, kind: kindOfPattern(find, source) })),
      ...Array.from(source.matchAll(NUMBER), (match) => ({
        ...spanOf(match),
        kind: this.kindOfNumber(source, spanOf(match)),
      })),
      ...Array.from(source.matchAll(NAME)).flatMap((match) => this.nameAt(source, spanOf(match), target)),
    ]);
    const copies: Copy[] = [];
    for (const { start, end, kind } of candidates) {
      const text = source.slice(start, end);
      const inTarget = onlyPlace(source, text) === undefined ? undefined : onlyPlace(target, text);
      if (kind === undefined || inTarget === undefined) continue;
      const isBound = (side: string, at: number): boolean =>
        /^\d+$/.test(text) ? isPartOfNumber(side, at, at + text.length) : hasBareGenitive(side, at + text.length);
      if (kind !== "placeholder" && (isBound(source, start) || isBound(target, inTarget))) continue;
      const overlaps = (other: Copy): boolean =>
        other.inTarget < inTarget + text.length && inTarget < other.inTarget + other.text.length;
      if (!copies.some(overlaps)) copies.push({ start, end, kind, text, inTarget });
    }
    return copies;
  }

  private kindOfNumber(source: string, { start, end }: Span): "number" | "day" {
    const neighbours = [source.slice(0, start).split(" ").at(-2), /^\.? (\p{L}+)/u.exec(source.slice(end))?.[1]];
    return end - start <= 2 && neighbours.some((word = "") => this.months.has(word)) ? "day" : "number";
  }

  private nameAt(source: string, { start, end }: Span, target: string): (Span & { kind: "name" })[] {
    const words = source.slice(start, end).split(" ");
    // "In", "Will" and "Man" start sentences in both English and German.
    const startsSentence = /(?:^|[.!?:"“] ?)$/.test(source.slice(Math.max(0, start - 2), start));
    if (startsSentence && !this.known.has(words[0])) words.shift();
    const name = words.join(" ");
    if (name.length < 3 || words.some((word) => this.months.has(word)) || !target.includes(name)) return [];
    const [first] = words;
    if (/^\p{Lu}\p{Ll}{2,}$/u.test(first) && !this.known.has(first) && this.known.size < MOST_KNOWN_NAMES) {
      const own = structuredClone(first); // a slice would keep all that was read with it in memory
      this.known.add(own);
      this.names.push(own);
    }
    return [{ start: end - name.length, end, kind: "name" }];
  }
}

/** The pair with each copy replaced on both sides. */
export function withReplaced([source, target]: Pair, replacements: ReadonlyMap<Copy, string>): Pair {
  const replaced = (text: string, startOf: (copy: Copy) => number): string =>
    [...replacements]
      .sort(([a], [b]) => startOf(b) - startOf(a))
      .reduce(
        (all, [copy, other]) => all.slice(0, startOf(copy)) + other + all.slice(startOf(copy) + copy.text.length),
        text,
      );
  return [replaced(source, ({ start }) => start), replaced(target, ({ inTarget }) => inTarget)];
}
