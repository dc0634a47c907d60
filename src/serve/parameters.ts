/** The parameters of LibreTranslate's requests. Where it has a message for a fault, ours begins with the same words. */
import { ATTENTION_LIMITS } from "./attention.ts";
import type { Fields } from "./fields.ts";
import type { Limits } from "./options.ts";
import { invalid, Refusal } from "./refusal.ts";

/** Each alternative is a whole copy of its text. */
export const MOST_ALTERNATIVES = 10;
/** The longest language tag that BCP 47 asks room for. */
const LONGEST_WORD = 35;

export interface Texts {
  readonly texts: readonly string[];
  /** The reply's fields are lists if `q` is. */
  readonly list: boolean;
}

export interface TranslateParameters extends Texts {
  readonly source: string;
  readonly target: string;
  readonly format: "text" | "html";
  readonly alternatives: number;
  readonly attention: boolean;
}

export function textsOf(fields: Fields, { charLimit, batchLimit }: Limits): Texts {
  const q = fields("q");
  const texts: unknown[] = Array.isArray(q) ? q : [q];
  if (!q || texts.length === 0) throw invalid("missing q parameter");
  if (texts.length > batchLimit) throw invalid(`request (${texts.length}) exceeds text limit (${batchLimit}) of texts`);
  if (!texts.every((text) => typeof text === "string")) throw invalid("q must be a string or a list of strings");
  for (const text of texts.filter(({ length }) => length > charLimit)) {
    const { length } = text.replace(/[\u{10000}-\u{10ffff}]/gu, " ");
    if (length > charLimit) throw invalid(`request (${length}) exceeds text limit (${charLimit}) of characters`);
  }
  return { texts, list: Array.isArray(q) };
}

export function translateParameters(fields: Fields, limits: Limits): TranslateParameters {
  const texts = textsOf(fields, limits);
  const [source, target] = [wordOf(fields, "source"), wordOf(fields, "target")];
  const format = wordOf(fields, "format", "text");
  if (format !== "text" && format !== "html") {
    throw new Refusal(400, `${format} format is not supported: use text or html`);
  }
  const alternatives = alternativesOf(fields("alternatives") || 0);
  return {
    ...texts,
    source,
    target,
    format,
    alternatives,
    attention: attentionOf(fields("attention") || false, texts),
  };
}

function wordOf(fields: Fields, name: string, otherwise?: string): string {
  const value = fields(name) || otherwise;
  if (!value) throw invalid(`missing ${name} parameter`);
  if (typeof value !== "string" || value.length > LONGEST_WORD) throw invalid(`${name} must be a short string`);
  return value.toLowerCase();
}

function alternativesOf(value: unknown): number {
  const count = typeof value === "string" || typeof value === "number" ? Math.trunc(Number(value)) : Number.NaN;
  if (Number.isNaN(count)) throw invalid("alternatives parameter is not a number");
  if (count > MOST_ALTERNATIVES) throw invalid(`alternatives parameter must be <= ${MOST_ALTERNATIVES}`);
  return Math.max(0, count);
}

function attentionOf(value: unknown, { texts, list }: Texts): boolean {
  if (value === false || value === "false") return false;
  if (value !== true && value !== "true") throw invalid("attention must be true or false");
  const { characters } = ATTENTION_LIMITS;
  if (list || Array.from(texts[0].slice(0, 2 * characters + 1)).length > characters) {
    throw invalid(`attention needs q to be one text of at most ${characters} characters`);
  }
  return true;
}
