/** Numbers in digits and in words. */
import { type Found, spanOf } from "../marked.ts";
import { type Customs, foundAt, pairsOf, type Reader, spelledOut, type Value } from "./value.ts";

/** "12 500", but not "in 2019 100 came". The bound keeps a long row of numbers from being read as one. */
const WHOLE = String.raw`(?<!\d)(?:\d{1,3}(?:[ \u00a0\u202f'’]\d{3}(?!\d)){1,6}|\d+)`;
/** A minus sign or a point that starts a word belongs to the number. On its own, a model is apt to drop it. */
export const NUMBER = String.raw`(?:(?<![^\s(])[-−])?(?:${WHOLE}|(?<![^\s($€£])\.\d+)(?:[.,]\d+)*`;
const GAP = "[.,'’ \\u00a0\\u202f]";

/** After these words, and after a name, 3.11 is no quantity. */
const LABEL =
  /(?:\b(?:v|version|release|section|chapter|figure|table|step|rule|clause|item|no|§)\.?|\S \p{Lu}\p{L}*) ?$/u;
const PLURAL = /^ (?!(?:is|was|has|does|as|its|this|plus|versus)\b)\p{Ll}+s\b/u;

interface Digits {
  readonly sign: string;
  /** The whole part, in the groups that it was written in. */
  readonly groups: readonly string[];
  readonly fraction: string;
}

