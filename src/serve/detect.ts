import { francAll } from "franc";
import { data } from "franc/data.js";
import { expressions } from "franc/expressions.js";
import { baseLanguage } from "../languages/language.ts";

export interface Detection {
  /** From 0 to 100. */
  readonly confidence: number;
  readonly language: string;
}

/** All that franc reads. */
const SAMPLE_LENGTH = 2048;
/** Scores times the length are about counts of known trigrams. This turns them into odds; fitted on Tatoeba's sentences. */
const EVIDENCE_PER_TRIGRAM = 0.5;

/** A script that only one language uses is listed under that language's code. */
const FRANC_CODES = [
  ...Object.values(data).flatMap(Object.keys),
  ...Object.keys(expressions).filter((script) => !(script in data)),
];

/** The detector tells neither regions nor the two Chinese scripts apart. */
const FRANC_CODE_OF = new Map(FRANC_CODES.map((code) => [baseLanguage(code), code]));

export const isDetectable = (language: string): boolean => FRANC_CODE_OF.has(baseLanguage(language));

/** The likeliest of some languages first. When nothing can be told, it is the first of them, with no confidence. */
export function detect(texts: readonly string[], format: "text" | "html", among: readonly string[]): Detection[] {
  const sample = sampleOf(texts, format);
  const codes = among.map((language) => FRANC_CODE_OF.get(baseLanguage(language)) ?? language);
  const scores = francAll(sample, { only: codes, minLength: 1 }).filter(([code]) => codes.includes(code));
  if (scores.length === 0) return [{ confidence: 0, language: among[0] }];
  // "az" is likelier than "az-Arab".
  const languageOf = (code: string): string => {
    const matches = among.filter((_, i) => codes[i] === code);
    return matches.find((language) => !language.includes("-")) ?? matches[0];
  };
  const odds = scores.map(([, score]) => Math.exp((score - 1) * sample.length * EVIDENCE_PER_TRIGRAM));
  const sum = odds.reduce((a, b) => a + b);
  return scores
    .map(([code], i) => ({ confidence: Math.round((100 * odds[i]) / sum), language: languageOf(code) }))
    .filter(({ confidence }, rank) => rank === 0 || confidence > 0);
}

const MARKUP = /<(script|style)\b[\s\S]*?(?:<\/\1>|$)|<[^<>]*>|&#?\w{1,32};/gi;

function sampleOf(texts: readonly string[], format: "text" | "html"): string {
  const text = texts.join(" ");
  return (format === "html" ? text.replace(MARKUP, " ") : text).replace(/\s+/g, " ").slice(0, SAMPLE_LENGTH);
}
