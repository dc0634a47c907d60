/** A number, sum, date or time. A translation may write it in many ways, but must keep what it says. */
import type { Conventions } from "../../languages/conventions.ts";
import type { Found, Span } from "../marked.ts";

/** Either is absent if the model does not name that language, or Intl does not know it. */
export interface Customs {
  readonly source?: Conventions;
  readonly target?: Conventions;
}

export interface Value extends Span {
  /** In the target's form, for when the model cannot write it. */
  readonly written: string;
  /** The places where a translation has it. */
  find(output: string): Found[];
  /** Others of its kind that are easier on a model, in the source language. */
  readonly simpler?: readonly string[];
}

/** Finds the values of one kind in a sentence. */
export type Reader = (text: string, customs: Customs) => Value[];

export const foundAt = (output: string, { start, end }: Span): Found => ({
  start,
  end,
  text: output.slice(start, end),
});

/** Where a whole number stands in words. Such a word may be there by chance, as an article is. */
export function spelledOut(value: number, output: string, { target }: Customs): Found[] {
  const numbers = target?.numberWords?.find(output) ?? [];
  return numbers.flatMap((number) => (number.value === value ? { ...foundAt(output, number), isLoose: true } : []));
}

/** Two values in their order, with at most a word such as "to" between them. */
export function pairsOf(first: Value, second: Value, output: string): Found[] {
  const seconds = second.find(output);
  return first.find(output).flatMap((left) => {
    const right = seconds.find(({ start }) => start > left.end && /^\D{1,16}$/.test(output.slice(left.end, start)));
    if (!right) return [];
    const text = left.text + output.slice(left.end, right.start) + right.text;
    return { start: left.start, end: right.end, text, isLoose: left.isLoose || right.isLoose };
  });
}

/** Whether a text in small letters has one of these words, with any ending. Short ones must stand whole. */
export function mentions(text: string, words: readonly string[]): boolean {
  return words.some((word) => {
    if (word.length > 3 || /\P{sc=Latin}/u.test(word)) return text.includes(word.length > 6 ? word.slice(0, -2) : word);
    return text.split(/[^\p{L}]+/u).includes(word);
  });
}
