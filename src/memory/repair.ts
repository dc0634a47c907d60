/**
 * Fits a person's translation of one string to a string like it. A model translates both strings, and what differs
 * between its two translations is changed in the person's.
 */
import { distance } from "fastest-levenshtein";
import { JOINING } from "../text/letters.ts";
import { commonWords, differences } from "./common-words.ts";
import { variablesOf } from "./shape.ts";

const TOKEN = new RegExp(`\\s*(?:${JOINING}{1,60}(?:['’-]${JOINING}{1,60}){0,9}|\\S)`, "guy");

/** Words, variables and punctuation marks, each with the space before it. */
function tokensOf(text: string): string[] {
  const spaced = ` ${text}`;
  const tokens: string[] = [];
  let taken = 0;
  for (const { start, end } of [...variablesOf(spaced), { start: spaced.length, end: spaced.length }]) {
    const words = spaced.slice(taken, start).match(TOKEN) ?? [];
    tokens.push(...words, spaced.slice(taken + words.join("").length, end));
    taken = end;
  }
  return tokens.slice(0, -1);
}

const keysOf = (tokens: readonly string[]): string[] => tokens.map((token) => token.trim().toLowerCase());

/** From 0 to 1. A compound counts as like its part. */
function likeness(a: string, b: string): number {
  if (a === b || Math.min(a.length, b.length) < 4) return Number(a === b);
  return a.includes(b) || b.includes(a) ? 0.7 : 1 - distance(a, b) / Math.max(a.length, b.length);
}

/** For each of the model's words, the person's words that stand for it: the same, like ones, or those in its place. */
function counterparts(model: readonly string[], person: readonly string[]): number[][] {
  const found = model.map((): number[] => []);
  const free = new Set(person.keys());
  const pair = (i: number, j: number): void => void (free.delete(j) && found[i].push(j));
  for (const [i, j] of commonWords(model, person)) pair(i, j);
  for (const [i, word] of model.entries()) {
    if (found[i].length > 0) continue;
    const [best] = [...free].sort((a, b) => likeness(word, person[b]) - likeness(word, person[a]));
    if (best !== undefined && likeness(word, person[best]) > 0.55) pair(i, best);
  }
  for (const { from, to } of differences(model, person)) {
    const [own, theirs] = [from.filter((i) => found[i].length === 0), to.filter((j) => free.has(j))];
    if (own.length === 0) continue;
    for (const [n, j] of theirs.entries()) pair(own[Math.floor(((n + 0.5) * own.length) / theirs.length)], j);
  }
  return found;
}

/** Shorter words are mostly articles and the like, which come and go with the wording. */
const isWeighty = (token: string): boolean => /\p{L}{4}/u.test(token);

/** Signs that the wrong words were changed: one now stands twice, or the length is not what the model's would suggest. */
function looksBroken(text: string, known: string, before: string, after: string): boolean {
  const [words, ...origins] = [text, known, after].map((each) => keysOf(tokensOf(each)).filter(isWeighty));
  const count = (word: string, all: readonly string[]): number => all.filter((each) => each === word).length;
  const doubles = words.some((word) =>
    origins.every((origin) => count(word, words) > Math.max(1, count(word, origin))),
  );
  const ratio = text.length / known.length / (after.length / before.length);
  return doubles || ratio < 0.7 || ratio > 1.4;
}

/**
 * `known` is the person's translation, `before` the model's of the same string, and `after` the model's of the new one.
 * Undefined where the words that must go cannot be told: left in, they might say the opposite of what is meant.
 */
export function repaired(known: string, before: string, after: string): string | undefined {
  const [person, old, changed] = [known, before, after].map(tokensOf);
  const places = counterparts(keysOf(old), keysOf(person));
  const kept = [...person, ""];
  const inserted = kept.map(() => "");
  for (const { from, to, next } of differences(keysOf(old), keysOf(changed))) {
    const gone = from.flatMap((i) => places[i]).sort((a, b) => a - b);
    const isScattered = gone.some((j, n) => j !== gone[0] + n) || gone.length > from.length + 1;
    if (isScattered || from.some((i) => places[i].length === 0 && isWeighty(old[i]))) return undefined;
    const at = gone[0] ?? (next[0] === from.length ? 0 : (places.slice(next[0]).flat()[0] ?? person.length));
    for (const j of gone) kept[j] = "";
    inserted[at] += to.map((j) => changed[j]).join("");
    // A quotation mark that comes or goes decides whether a space follows.
    const [following, like] = [at + gone.length, changed[next[1]] ?? ""];
    if (kept[following].trim() === like.trim()) kept[following] = like;
  }
  const text = kept
    .map((token, j) => inserted[j] + token)
    .join("")
    .trim();
  if (looksBroken(text, known, before, after)) return undefined;
  return /^\p{Lu}/u.test(after) ? text.replace(/^./u, (first) => first.toUpperCase()) : text;
}
