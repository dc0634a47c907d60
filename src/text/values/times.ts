/** Times of day, which are rightly changed: "10:30 p.m." may become "22.30 Uhr" or "halb elf abends". */
import { type Found, spanOf } from "../marked.ts";
import { inLatinDigits } from "./numbers.ts";
import { type Customs, foundAt, mentions, pairsOf, type Reader, type Value } from "./value.ts";

const PERIOD = String.raw`[ \u00a0]?([ap])(?:\.m\.(?= [a-z\d]|[,;:)–-])|\.m|m)(?![a-z])`;
const CLOCK_WORD = " ?(?:o['’]clock|Uhr|heures|uur)";
const CLOCK = String.raw`(?<![\d.,:])(2[0-4]|[01]?\d)(?!\d)(?:(?::|h|\sh\s|\.(?=\d\d(?:${PERIOD.replace("([ap])", "[ap]")}|${CLOCK_WORD})))([0-5]\d)(?![:.,]?\d))?`;
const TIME = new RegExp(`${CLOCK}(?:${PERIOD})?`, "gi");
/** In these languages "am" is a word: "um 10:30 am Montag", "la 3 am plecat". */
const WITHOUT_PERIODS = { languages: ["de", "lb", "ro", "cy"], time: new RegExp(CLOCK, "gi") };
const ENDS_RANGE = new RegExp(String.raw`^(?: ?[-–] ?| to | and | or )\d\d?(?:[:.]\d\d)?${PERIOD}`, "i");
const SPEAKS_OF_LATER = /afternoon|evening|night|\d ?(?:[-–]|to) ?[\d:]+ ?p\.?m/i;
const FOLLOWS_HOUR = new RegExp(`^${CLOCK_WORD}`);

/** The words for a part of an hour: what they add to the hour that they name, and on which side of it they stand. */
const PARTS_OF_HOURS: readonly (readonly [minutes: number, side: "before" | "after", words: RegExp])[] = [
  [-30, "before", /(?:halb|half|halv) $/i],
  [30, "before", /half past $/i],
  [15, "before", /(?:viertel nach|quarter past|kwart over) $/i],
  [-15, "before", /(?:viertel vor|quarter to|kwart voor|dreiviertel) $/i],
  [30, "after", /^(?: heures?)? (?:et demie?|y media|e mezz[ao]|e meia|și jumătate)/],
  [15, "after", /^(?: heures?)? (?:et quart|y cuarto|e un quarto)/],
];

interface Clock {
  readonly hour: number;
  readonly minute: number;
  /** Absent if the hour may be in either half of the day. */
  readonly period?: "a" | "p";
}

export const readTimes: Reader = (text, customs) => {
  const hasPeriods = !WITHOUT_PERIODS.languages.includes(customs.source?.language ?? "");
  const times = Array.from(text.matchAll(hasPeriods ? TIME : WITHOUT_PERIODS.time)).flatMap((match): Value[] => {
    const [source, hours, minutes, letter] = match;
    const span = spanOf(match);
    const rest = text.slice(span.end, span.end + 20);
    const period = letter?.toLowerCase() as Clock["period"];
    if (!minutes && !period && !FOLLOWS_HOUR.test(rest) && !(hasPeriods && ENDS_RANGE.test(rest))) return [];
    const [stated, minute] = [Number(hours), Number(minutes ?? 0)];
    const hour = period && stated <= 12 ? (stated % 12) + (period === "p" ? 12 : 0) : stated;
    // Only a clock of 24 hours has "09:00" and "21:00". "3:00" becomes "15:00" only if the sentence gives cause.
    const isEarly = hours.startsWith("0") || (minutes !== undefined && hour < 12 && !SPEAKS_OF_LATER.test(text));
    const implied = hour > 12 ? "p" : isEarly ? "a" : undefined;
    const clock: Clock = { hour, minute, period: period ?? implied };
    const written = period && customs.target ? customs.target.time(hour, minute) : source;
    const simpler = minutes || period ? ["2:30", "10:00", "6:30"] : undefined;
    return [{ ...span, written, simpler, find: (output) => findTime(clock, output, customs) }];
  });
  return [...rangesOf(times, text), ...times];
};

/** "9:00-17:30" is one value, since a small model can do nothing with its hyphen. */
function rangesOf(times: readonly Value[], text: string): Value[] {
  return times.slice(1).flatMap((last, i) => {
    const first = times[i];
    const dash = text.slice(first.end, last.start);
    if (!/^[-–]$/.test(dash)) return [];
    const written = first.written + dash + last.written;
    return { start: first.start, end: last.end, written, find: (output) => pairsOf(first, last, output) };
  });
}

const IN_DIGITS = /(?<![\d.,:])(\d\d?)(?:(?:[:.]| ?h ?|[時时点시] ?| Uhr | heures? )(\d\d)(?!\d)|(?![.,:]?\d))/g;

/** Whatever in a translation can be read as a time, in minutes from midnight. */
function timesIn(output: string, { target }: Customs): (Found & { readonly minutes: number })[] {
  const hours = Array.from(inLatinDigits(output).matchAll(IN_DIGITS), (match) => ({
    ...{ ...spanOf(match), minutes: 60 * Number(match[1]) + Number(match[2] ?? 0), isLoose: !match[2] },
  }));
  const words = target?.numberWords?.find(output) ?? [];
  for (const [i, { start, end, value }] of words.entries()) {
    const next = words[i + 1];
    const hasMinutes = next && /^ (?:Uhr |heures? |uur |y |e )?$/.test(output.slice(end, next.start));
    hours.push({
      start,
      end: hasMinutes ? next.end : end,
      minutes: 60 * value + (hasMinutes ? next.value : 0),
      isLoose: true,
    });
  }
  return hours.map(({ start, end, minutes, isLoose }) => {
    for (const [added, side, pattern] of PARTS_OF_HOURS) {
      const [part] = pattern.exec(side === "before" ? output.slice(0, start) : output.slice(end)) ?? [];
      if (!part) continue;
      const span = side === "before" ? { start: start - part.length, end } : { start, end: end + part.length };
      return { ...foundAt(output, span), minutes: minutes + added, isLoose };
    }
    return { ...foundAt(output, { start, end }), minutes, isLoose };
  });
}

const HALF_A_DAY = 12 * 60;

function findTime({ hour, minute, period }: Clock, output: string, customs: Customs): Found[] {
  const wanted = 60 * hour + minute;
  const afternoon = [
    "p.m",
    "pm",
    ...(customs.target?.afternoonWords ?? []).map((words) => words.split(" ").at(-1) ?? ""),
  ];
  const saysAfternoon = mentions(output.toLowerCase(), afternoon);
  return timesIn(output, customs).filter(({ minutes }) => {
    if (minutes === wanted) return true;
    if (minutes >= 2 * HALF_A_DAY + 60 || (minutes - wanted) % HALF_A_DAY !== 0) return false;
    // Midnight is 0, 12 or 24.
    return period === "p" ? saysAfternoon && minutes < wanted : period === undefined || hour === 0;
  });
}
