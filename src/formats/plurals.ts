/** Which plural forms a language has, and from which of a source's forms each is best translated. */
import { type Code, type RichText, tidy } from "../text/rich.ts";

export const CATEGORIES = ["zero", "one", "two", "few", "many", "other"] as const;
export type Category = (typeof CATEGORIES)[number];
export const isCategory = (name: string): name is Category => (CATEGORIES as readonly string[]).includes(name);

export interface PluralForm {
  readonly category: Category;
  /** Some of the numbers that take it. The first is the one that a model should read. */
  readonly numbers: readonly number[];
}

/** Everyday counts come first. Only a million has French's `many`, and only a fraction Polish's `other`. */
export const COUNTS = [1, 5, 3, 4, 2, ...Array.from({ length: 125 }, (_, i) => i + 6), 0, 1_000_000];
const FRACTION = 1.5;

const known = new Map<string, PluralForm[]>();

/** In CLDR's order. A language that Intl does not know gets English's, rather than those of the machine's own. */
export function pluralFormsOf(
  language: string,
  type: Intl.PluralRuleType = "cardinal",
  withZero = false,
): PluralForm[] {
  let forms = known.get(`${language} ${type}`);
  if (!forms) {
    const rules = new Intl.PluralRules([language, "en"], { type });
    const numbersOf = (category: Category): number[] => {
      const whole = COUNTS.filter((n) => rules.select(n) === category);
      return whole.length > 0 ? whole : [FRACTION];
    };
    const { pluralCategories } = rules.resolvedOptions();
    forms = CATEGORIES.filter((category) => pluralCategories.includes(category)).map((category) => ({
      category,
      numbers: numbersOf(category),
    }));
    known.set(`${language} ${type}`, forms);
  }
  return withZero && forms[0].category !== "zero" ? [{ category: "zero", numbers: [0] }, ...forms] : forms;
}

/** The names that a count usually has, in the placeholders of i18next, Rails, Python and others. */
export const NAMED_COUNT = /(%?\{\{?-? ?(?:(?:smart_)?count|n)(?:, ?[^{}]{1,80})? ?\}\}?|%count%)/;

type Words<Part> = readonly (string | Part)[];

/**
 * The wording for a form, given the source's wording for its number and the source's `other`.
 * "One file" will not do for a form that also covers 21, so it becomes "# file", or failing that "# files".
 */
export function showingCount<Part>(
  own: Words<Part>,
  other: Words<Part>,
  numbers: readonly number[],
  showsCount: (part: Part) => boolean,
): Words<Part> {
  const isCount = (part: string | Part): boolean => typeof part !== "string" && showsCount(part);
  const at = other.findIndex(isCount);
  if (numbers.length === 1 || at < 0 || own.some(isCount)) return own;

  const lastWord = (part?: string | Part): string => (typeof part === "string" ? (part.split(" ").at(-2) ?? "") : "");
  for (const [i, part] of own.entries()) {
    if (typeof part !== "string" || numbers[0] !== 1) continue;
    for (const { index, 0: word } of part.matchAll(/(?<!\S)(?:a single|an?|one|1)(?= )/gi)) {
      const before = part.slice(0, index);
      if (lastWord(before) !== lastWord(other[at - 1])) continue;
      return own.toSpliced(i, 1, ...[before, other[at], part.slice(index + word.length)].filter(Boolean));
    }
  }
  return other;
}

/** The category of a source that has words for this form. An ordinal's only differ in an ending, as "1st" does. */
export function nearestCategory({ category, numbers }: PluralForm, has: (category: string) => boolean): Category {
  if (category === "other" || has(category)) return category;
  return numbers[0] === 1 && has("one") ? "one" : "other";
}

const ENGLISH_ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
const ENDINGS: Partial<Record<Category, string>> = { one: "st", two: "nd", few: "rd" };
/** Letters that touch a placeholder are taken for a part of it, and an ordinal's ending must not be. */
const APART: Code = { kind: "unseen", written: "" };

/** Has the model read each count as the number that `valueIn` gives. */
export function withSample(text: RichText, valueIn: (code: Code) => number | undefined): RichText {
  const values = text.map((part) => (typeof part === "string" ? undefined : valueIn(part)));
  return text.flatMap((part, i): RichText => {
    const [value, before] = [values[i], values[i - 1]];
    if (typeof part !== "string") return [value === undefined ? part : { ...part, kind: "number", sample: `${value}` }];
    if (before === undefined || !/^(st|nd|rd|th)\b/.test(part)) return [part];
    return [APART, (ENDINGS[ENGLISH_ORDINALS.select(before)] ?? "th") + part.slice(2)];
  });
}

/** The texts that a target's forms are translated from. `pattern` finds what may be the count, in one group. */
export function wordingsOf(
  source: ReadonlyMap<string, RichText>,
  forms: readonly PluralForm[],
  pattern: RegExp = NAMED_COUNT,
): RichText[] {
  const textOf = (category: string): RichText => withCodes(source.get(category) ?? [], pattern);
  const other = textOf("other");
  const count = countIn(other, textOf(source.has("one") ? "one" : "other"));
  const isCount = (code: Code): boolean => code.written === count?.written && code.position === count.position;
  return forms.map((form) => {
    const own = textOf(nearestCategory(form, (category) => source.has(category)));
    const text = showingCount(own, other, form.numbers, isCount);
    return withSample(text, (code) => (isCount(code) ? form.numbers[0] : undefined));
  });
}

/** A placeholder in a tag or in i18next's `$t(...)` stays a part of that. */
const HOLDER = /(<[a-zA-Z][^<>]{0,2000}>|\$t\([^()]{0,500}\))/;

function withCodes(text: RichText, pattern: RegExp): RichText {
  const split = (words: string): RichText =>
    words.split(pattern).map((written, i) => (i % 2 === 0 ? written : { kind: "name", written }));
  return tidy(
    text.flatMap((part) =>
      typeof part === "string"
        ? part.split(HOLDER).flatMap((piece, i) => (i % 2 === 0 ? split(piece) : piece))
        : [part],
    ),
  );
}

/** A file does not say which placeholder is the count. Its name tells, or that the forms differ just there. */
function countIn(other: RichText, one: RichText): Code | undefined {
  const nextWord = (part?: string | Code): string | undefined =>
    typeof part === "string" ? /\p{L}+/u.exec(part)?.[0] : undefined;
  let [count, best]: [Code | undefined, number] = [undefined, 0];
  for (const [i, part] of other.entries()) {
    if (typeof part === "string" || (part.kind !== "name" && part.kind !== "number")) continue;
    const twin = one.findIndex(
      (each) => typeof each !== "string" && each.written === part.written && each.position === part.position,
    );
    const signs = [
      part.kind === "number" || /count|num|total|^%d$/i.test(part.written),
      twin >= 0 && nextWord(one[twin + 1]) !== nextWord(other[i + 1]),
      twin < 0,
      /^\W+(count(er)?|n|num|arg)\b/.test(part.written),
    ];
    const weight = signs.reduce((sum, isShown, rank) => sum + (isShown ? rank + 2 : 0), 0);
    if (weight > best) [count, best] = [part, weight];
  }
  return count;
}
