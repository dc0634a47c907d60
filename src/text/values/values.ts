/** Finds the values of a sentence, and the numbers of its translation that come from none of them. */
import { withoutOverlaps } from "../marked.ts";
import { readAmounts, readNamedSums, readScaledWords } from "./amounts.ts";
import { readDates } from "./dates.ts";
import { inLatinDigits, readNumbers, readNumberWords, readPairs } from "./numbers.ts";
import { readTimes } from "./times.ts";
import type { Customs, Value } from "./value.ts";

const IN_DIGITS = [readDates, readTimes, readAmounts, readNamedSums, readPairs, readNumbers];
const IN_WORDS = [readScaledWords, readNumberWords];

export function valuesIn(text: string, customs: Customs): Value[] {
  const readers = /\d/.test(text) ? [...IN_DIGITS, ...IN_WORDS] : IN_WORDS;
  return withoutOverlaps(readers.flatMap((read) => read(text, customs)));
}

/** English words that a translation may rightly give as a small number: Roman numerals too, and months for East Asia. */
const IMPLIES_A_NUMBER = new RegExp(
  [
    "dozen|decade|fortnight|centur(?:y|ies)|millenni|noon|midday|midnight|half|quarter|teen|o['’]clock",
    "(?:twen|thir|for|fif|six|seven|eigh|nine)ties",
    "(?:[IVX]{2,}|[VX]|January|February|March|April|May|June|July|August|September|October|November|December)\\b",
  ]
    .map((words) => `\\b(?:${words})`)
    .join("|"),
);
const CAN_BE_IMPLIED = /^(?:\d\d?(?:[.,:]\d\d?)?|1000?|1\d\d0)$/;

/** Both texts are without their slots. `hasValues` tells whether one of those was a number. */
export function inventedNumbers(source: string, output: string, hasValues: boolean, customs: Customs): string[] {
  // Not the 2 of CO2.
  const inDigits: string[] = inLatinDigits(output).match(/(?<![A-Z\d])\d+(?:[.,:]\d+)*/g) ?? [];
  const stated = customs.source?.numberWords?.find(source) ?? [];
  const counts = hasValues || stated.some(({ isPlain, value }) => isPlain || value > 20);
  // Words such as "both" and "third" make numbers by right, so only a sentence that counts is searched for them.
  const inWords = counts ? (customs.target?.numberWords?.find(output) ?? []) : [];
  if (inDigits.length + inWords.length === 0) return [];
  if (IMPLIES_A_NUMBER.test(source) && inDigits.every((run) => CAN_BE_IMPLIED.test(run))) return [];
  // Without the source's number words, any small number may be right.
  if (!customs.source?.numberWords) return inDigits.filter((run) => !source.includes(run) && !/^\d\d?$/.test(run));

  const values = new Set([1, ...stated.flatMap(({ value }) => [value, value + 12, 1000 * value])]);
  const isKnown = (run: string): boolean =>
    source.includes(run) ||
    values.has(Number(run.replace(/\D/g, ""))) ||
    (stated.length > 1 && run.split(/\D/).every((part) => stated.some(({ value }) => part.includes(String(value)))));
  return [
    ...inDigits.filter((run) => !isKnown(run)),
    ...inWords
      .filter(({ value, isPlain }) => isPlain && value > 2 && !values.has(value))
      .map(({ start, end }) => output.slice(start, end)),
  ];
}