/** Undefined if the separators are not those of the source language. */
function digitsOf(written: string, { source }: Customs): Digits | undefined {
  const { group, decimal } = source?.separators ?? { group: "", decimal: "\0" };
  const sign = /^[-−]/.exec(written)?.[0] ?? "";
  const [stated, fraction = "", ...more] = written.slice(sign.length).split(decimal);
  const whole = stated || "0";
  const groups = whole.replaceAll(group || " ", " ").split(/[\s'’]/);
  const isGrouped = /^[1-9]\d{0,2}( \d\d)*( \d{3})+$/.test(groups.join(" "));
  return more.length === 0 && /^\d*$/.test(fraction) && (isGrouped || /^\d+$/.test(whole))
    ? { sign, groups, fraction }
    : undefined;
}

/** The number that is written so. Undefined if its separators leave that in doubt. */
export function amountOf(written: string, customs: Customs): number | undefined {
  const digits = digitsOf(written, customs);
  return digits && Number(`${digits.sign && "-"}${digits.groups.join("")}.${digits.fraction}0`);
}

/** A `quantity` gets the target's decimal sign. Any other such number may be a version, and is the model's to decide. */
export function numberAt(start: number, written: string, customs: Customs, isQuantity: boolean): Value {
  const digits = digitsOf(written, customs);
  const separators = customs.target?.separators;
  const { sign = "", groups = [], fraction = "" } = digits ?? {};
  // "1,200" and "1.200" would each be misread in the other language.
  const isLocalised = digits && separators && (isQuantity || groups.length > 1 || fraction.length === 3);
  const ending = fraction && (separators?.decimal ?? "") + fraction;
  // Where spaces are not the source's separator, "100 200" may be two numbers.
  const group = /\d \d/.test(written) && customs.source?.separators.group.trim() ? " " : separators?.group;
  const local = isLocalised ? sign + groups.join(group) + ending : written;

  const whole = groups.join("").replace(/(?<=\d)(?=(\d{3})+$)/g, `${GAP}?`);
  const decimals = /^0*$/.test(fraction)
    ? fraction
      ? "(?:[.,](?:0+|[-–]))?"
      : "(?:[.,]00(?!\\d))?"
    : `[.,]${fraction.replace(/0+$/, "")}0*`;
  const body = digits
    ? `${sign && "[-−–]"}${whole}${decimals}|${written.replaceAll(".", "\\.")}`
    : written.replace(/[.,]/g, "[.,]");
  const pattern = new RegExp(`(?<!\\d[.,]?|[a-zß-ÿ]{2})(?:${body})(?![.,]?\\d)`, "g");

  /** Separators that read as this number in the target language, or in none. */
  const isSound = (own: string): boolean =>
    [separators?.group ?? "", "", " "].some(
      (gap) => own.replace(/\s/g, " ") === sign + groups.join(gap).replace(/\s/g, " ") + ending,
    );

  return {
    ...{ start, end: start + written.length, written: local },
    find(output) {
      const copies = Array.from(inLatinDigits(output).matchAll(pattern), (match): Found => {
        const own = foundAt(output, spanOf(match));
        const isForeign = own.text !== match[0];
        return isLocalised && !isForeign && !isSound(own.text) ? { ...own, text: local } : own;
      });
      const isWhole = digits && !sign && !fraction;
      return isWhole ? [...copies, ...spelledOut(Number(groups.join("")), output, customs)] : copies;
    },
  };
}

/** Each script's ten digits are in order, and Arabic, Indic and wide ones start where the last four bits are 0 or 6. */
export const inLatinDigits = (text: string): string =>
  text.replace(/[٠-٩۰-۹०-९০-৯๐-๙０-９]/g, (digit) =>
    String((digit.charCodeAt(0) & 15) - (/[०-९০-৯]/.test(digit) ? 6 : 0)),
  );

const NUMBERS = new RegExp(`${NUMBER}(?<ordinal>(?:st|nd|rd|th)\\b)?`, "g");

export const readNumbers: Reader = (text, customs) =>
  Array.from(text.matchAll(NUMBERS)).flatMap((match) => {
    const { start, end } = spanOf(match);
    const ordinal = customs.source?.language === "en" ? (match.groups?.ordinal ?? "") : "";
    const written = match[0].replace(/[a-z]+$/, "");
    // Chinese and Japanese count in ten thousands, so their digits rightly change.
    if (/^[万萬億亿兆만억]/.test(text.slice(end, end + 1))) return [];
    const isQuantity =
      PLURAL.test(text.slice(end, end + 40)) && !LABEL.test(text.slice(Math.max(0, start - 40), start));
    const value = numberAt(start, written, customs, isQuantity);
    if (/^(?:1\d|20)[2-9]0$/.test(written) && /^['’]?s\b/.test(text.slice(end, end + 3))) return decade(value, customs);
    if (!ordinal) return value;
    const find = (output: string): Found[] => [...value.find(output), ...inRomanNumerals(Number(written), output)];
    return { ...value, end, find, simpler: ["15th", "20th", "13th"] };
  });

const ROMAN_UNITS = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"];

/** Many languages number centuries so: "XXIe siècle". */
function inRomanNumerals(value: number, output: string): Found[] {
  if (!(value >= 1 && value < 40)) return [];
  const numeral = new RegExp(
    `(?<!\\p{L})${"X".repeat(value / 10)}${ROMAN_UNITS[value % 10]}(?=(?:e|er|ème)?(?!\\p{L}))`,
    "gu",
  );
  return Array.from(output.matchAll(numeral), (match) => ({ ...foundAt(output, spanOf(match)), isLoose: true }));
}

/** The 1980s are also the 80s, and the eighties. */
function decade(year: Value, customs: Customs): Value {
  const tens = numberAt(0, year.written.slice(2), customs, false);
  return { ...year, find: (output) => [...year.find(output), ...tens.find(output)] };
}

const SIGNS = new Map(Object.entries({ "1/2": "½", "1/4": "¼", "3/4": "¾", "1/3": "⅓", "2/3": "⅔" }));
const PAIR = /(?<![\d.,:/-]|\d\.)(?:(\d) )?(\d{1,4})([-–/:])(\d{1,4})(?![.,:/–-]?\d)/g;

/** Fractions, scores and ranges: "1/2", "3-1", "1990-95". */
export const readPairs: Reader = (text, customs) =>
  Array.from(text.matchAll(PAIR), (match): Value => {
    const [, , left, sign, right] = match;
    const { end } = spanOf(match);
    // The whole part of a mixed number is kept with its fraction.
    const start = sign === "/" ? match.index : end - `${left}${sign}${right}`.length;
    const written = text.slice(start, end);
    const [first, second] = [left, right].map((number) => numberAt(0, number, customs, false));
    const inFull = numberAt(0, left.slice(0, Math.max(0, left.length - right.length)) + right, customs, false);
    const forms = [written, ...(SIGNS.has(written) ? [SIGNS.get(written)] : [])].join("|");
    const copy = new RegExp(`(?<![\\d/])(?:${forms})(?![\\d/])`, "g");
    return {
      ...{ start, end, written },
      find(output) {
        if (sign === "/") return Array.from(output.matchAll(copy), (each) => foundAt(output, spanOf(each)));
        const pairs = pairsOf(first, second, output);
        return pairs.length > 0 ? pairs : pairsOf(first, inFull, output);
      },
    };
  });

/** Smaller numbers are rightly lost in "the two of us" and "half past ten", and every model knows them. */
const LEAST_IN_WORDS = 13;

export const readNumberWords: Reader = (text, customs) => {
  const numbers = customs.source?.numberWords?.find(text).filter(({ isPlain }) => isPlain) ?? [];
  // "nineteen eighty-four" and "ten thirty" are not two numbers.
  const touches = (i: number): boolean => numbers[i + 1]?.start === numbers[i]?.end + 1;
  return numbers.flatMap(({ start, end, value }, i) => {
    const isVague = /^(hundred|thousand|hundert|tausend|cent|mille)$/i.test(text.slice(start, end));
    if (value < LEAST_IN_WORDS || isVague || touches(i) || touches(i - 1) || !customs.target?.numberWords) return [];
    return { ...numberAt(start, String(value), customs, false), end };
  });
};
