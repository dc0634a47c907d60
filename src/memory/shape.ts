/** A string as its wording, apart from what may change without a new translation. */
import { CHOICE } from "../formats/icu/sign.ts";
import { withoutOverlaps } from "../text/marked.ts";
import { findPatterns } from "../text/protect/patterns.ts";

/** A number, placeholder, tag or address. */
export interface Variable {
  readonly start: number;
  readonly end: number;
  readonly written: string;
  readonly kind: "number" | "name" | "markup";
}

export interface Shape {
  readonly text: string;
  readonly variables: readonly Variable[];
  /** In small letters, with a sign for each variable, and without the punctuation at its end. */
  readonly wording: string;
}

/** i18next's references, Apple's substitutions, a Markdown link's target, and numbers. */
const OWN_PATTERNS = /\$t\([^()\n]{1,200}\)|%#@\w{1,80}@|(?<=\]\()[^()\n]{1,2000}(?=\))|\d+(?:[.,]\d+)*/g;
const ENDING = /[\s.:!?…。：！？؟]/;
const SIGNS = { number: "\ue000", name: "\ue001", markup: "\ue002" };

export function variablesOf(text: string): Variable[] {
  const own = Array.from(text.matchAll(OWN_PATTERNS), ({ index, 0: written }): Variable => {
    return { start: index, end: index + written.length, written, kind: /^\d/.test(written) ? "number" : "name" };
  });
  const known = findPatterns(text).map(({ start, end, kind }): Variable => {
    const isWord = kind === "name" || kind === "number" || kind === "address";
    return { start, end, written: text.slice(start, end), kind: isWord ? "name" : "markup" };
  });
  return withoutOverlaps([...own, ...known]);
}

/** The text without the punctuation and space at its end, and those. */
export function splitEnding(text: string): [body: string, ending: string] {
  let end = text.length;
  while (end > 0 && ENDING.test(text[end - 1])) end--;
  return [text.slice(0, end), text.slice(end)];
}

/** The text with `words` applied between its variables, and `variable` to each of them. */
export function rewritten(
  { text, variables }: Pick<Shape, "text" | "variables">,
  variable: (variable: Variable) => string,
  words = (between: string): string => between,
): string {
  let [result, taken] = ["", 0];
  for (const each of variables) {
    result += words(text.slice(taken, each.start)) + variable(each);
    taken = each.end;
  }
  return result + words(text.slice(taken));
}

export const goesByPosition = (written: string): boolean => /^(%[^$({[]+|\{\})$/.test(written);

/** An ICU message with branches holds words, so it is no mere placeholder. */
export const hasBranches = (text: string): boolean => CHOICE.test(text);

export function shapeOf(text: string): Shape {
  const variables = variablesOf(text);
  const signed = rewritten({ text, variables }, ({ kind, written }) => (hasBranches(written) ? written : SIGNS[kind]));
  const wording = splitEnding(signed)[0].toLowerCase().replaceAll("’", "'").replace(/\s+/g, " ");
  return { text, variables, wording };
}

/** Whether two texts have the same variables, and those that are filled by position in the same order. */
export function haveSameVariables(a: string, b: string): boolean {
  const [first, second] = [a, b].map((text) => {
    const all = variablesOf(text).map(({ written }) => written);
    return JSON.stringify([all.toSorted(), all.filter(goesByPosition)]);
  });
  return first === second;
}
