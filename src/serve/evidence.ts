/**
 * How strongly a text speaks for each language, as the logarithm of its odds. eld is far better on a few words, and
 * franc knows three times as many languages. Importing this takes 50 MB.
 */
import { francAll } from "franc";
import { data } from "franc/data.js";
import { expressions } from "franc/expressions.js";
import { eld } from "../languages/eld-library.ts";
import { baseLanguage } from "../languages/language.ts";

/** By language, without script or region, which neither detector tells apart. One that is absent has no evidence. */
export type Evidence = ReadonlyMap<string, number>;

/** eld gives s / (s + 25) for a mean score s over its n-grams, takes one every 3 bytes, and reads 350 bytes. */
const ELD = { scale: 25, stride: 3, bytes: 350 };
/** From sums of scores to odds, fitted on Tatoeba's validation set and on scraps of news. */
const WEIGHTS = { eld: 0.015, franc: 0.5 };

const ELD_LANGUAGES = new Map(Object.values(eld.info().Languages).map((code) => [code, baseLanguage(code)]));
/** A script that only one language uses is listed under that language's code. */
const FRANC_CODES = new Map(
  [...Object.values(data).flatMap(Object.keys), ...Object.keys(expressions).filter((script) => !(script in data))].map(
    (code) => [baseLanguage(code), code],
  ),
);

/** eld knows each language in its usual script alone, and Chinese in both. */
export function eldKnows(code: string): boolean {
  const language = baseLanguage(code);
  return [...ELD_LANGUAGES.values()].includes(language) && (language === "zh" || !/-[A-Z][a-z]{3}\b/.test(code));
}

export const francKnows = (code: string): boolean => FRANC_CODES.has(baseLanguage(code));

export function eldEvidence(sample: string): Evidence {
  const grams = Math.min(ELD.bytes, Buffer.byteLength(sample.replace(/[^\p{L}\p{M}]/gu, ""))) / ELD.stride;
  return new Map(
    Object.entries(eld.detect(sample).getScores()).map(([code, score]) => [
      ELD_LANGUAGES.get(code) ?? code,
      ((ELD.scale * score) / (1 - score)) * grams * WEIGHTS.eld,
    ]),
  );
}

export function francEvidence(sample: string, among: readonly string[]): Evidence {
  const languages = new Map(among.map((language) => [FRANC_CODES.get(language) ?? language, language]));
  return new Map(
    francAll(sample, { only: [...languages.keys()], minLength: 1 }).flatMap(([code, score]) => {
      const language = languages.get(code);
      return language === undefined ? [] : [[language, score * sample.length * WEIGHTS.franc] as const];
    }),
  );
}
