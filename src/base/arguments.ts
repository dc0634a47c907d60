/** Checks on what callers in plain JavaScript hand over. They need no schema, so a page pays little for them. */
import { DragomanError } from "./errors.ts";

/** "a number", "a Map" or "null". */
export function kindOf(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (Array.isArray(value)) return "an array";
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  const kind = typeof value === "object" && !/^(Object|Module)$/.test(tag) ? tag : typeof value;
  return `${/^[aeio]/i.test(kind) ? "an" : "a"} ${kind}`;
}

export const isRecord = (value: unknown): value is Record<string, unknown> => kindOf(value) === "an object";

/** `wanted` continues the sentence, as in "load() takes a model's name". */
export function wrongArgument(wanted: string, given: unknown): DragomanError {
  const advice = given instanceof Promise ? " Await it first." : "";
  return new DragomanError(`${wanted}, but was given ${kindOf(given)}.${advice}`);
}

/** Refuses options that are no object, or whose signal or callbacks are none. */
export function checkOptions(options: unknown, where: string): void {
  if (!isRecord(options)) throw new DragomanError(`${where}: expected keys with values, not ${kindOf(options)}.`);
  for (const [key, value] of Object.entries(options)) {
    if (!value) continue;
    if (/^on(Notice|Progress|Pairs|Result)$/.test(key) && typeof value !== "function") {
      throw new DragomanError(`${where}: "${key}" must be a function, but is ${kindOf(value)}.`);
    }
    if (key === "signal" && typeof (value as AbortSignal).throwIfAborted !== "function") {
      throw new DragomanError(`${where}: "signal" must be an AbortController's signal, but is ${kindOf(value)}.`);
    }
  }
}

/** Refuses options that are given, and are no strings. */
export function checkTexts(options: Record<string, unknown>, where: string): void {
  for (const [key, value] of Object.entries(options)) {
    if (value === undefined || typeof value === "string") continue;
    throw new DragomanError(`${where}: "${key}" must be a string, but is ${kindOf(value)}.`);
  }
}

/** Anything with the `method` that the caller uses will do. */
export function checkTranslator(translator: unknown, method: string, caller: string): void {
  if (typeof Object(translator)[method] === "function") return;
  throw wrongArgument(`${caller} takes a translator first, as Translator.load() gives it`, translator);
}
