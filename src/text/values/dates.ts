/** Dates with the name of a month: "March 3, 2021", "3rd of March", "3. März", "March 2021". */
import type { CalendarDate, Conventions } from "../../languages/conventions.ts";
import { type Found, type Span, spanOf } from "../marked.ts";
import { inLatinDigits, numberAt } from "./numbers.ts";
import { type Customs, foundAt, type Reader, type Value } from "./value.ts";

const DAY = String.raw`(?<![\d.,:/–-])(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th|er|º)?`;
const YEAR = String.raw`(?:,? (?:de |of )?(?<year>(?:1\d|20)\d\d)(?![.,]?\d))?`;
const DAY_BEFORE = new RegExp(String.raw`(?<day>${DAY})\.? (?:of |de )?$`);
const REST = new RegExp(String.raw`^(?: (?:the )?(?<day>${DAY})(?![.,:/–-]?\d|\w))?${YEAR}`);
const ONLY_YEAR = new RegExp(`^${YEAR}`);

/** Each month that a text names, from 1. */
function monthsIn(text: string, conventions: Conventions): (Span & { readonly month: number })[] {
  const numbers = conventions.remembered("month numbers", () => {
    const names = conventions.months.flatMap(({ long, short }, i) =>
      [...long, ...short].map((name) => [name, i + 1] as const),
    );
    return new Map([...names, ["sept", 9]]);
  });
  return Array.from(text.matchAll(/[\p{L}\p{M}]{3,}/gu)).flatMap((match) => {
    const name = match[0].toLowerCase();
    const month = numbers.get(name);
    if (month === undefined) return [];
    const { start, end } = spanOf(match);
    const hasStop = !conventions.months[month - 1].long.includes(name) && /^\. \d/.test(text.slice(end, end + 3));
    return { start, end: end + Number(hasStop), month };
  });
}

export const readDates: Reader = (text, customs) => {
  const { source, target } = customs;
  if (!source || !target) return [];
  return monthsIn(text, source).flatMap(({ start, end, month }): Value | Value[] => {
    // In English only a capital tells the month from "may" and "march".
    if (source.language === "en" && /^[a-z]/.test(text[start])) return [];
    const range = rangeAt(text, { start, end }, month, customs, target);
    if (range) return range;
    const before = DAY_BEFORE.exec(text.slice(Math.max(0, start - 12), start));
    const rest = text.slice(end, end + 24);
    const counts = /\bin $/i.test(text.slice(Math.max(0, start - 4), start)) && /^ \d+ \p{Ll}/u.test(rest);
    // "In May 2 people came" names no day.
    const after = (before || counts || source.language !== "en" ? ONLY_YEAR : REST).exec(rest);
    const [day, year] = [before?.groups?.day ?? after?.groups?.day, after?.groups?.year].map((part) =>
      part ? Number.parseInt(part, 10) : undefined,
    );
    const exists = new Date(Date.UTC(year ?? 2000, month - 1, day ?? 1)).getUTCMonth() === month - 1;
    if ((day ?? year) === undefined || !exists) return [];
    const date = { year, month, day };
    return {
      ...{ start: start - (before?.[0].length ?? 0), end: end + (after?.[0].length ?? 0) },
      written: target.date(date),
      find: (output) => findDate(date, output, customs, target),
      simpler: SIMPLE.map((simple) => source.date(day ? simple : { month: simple.month, year: 2013 })),
    };
  });
};

const DAYS = String.raw`(?<first>${DAY})\.?[-–](?<last>\d\d?)(?:st|nd|rd|th)?(?!\d)`;
const DAYS_BEFORE = new RegExp(String.raw`${DAYS}\.? (?:of |de )?$`);
const DAYS_AFTER = new RegExp(`^ ${DAYS}${YEAR}`);

