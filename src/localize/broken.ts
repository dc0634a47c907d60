/** Whether a translation that is in place would go wrong in an app. */
import { parseMessage } from "../formats/icu/parse.ts";
import { CHOICE } from "../formats/icu/sign.ts";
import { readingOf, type Unit } from "./plan.ts";

/** `{{name}}`, `{name}`, `%{name}`, `%(name)s` and `$NAME$`. */
const NAMED = /\{\{-?\s*([\w.]+)[^{}]{0,80}\}\}|\{\s*([\w.]+)\s*(?=[},:])|%\((\w+)\)|\$([A-Za-z]\w*)\$/g;
/** The start of a branch in an ICU message, whose first word is no placeholder. */
const BRANCH = /(?<=[,}\d]\s{0,40}=?[\w-]{1,40}\s{0,40})\{/g;
const PRINTF = /%%|%(?:\d+\$)?[-+#0]?\d*(?:\.\d+)?(?:ll|l|z)?([sdiuf@])(?![a-z]{2})/g;
/** A form for one number need not show it. */
const PLURAL_FORM = /[._[](zero|one|two|few|many|other|plural|\d)\]?$/;

function placeholdersIn({ text }: Unit): Map<string, string> {
  const reading = readingOf(text);
  const written = CHOICE.test(reading) ? reading.replace(BRANCH, " ") : reading;
  const found = new Map<string, string>();
  for (const [whole, ...names] of written.matchAll(NAMED)) {
    found.set((names.find(Boolean) as string).toLowerCase(), /^\{[^{}]+$/.test(whole) ? `${whole}}` : whole);
  }
  const counts = new Map<string, number>();
  for (const [whole, letter] of written.matchAll(PRINTF)) {
    if (!letter) continue;
    const count = (counts.get(letter) ?? 0) + 1;
    counts.set(letter, count);
    // One with a number may stand twice.
    found.set(
      `%${letter}${whole.includes("$") && reading.indexOf(whole) !== reading.lastIndexOf(whole) ? 1 : count}`,
      whole,
    );
  }
  return found;
}

/** A sentence about the fault, if there is one. */
export function brokenBy(source: Unit, target: Unit): string | undefined {
  if (source.hash === target.hash) return undefined;
  const syntax = source.span?.syntax;
  if (syntax && !parseMessage({ text: target.text, syntax }) && parseMessage({ text: source.text, syntax })) {
    return "The translation is no valid ICU message. Check its braces and apostrophes.";
  }
  const [wanted, had] = [source, target].map(placeholdersIn);
  const only = (own: typeof had, other: typeof had): string[] =>
    [...own].flatMap(([name, whole]) => (other.has(name) ? [] : whole));
  const isForm = PLURAL_FORM.test(source.span?.key ?? "");
  const added = only(had, wanted).filter((whole) => !(isForm && /count|num|%(\d\$)?l*[diu]/i.test(whole)));
  if (added.length > 0) return `The translation has ${added.join(", ")}, which its source lacks.`;
  const lost = isForm ? [] : only(wanted, had);
  return lost.length > 0 ? `The translation lacks ${lost.join(", ")}.` : undefined;
}
