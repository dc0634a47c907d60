/**
 * The parameters of LibreTranslate's requests. Where it has a message for a fault, ours begins with the same words.
 * The OpenAPI description is made from these schemas.
 */
import * as z from "zod";
import { formatNumber } from "../base/wording.ts";
import { ATTENTION_LIMITS } from "./attention.ts";
import type { Fields } from "./fields.ts";
import type { Limits } from "./options.ts";
import { invalidity, Refusal } from "./refusal.ts";

/** Each alternative is a whole copy of its text. */
const MOST_ALTERNATIVES = 10;
/** The longest language tag that BCP 47 asks room for. */
const LONGEST_WORD = 35;

const missingOr = (name: string, fault: string) => (issue: { input?: unknown }) =>
  invalidity(issue.input === undefined ? `missing ${name} parameter` : fault);

/** In code points, as JSON Schema counts. */
const lengthOf = (text: string): number => text.replace(/[\u{10000}-\u{10ffff}]/gu, " ").length;

function word(name: string): z.ZodString {
  const error = missingOr(name, `${name} must be a short string`);
  return z.string({ error }).max(LONGEST_WORD, { error }).toLowerCase();
}

function textsSchema({ charLimit, batchLimit }: Limits) {
  const past = (size: number, limit: number, unit: string): string =>
    invalidity(`request (${size}) exceeds text limit (${limit}) of ${unit}`);
  const text = z
    .string()
    .refine((text) => text.length <= charLimit || lengthOf(text) <= charLimit, {
      error: ({ input }) => past(lengthOf(String(input)), charLimit, "characters"),
    })
    .meta({ maxLength: charLimit });
  const list = z.array(text).min(1, invalidity("missing q parameter")).meta({ maxItems: batchLimit });
  const either = z.union([text.meta({ maxLength: charLimit, minLength: 1 }), list], {
    error: missingOr("q", "q must be a string or a list of strings"),
  });
  // A list that is too long is refused before its items are looked at.
  const counted = z.preprocess((q, { issues }) => {
    if (Array.isArray(q) && q.length > batchLimit) {
      issues.push({ code: "custom", input: q, message: past(q.length, batchLimit, "texts") });
    }
    return q;
  }, either);
  return counted.describe("A text, or a list of texts. A form gives a list by repeating the field.");
}

const formatSchema = z.enum(["text", "html"], {
  error: ({ input }) => `${input} format is not supported: use text or html`,
});

/** A form's fields are all strings. */
const asCount = (value: unknown): unknown =>
  typeof value === "string" || typeof value === "number" ? Math.max(0, Math.trunc(Number(value))) : value;
const asBoolean = (value: unknown): unknown => (value === "true" || value === "false" ? value === "true" : value);

const flag = (name: string) =>
  z.preprocess(asBoolean, z.boolean(invalidity(`${name} must be true or false`))).prefault(false);

const PATTERNS = { count: 20, length: 300 };
const PATTERNS_RULE = invalidity(
  `protect must be a regular expression or a list of up to ${PATTERNS.count}, each of at most ${PATTERNS.length} characters`,
);
const protect = z
  .preprocess(
    (given) => (typeof given === "string" ? [given] : given),
    z
      .array(z.string(PATTERNS_RULE).max(PATTERNS.length, PATTERNS_RULE), PATTERNS_RULE)
      .max(PATTERNS.count, PATTERNS_RULE),
  )
  .optional()
  .describe("Regular expressions for placeholders that must come through unchanged.");

export function requestSchemas(limits: Limits) {
  const { characters } = ATTENTION_LIMITS;
  const detect = z.object({ q: textsSchema(limits) });
  const direction = { source: word("source").describe("A code from /languages, or auto."), target: word("target") };
  const count = z
    .int(invalidity("alternatives parameter is not a number"))
    .max(MOST_ALTERNATIVES, invalidity(`alternatives parameter must be <= ${MOST_ALTERNATIVES}`));
  const translate = detect
    .extend({
      ...direction,
      format: word("format").meta({ enum: formatSchema.options }).pipe(formatSchema).default("text"),
      alternatives: z.preprocess(asCount, count).prefault(0),
      protect,
      sentences: flag("sentences").describe("Gives each sentence apart, with its own alternatives."),
      attention: flag("attention").describe(`For one text of at most ${characters} characters.`),
    })
    .refine(
      ({ q, attention }) => !attention || (typeof q === "string" && lengthOf(q) <= characters),
      invalidity(`attention needs q to be one text of at most ${characters} characters`),
    );
  const tooLarge = invalidity(`the file exceeds the limit of ${formatNumber(limits.fileLimit)} bytes`);
  const upload = z
    .file({ error: missingOr("file", "file must be a file, with a name") })
    .max(limits.fileLimit, tooLarge);
  return { detect, translate, file: z.object({ file: upload, ...direction, protect }) };
}

export type RequestSchemas = ReturnType<typeof requestSchemas>;

interface Texts {
  readonly texts: readonly string[];
  /** The reply's fields are lists if `q` is. */
  readonly list: boolean;
}

export type TranslateParameters = z.output<RequestSchemas["translate"]> & Texts;

export type FileParameters = z.output<RequestSchemas["file"]>;

type Schema<Parameters> = z.ZodType<Parameters> & { readonly shape: object };

/** An empty field counts as missing. */
export function parametersOf<Parameters>(schema: Schema<Parameters>, fields: Fields): Parameters {
  const given = Object.keys(schema.shape).map((name) => [name, fields(name) || undefined]);
  const { data, error } = schema.safeParse(Object.fromEntries(given));
  if (error) throw new Refusal(400, error.issues[0].message);
  return data;
}

export function withTexts<Parameters extends { q: string | string[] }>(parameters: Parameters): Parameters & Texts {
  const { q } = parameters;
  return { ...parameters, texts: typeof q === "string" ? [q] : q, list: Array.isArray(q) };
}
