/**
 * Seeded variations of pairs, which cost the teacher nothing. They teach a student to copy what it has never seen, to
 * read capitals and Title Case, and to expect text in the form that a translator shows it.
 */
import { Random } from "../../base/random.ts";
import type { Pair } from "../../corpus/pair.ts";
import { type Languages, localeOf } from "../../languages/language.ts";
import { capitalised, needsNoSpaces } from "../../text/letters.ts";
import { inTitleCase } from "../../text/protect/case.ts";
import { findPatterns } from "../../text/protect/patterns.ts";
import { STAND_INS } from "../../text/protect/stand-ins.ts";
import { hashOfText } from "../shuffle.ts";
import { type Copy, CopyFinder, withReplaced } from "./copies.ts";

export const DEFAULT_VARIATIONS = 0.2;

/** Of the variations, where a pair allows all. A translator recases such text itself, but Firefox and --no-split do not. */
const SHARES = { capitals: 0.08, title: 0.12 };
/** As a model meets them where nothing hides them. "_" becomes a made-up word. */
const RAW = {
  names: ["{_}", "{{_}}", "%s", "%1", "$_", "%(_)s", "{0}", "_.txt", "--_", "/_/_", "_@_.org"],
  counts: ["{count}", "{{count}}", "%d", "{n}"],
};
const LABEL_END = /(?<=[\p{L}\p{M}\d])(?: ?[:：…]| ?\.\.\.)?$/u;
/** Not "iPhone". */
const SMALL_WORD = /^\p{Ll}+(?!\p{L})/u;
const DAYS_IN_EVERY_MONTH = 28;

export class Variations {
  private readonly finder: CopyFinder;
  private readonly locales: readonly (Intl.Locale | string)[];
  private readonly plurals: readonly Intl.PluralRules[];

  /** `share` of the pairs get one at random. */
  constructor(
    { source, target }: Languages,
    private readonly share: number,
    private readonly seed: number,
  ) {
    this.finder = new CopyFinder(source);
    this.locales = [source, target].map((language) => localeOf(language) ?? "en");
    this.plurals = this.locales.map((locale) => new Intl.PluralRules(locale.toString()));
  }

  /** The pairs to learn beside this one. */
  of(pair: Pair): Pair[] {
    if (this.share === 0 || pair.includes("")) return [];
    const random = new Random(this.seed, hashOfText(pair[0]));
    const copies = this.finder.copiesIn(pair);
    const others = [this.asShown(pair, copies, random)];
    if (random.next() < this.share) others.push(this.varied(pair, copies, random));
    return others.filter(([source]) => source !== pair[0]);
  }

  /** A translator gives its model stand-ins for placeholders, and dresses a label as a sentence. */
  private asShown(pair: Pair, copies: readonly Copy[], random: Random): Pair {
    const hidden = copies.filter(({ kind }) => kind === "placeholder" || kind === "count");
    const shown = this.replacing(pair, hidden, ({ kind }) =>
      early(STAND_INS[kind === "count" ? "numbers" : "names"], random),
    );
    if (!shown.every((side) => LABEL_END.test(side))) return shown;
    const [source, target] = shown.map((side) => {
      const body = (SMALL_WORD.test(side) ? capitalised(side) : side).replace(LABEL_END, "");
      return body + (needsNoSpaces(body.at(-1)) ? "。" : ".");
    });
    return [source, target];
  }

  private varied(pair: Pair, copies: readonly Copy[], random: Random): Pair {
    const choice = random.next();
    if (choice >= SHARES.capitals + SHARES.title) {
      return this.replacing(pair, copies, (copy) =>
        copy.kind === "name" || copy.kind === "placeholder" ? this.otherName(random) : this.otherNumber(copy, random),
      );
    }
    // An address or a placeholder has only one spelling.
    if (findPatterns(pair[0]).length > 0) return pair;
    if (choice >= SHARES.capitals) return [inTitleCase(pair[0], random.next() < 0.5), pair[1]];
    const [source, target] = pair.map((side, i) => side.toLocaleUpperCase(this.locales[i].toString()));
    return [source, target];
  }

  /** No replacement may be mistaken for anything else in the pair. */
  private replacing(pair: Pair, copies: readonly Copy[], draw: (copy: Copy) => string): Pair {
    const replacements = new Map<Copy, string>();
    let taken = pair.join(" ");
    for (const copy of copies) {
      for (let tries = 0; tries < 8 && !replacements.has(copy); tries++) {
        const other = draw(copy);
        if (taken.includes(other)) continue;
        replacements.set(copy, other);
        taken += ` ${other}`;
      }
    }
    return withReplaced(pair, replacements);
  }

  private otherName(random: Random): string {
    const choice = random.next();
    if (choice < 0.25) return early(STAND_INS.names, random);
    if (choice < 0.3) return early(STAND_INS.letters, random);
    if (choice < 0.45) return random.pick(RAW.names).replaceAll("_", () => this.madeUpName(random).toLowerCase());
    return choice < 0.8 ? this.madeUpName(random) : `${this.madeUpName(random)} ${this.madeUpName(random)}`;
  }

  /** The start of one real name and the end of another: it looks like a name, and can only be copied. */
  private madeUpName(random: Random): string {
    const { names } = this.finder;
    const [first, second] = [0, 1].map(() => [...random.pick(names.length > 0 ? names : STAND_INS.names)]);
    const [upTo, from] = [2 + random.below(first.length - 1), 1 + random.below(second.length - 2)];
    return [...first.slice(0, upTo), ...second.slice(from)].join("");
  }

  /** The words round it must still agree with it, in both languages. */
  private otherNumber({ kind, text }: Copy, random: Random): string {
    const agrees = (number: string): boolean =>
      this.plurals.every(
        (rules) => rules.select(Number(number)) === rules.select(kind === "count" ? 100 : Number(text)),
      );
    if (kind === "day") {
      const day = String(1 + random.below(DAYS_IN_EVERY_MONTH));
      return agrees(day) ? day : text;
    }
    const [choice, isYear] = [random.next(), /^(1\d|20)\d\d$/.test(text)];
    if (choice < 0.1 && !isYear && agrees("100")) return random.pick(RAW.counts);
    const { length } = kind === "count" ? "100" : text;
    const digits = Array.from({ length }, (_, place) => (place === 0 ? 1 + random.below(9) : random.below(10))).join(
      "",
    );
    // A year has a grammar of its own, and must still look like one.
    const other = isYear
      ? text.slice(0, 2) + digits.slice(2)
      : choice < 0.3
        ? early(STAND_INS.numbers, random)
        : digits;
    return agrees(other) ? other : text;
  }
}

/** A translator takes the first of its stand-ins most often. */
const early = (list: readonly string[], random: Random): string => list[Math.floor(random.next() ** 3 * list.length)];
