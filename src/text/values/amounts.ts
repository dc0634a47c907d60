/** Numbers that come with a currency, a unit or a word such as "million". */
import type { Conventions } from "../../languages/conventions.ts";
import { standsAlone } from "../letters.ts";
import { type Found, spanOf } from "../marked.ts";
import { amountOf, NUMBER, numberAt } from "./numbers.ts";
import { type Customs, mentions, type Reader, type Value } from "./value.ts";

const CURRENCIES = new Map(
  Object.entries({ $: "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "₽": "RUB", "₩": "KRW", "₺": "TRY" }),
);
/** Each symbol with Intl's name for its unit, if it has one. */
const UNITS = new Map(
  Object.entries({
    ...{ "%": "percent", "°C": "celsius", "°F": "fahrenheit", kg: "kilogram", g: "gram", lb: "pound", lbs: "pound" },
    ...{ oz: "ounce", km: "kilometer", m: "meter", cm: "centimeter", mm: "millimeter", ft: "foot", ml: "milliliter" },
    ...{ "km/h": "kilometer-per-hour", mph: "mile-per-hour", ms: "millisecond", KB: "kilobyte", kB: "kilobyte" },
    ...{ MB: "megabyte", GB: "gigabyte", TB: "terabyte", mg: "", px: "", MHz: "", GHz: "", kW: "", kWh: "", mAh: "" },
  }),
);
const EXPONENTS = [6, 9, 12];
const ENGLISH_SCALES = new Map(Object.entries({ k: 3, m: 6, mn: 6, bn: 9, b: 9, tn: 12 }));

/** "US$" and "R$" are other dollars. */
const SYMBOL = "(?:\\b[A-Z]{1,2}(?=\\$))?\\p{Sc}";
const CODES = [...CURRENCIES.values()].join("|");
const UNIT = [...UNITS.keys()].sort((a, b) => b.length - a.length).join("|");
const AMOUNT = new RegExp(
  `(?:(?<minus>(?<![^\\s(])[-−])?(?<before>${SYMBOL}|\\b(?:${CODES})(?= )) ?)?(?<number>${NUMBER})(?:[ \\u00a0-]?(?:(?<unit>${UNIT})(?![\\p{L}\\d])|(?<word>\\p{L}+)))?(?:[ \\u00a0]?(?<after>\\p{Sc})(?! ?\\d))?`,
  "gud",
);

const symbolOf = (name: string): string | undefined => [...CURRENCIES].find(([, code]) => name.startsWith(code))?.[0];

function exponentOf(word: string, isMoney: boolean, source?: Conventions): number | undefined {
  if (isMoney && source?.language === "en" && ENGLISH_SCALES.has(word)) return ENGLISH_SCALES.get(word);
  return word.length > 2 ? EXPONENTS.find((exponent) => source?.scaleWords(exponent).includes(word)) : undefined;
}

export const readAmounts: Reader = (text, customs) =>
  Array.from(text.matchAll(AMOUNT)).flatMap((match): Value[] => {
    const { minus = "", before, number: digits, unit, word = unit, after } = match.groups ?? {};
    const number = minus + digits;
    const exponent = word && exponentOf(word.toLowerCase(), Boolean(before ?? after), customs.source);
    const coded = before && symbolOf(before);
    if (coded && !customs.target) return [];
    const symbol = coded ?? before ?? (word && !exponent ? undefined : after);
    if (!symbol && !exponent && !unit) return [];
    const [start, end] = match.indices?.groups?.number ?? [0, 0];
    // "$20 each": the letters stay a word of the sentence.
    const span = { ...spanOf(match), ...(word && !exponent && (symbol || !unit) && { end }) };
    const amount = exponent ? scaled(number, exponent, customs) : numberAt(start, number, customs, true);
    if (symbol)
      return /^\p{L}/u.test(text.slice(span.end, span.end + 1)) ? [] : [{ ...money(amount, symbol, customs), ...span }];
    return [{ ...(exponent ? amount : measured(amount, unit, text.slice(end, span.end), customs)), ...span }];
  });

/** Not the pound, which is a weight too. */
const NAMED_SUM = new RegExp(`(${NUMBER}) (${CODES}|[dD]ollars?|[eE]uros?|[yY]en)\\b`, "gu");

/** "20 dollars" and "20 USD". */
export const readNamedSums: Reader = (text, customs) =>
  Array.from(customs.target ? text.matchAll(NAMED_SUM) : [], (match): Value => {
    const [number, name] = [match[1], match[2].toUpperCase()];
    const symbol = symbolOf(name) ?? (name.startsWith("D") ? "$" : "¥");
    return { ...money(numberAt(0, number, customs, true), symbol, customs), ...spanOf(match) };
  });

/** "two billion". Alone, so small a number in words is not checked. */
export const readScaledWords: Reader = (text, customs) => {
  const numbers = customs.target?.numberWords ? (customs.source?.numberWords?.find(text) ?? []) : [];
  return numbers.flatMap(({ start, end, value, isPlain }, i) => {
    const [next, word = ""] = /^ (\p{L}+)/u.exec(text.slice(end, end + 20)) ?? [""];
    const exponent = exponentOf(word.toLowerCase(), false, customs.source);
    // "two point five million" and "fifteen hundred million" are more than their last word.
    const isWhole = isPlain && value < 100 && (numbers[i - 1]?.end ?? -Infinity) < start - " point ".length;
    return exponent && isWhole ? { ...scaled(String(value), exponent, customs), start, end: end + next.length } : [];
  });
};

/** "3.5 million". The word counts, since a billion is "Milliarde" in German, and "Billion" a thousand times that. */
function scaled(written: string, exponent: number, customs: Customs): Value {
  const { target } = customs;
  const number = numberAt(0, written, customs, true);
  const amount = amountOf(written, customs);
  if (!target || amount === undefined) return number;
  // "$5k" is written out.
  if (exponent === 3) return numberAt(0, (1000 * amount).toLocaleString("en"), customs, true);
  const local = target.large(amount * 10 ** exponent);
  const words = target.scaleWords(exponent);
  // The language counts in other steps, so its digits differ.
  if (words.length === 0) {
    const digits = numberAt(0, local.replace(/\D+$/, ""), { source: target, target }, true);
    return { ...number, written: local, find: (output) => [...digits.find(output), ...number.find(output)] };
  }
  return {
    ...{ ...number, written: local },
    find: (output) =>
      number.find(output).flatMap((found) => {
        const next = SCALE_AFTER.exec(output.slice(found.end))?.[0] ?? "";
        const name = next.toLowerCase().replace(/^[\s-]+/, "");
        const isScale = mentions(name, words) || words.includes(name);
        const isOther = EXPONENTS.some((other) => other !== exponent && target.scaleWords(other).includes(name));
        return isScale && !isOther ? { ...found, end: found.end + next.length, text: found.text + next } : [];
      }),
  };
}

/** Two words in Romanian "20 de milioane" and Spanish "5 mil millones". */
const SCALE_AFTER = /^[\s-]{0,2}(?:de |mil )?\p{L}+/u;
const SYMBOL_BEFORE = new RegExp(`(${SYMBOL}) ?$`, "u");
const MEASURE_AFTER = new RegExp(`^\\.?[\\s-]?(?:de |d['’])?(?:(${SYMBOL})|[\\p{L}-]+)`, "u");

function money(amount: Value, symbol: string, { target }: Customs): Value {
  const code = CURRENCIES.get(symbol.slice(-1));
  // "Britisches Pfund" is mostly just "Pfund".
  const names = code
    ? [code.toLowerCase(), ...(target?.currencyNames(code) ?? []).flatMap((name) => name.match(/\p{L}{3,}/gu) ?? name)]
    : [];
  const written = (text: string): string => target?.money(text, symbol) ?? symbol + text;
  return {
    ...{ ...amount, written: written(amount.written), simpler: ["$100", "$15", "$40"] },
    find: (output) =>
      amount.find(output).flatMap((found): Found[] => {
        const before = SYMBOL_BEFORE.exec(output.slice(Math.max(0, found.start - 4), found.start));
        const [next, after] = MEASURE_AFTER.exec(output.slice(found.end)) ?? [""];
        const isOwn = (sign?: string): boolean => sign?.slice(-1) === symbol.slice(-1);
        if (isOwn(after) || mentions(next.toLowerCase(), names))
          return [{ ...found, end: found.end + next.length, text: found.text + next }];
        if (before && isOwn(before[1]))
          return [{ ...found, start: found.start - before[0].length, text: written(found.text) }];
        // In a range, one currency serves both sums.
        const rest = output.slice(found.end, found.end + 40);
        const isShared = /^\D{1,8}\d/.test(rest) && (rest.includes(symbol) || mentions(rest.toLowerCase(), names));
        const isNamedBefore = mentions(output.slice(Math.max(0, found.start - 5), found.start).toLowerCase(), names);
        return !before && !after && (isShared || isNamedBefore) ? [found] : [];
      }),
  };
}

/** "mm" and "Kilometer" hold the symbol and the name of the metre, but are not it. */
function isOtherUnit(word: string, symbol: string, target?: Conventions): boolean {
  const own = UNITS.get(symbol);
  const isNameOf = (unit?: string): boolean => Boolean(unit && target?.unitNames(unit).includes(word.toLowerCase()));
  if (isNameOf(own)) return false;
  return UNITS.has(word) || [...UNITS.values()].some(isNameOf);
}

/** `spaced` is the unit's symbol with the space before it. */
function measured(amount: Value, symbol: string, spaced: string, { target }: Customs): Value {
  const unit = UNITS.get(symbol);
  const names = unit ? (target?.unitNames(unit) ?? []) : [];
  return {
    ...{ ...amount, written: amount.written + spaced },
    find: (output) =>
      amount.find(output).flatMap((found): Found[] => {
        const rest = output.slice(found.end, found.end + 40);
        const gap = /^[\s-]?/.exec(rest)?.[0] ?? "";
        if (rest.startsWith(gap + symbol) && standsAlone(rest, gap.length, gap.length + symbol.length)) {
          return [{ ...found, end: found.end + gap.length + symbol.length, text: found.text + gap + symbol }];
        }
        if (isOtherUnit(/^[\p{L}/°]*/u.exec(rest.slice(gap.length))?.[0] ?? "", symbol, target)) return [];
        // Turkish puts % first. A unit without a name in Intl may have been spelt out.
        const near = output.slice(Math.max(0, found.start - 1), found.end + 40).toLowerCase();
        return !unit ||
          !target ||
          mentions(near, [symbol.toLowerCase(), ...names.flatMap((name) => name.split(" ", 1))])
          ? [found]
          : [];
      }),
  };
}
