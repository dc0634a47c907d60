/**
 * The names of days, months, units of time and large numbers. Alone they mislead a model ("Sun", "March", "Second",
 * "Trillion"), and Intl has them.
 */
import type { RichText } from "../text/rich.ts";

/** A text is taken for such a name only if the file has this many of its list, and one of them stands this near. */
const [FEWEST, FARTHEST] = [5, 2];
const UNITS = ["second", "minute", "hour", "day", "week", "month", "year"] as const;

interface List {
  readonly names: readonly string[];
  /** It is a common noun, which as a label may have a capital. */
  readonly isNoun?: boolean;
  /** A file that has so many of them means each as such, wherever it stands. */
  readonly enough?: number;
}

function listsIn(language: string): List[] {
  const dates = (options: Intl.DateTimeFormatOptions, count: number, timeOf: (i: number) => number): List => {
    const format = new Intl.DateTimeFormat(language, { ...options, calendar: "gregory", timeZone: "UTC" });
    return { names: Array.from({ length: count }, (_, i) => format.format(timeOf(i))) };
  };
  const widths = ["long", "short"] as const;
  const fields = new Intl.DisplayNames(language, { type: "dateTimeField" });
  const singulars = UNITS.map((unit) => fields.of(unit === "week" ? "weekOfYear" : unit) ?? "");
  // Of two, since five takes the genitive in Slavic languages.
  const plurals = UNITS.map((unit) => {
    const parts = new Intl.NumberFormat(language, { style: "unit", unit, unitDisplay: "long" }).formatToParts(2);
    return parts.find(({ type }) => type === "unit")?.value ?? "";
  });
  const clock = new Intl.DateTimeFormat(language, { hour: "numeric", hour12: true, timeZone: "UTC" });
  const halfOfDay = (hour: number): string =>
    clock.formatToParts(Date.UTC(2001, 0, 1, hour)).find(({ type }) => type === "dayPeriod")?.value ?? "";
  const compact = new Intl.NumberFormat(language, {
    notation: "compact",
    compactDisplay: "long",
    numberingSystem: "latn",
  });
  // Japanese has no word for a million, which is "100万".
  const magnitude = (value: number): string => /^1\s(\p{L}+)$/u.exec(compact.format(value))?.[1] ?? "";
  return [
    ...widths.map((weekday) => dates({ weekday }, 7, (i) => Date.UTC(2001, 0, i + 1))),
    ...widths.map((month) => dates({ month }, 12, (i) => Date.UTC(2001, i))),
    { names: [...singulars, ...plurals], isNoun: true },
    // All but "Second", which may follow "First".
    { names: singulars.slice(1), isNoun: true, enough: 3 },
    { names: [1e3, 1e6, 1e9, 1e12].map(magnitude), isNoun: true },
    { names: [9, 21].map(halfOfDay), enough: 2 },
  ];
}

/** For each of a file's texts, in order: its name in the target language, if it is one of a list of such names. */
export function calendarNames(texts: readonly RichText[], source: string, target: string): (string | undefined)[] {
  const words = texts.map((text) => (text.length === 1 && typeof text[0] === "string" ? text[0] : ""));
  const found: (string | undefined)[] = [];
  const isKnown = (language: string): boolean =>
    /^[a-z]{2,3}(-[A-Z][a-z]{3})?(-[A-Z]{2}|-\d{3})?$/.test(language) &&
    Intl.DateTimeFormat.supportedLocalesOf(language).length > 0;
  if (words.length < 2 || !isKnown(source) || !isKnown(target)) return found;

  const distances: number[] = [];
  let translated: List[] | undefined;
  for (const [list, { names, isNoun, enough }] of listsIn(source).entries()) {
    const lower = names.map((name) => name.toLowerCase());
    const places = words.map((word) => (word === "" ? -1 : lower.indexOf(word.toLowerCase())));
    if (new Set(places.filter((place) => place >= 0)).size < (enough ?? Math.min(FEWEST, names.length))) continue;
    translated ??= listsIn(target);
    for (const [i, place] of places.entries()) {
      const isOther = (j: number): boolean => places[j] >= 0 && places[j] !== place;
      // "May" is in two lists, and goes with the nearer.
      for (let distance = 1; place >= 0 && distance < (distances[i] ?? FARTHEST + 1); distance++) {
        if (!enough && !isOther(i - distance) && !isOther(i + distance)) continue;
        const name = translated[list].names[place];
        const hasCapital = isNoun && /^\p{Lu}/u.test(words[i]);
        found[i] = (hasCapital ? name.charAt(0).toLocaleUpperCase(target) + name.slice(1) : name) || undefined;
        distances[i] = distance;
      }
    }
  }
  return found;
}
