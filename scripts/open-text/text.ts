/** What all the sources need: their files, and plain sentences out of markup. */
import { readdirSync } from "node:fs";
import { decodeHTML } from "entities";
import type { Pair } from "../../src/corpus/corpus.ts";
import { sentencesOf } from "../../src/text/split/sentences.ts";

export const tidy = (text: string): string => text.replace(/\s+/g, " ").trim();
export const withoutTags = (markup: string): string =>
  tidy(decodeHTML(markup.replace(/<br\s*\/?>/g, " ").replace(/<[^>]*>/g, "")));

export const filesIn = (folder: string, name: RegExp): string[] =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => name.test(path))
    .sort();

/** A paragraph and its translation, sentence by sentence. If their sentences do not match up, it gives none. */
export function bySentence([english, german]: Pair): Pair[] {
  const split = (text: string, language: string): string[] =>
    sentencesOf({ text, marks: new Map() }, language).map(({ start, end }) => text.slice(start, end));
  const [sources, targets] = [split(english, "en"), split(german, "de")];
  const pairs = sources.map((source, i): Pair => [source, targets[i] ?? ""]);
  const fits = ([source, target]: Pair): boolean =>
    target.length < 2 * source.length + 20 && source.length < 1.5 * target.length + 10;
  return sources.length === targets.length && pairs.every(fits) ? pairs : [];
}

/** The texts that both languages have under one id. */
export const byId = <Id>(english: ReadonlyMap<Id, string>, german: ReadonlyMap<Id, string>): Pair[] =>
  Array.from(english, ([id, text]): Pair => [text, german.get(id) ?? ""]).filter(([, text]) => text !== "");