/** "March 3-5, 2021" and "3-5 March", round the name of their month. */
function rangeAt(text: string, name: Span, month: number, customs: Customs, target: Conventions): Value | undefined {
  const before = DAYS_BEFORE.exec(text.slice(Math.max(0, name.start - 16), name.start));
  const after = (before ? ONLY_YEAR : DAYS_AFTER).exec(text.slice(name.end, name.end + 28));
  const { first, last, year: inDigits } = { ...after?.groups, ...before?.groups };
  const [from, day, year] = [Number.parseInt(first, 10), Number(last), inDigits ? Number(inDigits) : undefined];
  if (!(from < day && new Date(Date.UTC(year ?? 2000, month - 1, day)).getUTCDate() === day)) return undefined;
  const opening = new RegExp(`(?<!\\d)0?${from}\\D{1,9}$`);
  return {
    ...{ start: name.start - (before?.[0].length ?? 0), end: name.end + (after?.[0].length ?? 0) },
    ...{ written: target.days(from, { year, month, day }), simpler: simpleDates(customs) },
    find: (output) =>
      findDate({ year, month, day }, output, customs, target).flatMap(({ start, end }) => {
        const lead = opening.exec(output.slice(0, start))?.[0];
        return lead ? foundAt(output, { start: start - lead.length, end }) : [];
      }),
  };
}

const SIMPLE: readonly CalendarDate[] = [
  { month: 10, day: 20 },
  { month: 5, day: 15 },
  { month: 4, day: 13 },
];

/** Dates that a model has often seen, in the source language. */
export const simpleDates = ({ source, target }: Customs): string[] | undefined =>
  source && target ? SIMPLE.map((simple) => source.date(simple)) : undefined;

/** What may stand between two parts of a date: ". ", "th of ", " des Jahres ". */
const WITHIN_A_DATE =
  /^-?\p{L}{0,4}\P{L}{0,3}(?:(?:de|del|di|din|of|the|năm) |d['’])?$|^.{1,7}(?:Jahr|jaar|year|ann|año|anul).{1,3}$/u;

/** The month by its name or its number, with the day and the year near it. */
function findDate({ year, month, day }: CalendarDate, output: string, customs: Customs, target: Conventions): Found[] {
  // A number in words takes no stop, as "vier. Februar" has.
  const placesOf = (number: number): Span[] =>
    numberAt(0, String(number), customs, false)
      .find(output)
      .filter(({ isLoose, end }) => !(isLoose && /^\. \p{L}/u.test(output.slice(end, end + 3))));
  const inDigits = new RegExp(
    `(?<!\\d)(?:0?${day}[./]0?${month}(?:[./]${year})?|${year}-0?${month}-0?${day})(?!\\d)`,
    "g",
  );
  const numbered = new RegExp(`(?<!\\d)${month} ?[月월]|tháng ${month}(?!\\d)`, "g");
  const digits = inLatinDigits(output);
  // Some languages decline a month further than Intl does.
  const stems = target.months[month - 1].long.filter((name) => name.length > 4).map((name) => name.slice(0, -1));
  const declined = Array.from(output.matchAll(/[\p{L}\p{M}]{5,}/gu)).filter(([word]) =>
    stems.some((stem) => word.toLowerCase().startsWith(stem)),
  );
  const named = monthsIn(output, target).filter((each) => each.month === month);
  const months = [
    ...(named.length > 0 ? named : declined.map(spanOf)),
    ...Array.from(digits.matchAll(numbered), spanOf),
  ];

  // English has both orders.
  const dayLeads = target.language !== "en" && /^\d+\P{L}*(?: de)? \p{L}{3}/u.test(target.date({ month, day: 3 }));
  const spelt = months.flatMap((span) => {
    let { start, end } = span;
    for (const [part, mustLead] of [
      [day, dayLeads],
      [year, false],
    ] as const) {
      if (part === undefined) continue;
      const gap = (place: Span): string =>
        place.start >= end ? output.slice(end, place.start) : output.slice(place.end, start);
      const [near] = placesOf(part)
        .filter((place) => (place.end <= start || (place.start >= end && !mustLead)) && WITHIN_A_DATE.test(gap(place)))
        .sort((a, b) => gap(a).length - gap(b).length);
      if (!near) return [];
      [start, end] = [Math.min(start, near.start), Math.max(end, near.end)];
    }
    return { start, end };
  });
  return [...spelt, ...Array.from(digits.matchAll(inDigits), spanOf)].map((span) => foundAt(output, span));
}
