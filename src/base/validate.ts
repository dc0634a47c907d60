import { closest } from "fastest-levenshtein";
import * as z from "zod/mini";
import en from "zod/v4/locales/en.js";
import { checkOptions, isRecord, kindOf } from "./arguments.ts";
import { DragomanError } from "./errors.ts";

export const wholeNumber = (least: number, most: number): z.ZodMiniNumberFormat => {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.int({ error }).check(z.gte(least, { error }), z.lte(most, { error }));
};

export const fraction = z
  .number({ error: "must be a number from 0 up to, but not including, 1" })
  .check(z.gte(0), z.lt(1));

export const positiveNumber = z.number({ error: "must be a number above 0" }).check(z.positive());

export const oneOf = <const Name extends string>(...names: Name[]): z.ZodMiniEnum<{ [Key in Name]: Key }> =>
  z.enum(names, { error: `must be ${names.map((name) => `"${name}"`).join(" or ")}` });

export const trueOrFalse = z.boolean({ error: "must be true or false" });

function shown(value: unknown): string {
  if (typeof value === "number" || typeof value === "bigint") return String(value);
  if (typeof value === "object" && !isRecord(value) && !Array.isArray(value)) return kindOf(value);
  try {
    const text = JSON.stringify(value) ?? kindOf(value);
    return text.length > 60 ? `${text.slice(0, 60)}...` : text;
  } catch {
    return kindOf(value); // it holds itself, or a bigint
  }
}

/** The known key that was most likely meant. Case and separators are ignored, so that d_model finds dModel. */
function nearestKey(key: string, known: readonly string[]): string {
  const plain = (name: string): string =>
    name
      .slice(0, 64)
      .toLowerCase()
      .replace(/[^a-z0-9]/g, "");
  const names = known.map(plain);
  const longer = names.filter((name) => plain(key).length > 2 && name.includes(plain(key)));
  return known[names.indexOf(closest(plain(key), longer.length > 0 ? longer : names))];
}

/** Checks a user's object against a schema. A failure names `where` it came from, the key and the remedy. */
export function validated<Schema extends z.ZodMiniObject>(
  schema: Schema,
  value: unknown,
  where: string,
): z.infer<Schema> {
  if (typeof value === "object" && value !== null && !Array.isArray(value)) checkOptions(value, where);
  const result = schema.safeParse(value, { reportInput: true, error: en().localeError });
  if (result.success) return result.data;
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  if (issue.code === "unrecognized_keys") {
    const [key] = issue.keys;
    const hint = issue.path.length === 0 ? ` Did you mean "${nearestKey(key, Object.keys(schema.shape))}"?` : "";
    throw new DragomanError(`${where}: unknown key "${[...issue.path, key].join(".")}".${hint}`);
  }
  if (issue.path.length === 0) throw new DragomanError(`${where}: expected keys with values, not ${shown(value)}.`);
  const key = issue.path.join(".");
  if (issue.input === undefined) throw new DragomanError(`${where}: "${key}" is missing.`);
  const rule = issue.message.startsWith("must") ? issue.message : `is wrong (${issue.message})`;
  throw new DragomanError(`${where}: "${key}" ${rule}, but is ${shown(issue.input)}.`);
}
