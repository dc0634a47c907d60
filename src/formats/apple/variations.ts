/** One language's part of a string catalogue's entry: a string, or strings that vary by plural form or by device. */
import type { RichText } from "../../text/rich.ts";
import { pluralFormsOf, wordingsOf } from "../plurals.ts";
import { readAppleText } from "./text.ts";

export interface Localization {
  stringUnit?: { state?: string; value?: string };
  /** By "plural" or "device", and then by category or kind of device. */
  variations?: Record<string, Record<string, Localization>>;
  /** Each is what a "%#@name@" in the string stands for. */
  substitutions?: Record<string, Localization>;
}

/** The names that lead to a string, such as "variations", "plural", "one". */
export type Path = readonly string[];

export interface Unit {
  readonly path: Path;
  readonly text: RichText;
  readonly isDerived?: boolean;
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;
const entriesOf = <Value>(object?: Record<string, Value>): [string, Value][] =>
  isObject(object) ? Object.entries(object).filter(([, value]) => isObject(value)) : [];

export const textOf = ({ stringUnit }: Localization): RichText | undefined =>
  typeof stringUnit?.value === "string" ? readAppleText(stringUnit.value) : undefined;

/** Given a target, plurals have its forms. Apple shows a `zero` in every language. */
export function unitsOf(localization: Localization, target?: string, path: Path = []): Unit[] {
  const text = textOf(localization);
  const varied = entriesOf(localization.variations).flatMap(([by, cases]): Unit[] => {
    const texts = new Map(entriesOf(cases).map(([name, each]) => [name, textOf(each) ?? []]));
    if (by !== "plural" || target === undefined || !texts.get("other")?.length) {
      return entriesOf(cases).flatMap(([name, each]) => unitsOf(each, target, [...path, "variations", by, name]));
    }
    const forms = pluralFormsOf(target, "cardinal", texts.has("zero"));
    return wordingsOf(texts, forms).map((text, i) => ({
      ...{ path: [...path, "variations", by, forms[i].category], text },
      ...(!texts.has(forms[i].category) && { isDerived: true }),
    }));
  });
  const substituted = entriesOf(localization.substitutions).flatMap(([name, each]) =>
    unitsOf(each, target, [...path, "substitutions", name]),
  );
  return [...(text ? [{ path, text }] : []), ...varied, ...substituted];
}

export function at(localization: Localization | undefined, path: Path): Localization | undefined {
  let found: unknown = localization;
  for (const name of path) found = isObject(found) && Object.hasOwn(found, name) ? found[name] : undefined;
  return isObject(found) ? found : undefined;
}

/** Whether a person has varied a string otherwise than its source does, as when only Polish needs a plural. */
export const differInShape = (source: Localization, target: Localization): boolean =>
  (["stringUnit", "variations", "substitutions"] as const).some(
    (part) => part in target && (!(part in source) || (part === "variations" && kindOf(source) !== kindOf(target))),
  );

const kindOf = ({ variations }: Localization): string => Object.keys(variations ?? {}).join();

/** With one string set, or taken out. A new substitution gets the source's settings. Undefined if nothing is left. */
export function withUnit(
  old: Localization | undefined,
  source: Localization | undefined,
  [name, ...rest]: Path,
  stringUnit: Localization["stringUnit"],
): Localization | undefined {
  const settings = Object.entries(source ?? {}).filter(([, value]) => !isObject(value));
  const inner = name === undefined ? stringUnit : withUnit(at(old, [name]), at(source, [name]), rest, stringUnit);
  const fields = new Map([...settings, ...Object.entries(old ?? {})]).set(name ?? "stringUnit", inner);
  // Xcode sorts its keys.
  const kept = [...fields].filter(([, value]) => value !== undefined).sort(([a], [b]) => (a < b ? -1 : 1));
  return kept.some(([, value]) => isObject(value)) ? Object.fromEntries(kept) : undefined;
}
