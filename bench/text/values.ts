/** Seeded sentences with prices, dates and codes, and a check of their German that shares no code with src/text. */
import { toCardinal, toOrdinal } from "n2words/de-DE";
import type { Random } from "../../src/base/random.ts";

export interface DrawnValue {
  readonly kind: keyof typeof FRAMES;
  readonly written: string;
  /** Its right forms in German. */
  readonly right: RegExp;
}

export interface ValueSentence {
  readonly text: string;
  readonly values: readonly DrawnValue[];
}

// biome-ignore format: a table
const FRAMES = {
  price: ["The ticket costs _", "We paid _ for the repair", "Your balance is _", "She saved _ last year", "The fee rose to _", "A deposit of _ is required", "They offered me _ for the old car", "_ is too much for a room"],
  date: ["We met on _", "The offer ends on _", "Your order was shipped on _", "He was born on _", "The museum is closed until _", "On _ the bridge was opened", "Please reply by _"],
  time: ["The train leaves at _", "We close at _", "Call me before _", "The meeting was moved to _", "At _ the lights went out", "I will be home by _", "The alarm is set for _"],
  phone: ["Call me at _", "Our number is _", "You can reach the doctor on _", "Send a message to _", "Dial _ for help", "_ did not answer"],
  code: ["Your code is _", "Order _ has been shipped", "I live in room _", "Flight _ is late", "Enter _ to continue", "The error _ occurred twice", "We need part _ for the machine"],
  path: ["The file is in _", "Open _ first", "Copy the key to _", "We could not read _", "_ does not exist", "Save your changes in _ and restart"],
};

const NAMES = "notes report index config backup photos main data readme build".split(" ");
const CURRENCIES = { $: "\\$|(?:US-)?Dollar|USD", "€": "€|Euro|EUR", "£": "£|(?:britische\\w* )?Pfund|GBP" };

const whole = (pattern: string): RegExp => new RegExp(`(?<![\\p{L}\\d]|\\d[.,:])(?:${pattern})(?!\\d|[.,:]\\d)`, "iu");
const literal = (text: string): RegExp => whole(`${text.replace(/[$()*+.?[\\\]^{|}/]/g, "\\$&")}(?!\\p{L})`);
const inWords = (number: number): string =>
  number === 1 ? "ein\\w*" : `(?:ein)?${toCardinal(number).replace(/^ein(?=hundert|tausend)/, "")}`;
const twoDigits = (number: number): string => String(number).padStart(2, "0");

function drawValue(kind: DrawnValue["kind"], random: Random): DrawnValue {
  const between = (least: number, most: number): number => least + random.below(most - least + 1);
  const fill = (shape: string): string =>
    shape.replace(/[#@?]/g, (sign) =>
      sign === "#" ? String(between(1, 9)) : sign === "@" ? random.pick([..."ABCDEFGHKLMRSTXZ"]) : random.pick(NAMES),
    );
  const copied = (shapes: readonly string[]): DrawnValue => {
    const written = fill(random.pick(shapes));
    return { kind, written, right: literal(written) };
  };

  function price(): DrawnValue {
    const [units, cents] = [between(2, 10 ** between(1, 6)), random.pick([0, between(1, 99)])];
    const [symbol, names] = random.pick(Object.entries(CURRENCIES));
    const grouped = units.toLocaleString("en");
    const digits = grouped.replaceAll(",", "[.\\s]?") + (cents ? `,${twoDigits(cents)}` : "(?:,00)?");
    const amount = cents ? digits : `(?:${digits}|${inWords(units)})`;
    const written = symbol + grouped + (cents ? `.${twoDigits(cents)}` : "");
    return { kind, written, right: whole(`${amount}[\\s-]?(?:${names})|(?:${names})\\s?${amount}`) };
  }

  function date(): DrawnValue {
    const [year, month, day] = [between(1950, 2035), between(1, 12), between(1, 28)];
    const named = (locale: string, options: Intl.DateTimeFormatOptions): string =>
      new Date(Date.UTC(year, month - 1, day)).toLocaleDateString(locale, { ...options, timeZone: "UTC" });
    if (random.next() < 0.2) {
      const written = random.pick([`${year}-${twoDigits(month)}-${twoDigits(day)}`, named("en-US", {})]);
      return { kind, written, right: literal(written) };
    }
    const hasYear = random.next() < 0.7;
    const options = { day: "numeric", month: random.pick(["long", "short"] as const) } as const;
    const written = named(random.pick(["en-US", "en-GB"]), { ...options, year: hasYear ? "numeric" : undefined });
    const name = `${named("de", { month: "long" }).slice(0, 3)}\\p{L}*\\.?`;
    const days = `(?:0?${day}(?:\\.|s?ten)?|${toOrdinal(day)}n?|${inWords(day)})`;
    return { kind, written, right: whole(`${days}\\s?(?:${name}|0?${month}\\.)${hasYear ? `,?\\s?${year}` : ""}`) };
  }

  function time(): DrawnValue {
    const [hour, minute] = [between(1, 23), random.pick([0, 30, between(1, 59)])];
    const [small, minutes] = [hour % 12 || 12, twoDigits(minute)];
    const period = random.pick(hour < 12 ? [" am", " a.m.", " AM"] : [" pm", " p.m.", " PM"]);
    const written = random.pick([`${hour}:${minutes}`, `${small}${minute ? `:${minutes}` : ""}${period}`]);
    const at = (hours: number): string =>
      [
        `0?${hours}(?:[:.]| Uhr )${minutes}`,
        `${inWords(hours)} Uhr ${inWords(minute)}`,
        ...(minute === 0 ? [`(?:0?${hours}|${inWords(hours)})(?!\\p{L})`] : []),
        ...(minute === 30 ? [`halb (?:${hours + 1}|${inWords((hours % 12) + 1)})`] : []),
      ].join("|");
    // Twelve hours earlier is right only beside a word for the afternoon.
    const afternoon = "(?:nachmittag|abend|nacht|p\\.?m)";
    const earlier = hour > 12 ? `|(?<=${afternoon}.*)(?:${at(small)})|(?:${at(small)})(?=.*${afternoon})` : "";
    return { kind, written, right: whole(at(hour) + earlier) };
  }

  if (kind === "phone")
    return copied(["+1 (###) ###-####", "+44 ## #### ####", "(###) ###-####", "###-###-####", "0## ### ####"]);
  if (kind === "code") return copied(["##@", "@@###", "@@-####", "@#@#@#", "######", "@@@-##-@#", "@###"]);
  if (kind === "path")
    return copied(["/usr/?/?", "~/?/?.txt", "C:\\Users\\?\\?.docx", "src/?/?.ts", "?.json", "./?/?"]);
  return { price, date, time }[kind]();
}

/** One in four has two clauses, each with a value. */
export function drawValueSentence(random: Random): ValueSentence {
  const kinds = Object.keys(FRAMES) as DrawnValue["kind"][];
  const values = Array.from({ length: random.pick([1, 1, 1, 2]) }, () => drawValue(random.pick(kinds), random));
  const clauses = values.map(({ kind, written }, i) => {
    const frame = random.pick(FRAMES[kind]);
    return (i === 0 || frame.startsWith("I ") ? frame : frame[0].toLowerCase() + frame.slice(1)).replace(
      "_",
      () => written,
    );
  });
  return { text: clauses.join(", and ").replace(/\.?$/, "."), values };
}
