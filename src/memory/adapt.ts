/** Carries what differs between two sources over to the translation of one: variables, end punctuation and case. */
import { localeOf } from "../languages/language.ts";
import { needsNoSpaces } from "../text/letters.ts";
import {
  goesByPosition,
  hasBranches,
  rewritten,
  type Shape,
  splitEnding,
  type Variable,
  variablesOf,
} from "./shape.ts";

const withOtherSeparators = (number: string): string => number.replace(/[.,]/g, (sign) => (sign === "." ? "," : "."));
const separatorsOf = (number: string): string => [...new Set(number.match(/[.,]/g))].join("");
const tagOf = ({ written }: Variable): string | undefined => /^<\/?|^\{\{?\s*[#/%]/.exec(written)?.[0];

/** The translation with the variables of `wanted` in place of those of `known`. Undefined if any is in doubt. */
export function withVariables(translation: string, known: Shape, wanted: Shape): string | undefined {
  const [olds, news] = [known.variables, wanted.variables];
  if (olds.length !== news.length) return undefined;
  const changes = new Map<string, string>();
  for (const [i, old] of olds.entries()) {
    const { written, kind } = news[i];
    if (kind !== old.kind || tagOf(news[i]) !== tagOf(old)) return undefined;
    if ((changes.get(old.written) ?? written) !== written) return undefined;
    if (written !== old.written && (hasBranches(written) || hasBranches(old.written))) return undefined;
    // The translation of "5" does not show how "1,000" is written, which in German would be one.
    if (kind === "number" && !["", separatorsOf(old.written)].includes(separatorsOf(written))) return undefined;
    changes.set(old.written, written);
  }
  if ([...changes].every(([old, written]) => old === written)) return translation;

  const missing = olds.filter(({ written }) => changes.get(written) !== written).map(({ written }) => written);
  // A number that only the translation has may depend on one that changes: "5 Meilen (8 km)".
  const keepsNumbers = olds.every(({ written, kind }) => kind !== "number" || changes.get(written) === written);
  const used: string[] = [];
  let isSure = true;
  const text = rewritten({ text: translation, variables: variablesOf(translation) }, ({ written, kind }) => {
    const isRespelt = kind === "number" && !changes.has(written);
    const old = isRespelt ? withOtherSeparators(written) : written;
    const changed = changes.get(old);
    if (changed === undefined) isSure &&= kind === "number" && keepsNumbers;
    else used.push(changed);
    if (changed === undefined || changed === old) return written;
    const at = missing.indexOf(old);
    if (at < 0) isSure = false;
    else missing.splice(at, 1);
    return isRespelt ? withOtherSeparators(changed) : changed;
  });
  const byPosition = (list: readonly string[]): string => list.filter(goesByPosition).join();
  const keepsOrder = byPosition(used) === byPosition(news.map(({ written }) => written));
  return isSure && missing.length === 0 && keepsOrder ? text : undefined;
}

/** Whether a changed number asks for another plural form: Polish has "2 pliki", but "5 plików". */
export function changesPlural(known: Shape, wanted: Shape, target = "en"): boolean {
  const rules = new Intl.PluralRules(localeOf(target)?.language ?? "en");
  const formOf = ({ written }: Variable): string => rules.select(Number(written.replaceAll(",", "")));
  return known.variables.some((old, i) => old.kind === "number" && formOf(old) !== formOf(wanted.variables[i]));
}

const WIDE: Record<string, string> = { ".": "。", ":": "：", "!": "！", "?": "？" };
const INVERTED: Record<string, string> = { "?": "¿", "!": "¡" };

/** The translation with the end punctuation of `wanted`, as its language writes that. Undefined if more would change. */
export function withEnding(translation: string, known: string, wanted: string, language?: string): string | undefined {
  const [old, ending] = [known, wanted].map((text) => splitEnding(text)[1].trimStart());
  if (old === ending) return translation;
  const [body, own] = splitEnding(translation);
  // A question has its own words or order: "Soll die Datei gelöscht werden?"
  if (old.includes("?") && !ending.includes("?")) return undefined;
  // Its stop is one that is not known here, or stands inside a quotation.
  if (old !== "" && own === "" && /\p{P}$/u.test(body) && !/[)\]}]$/.test(body)) return undefined;
  // A stop that the source lacked shortens a word.
  if (old === "" && own === ".") return ending === "." ? translation : translation + ending;
  if (needsNoSpaces(body.at(-1)) && language !== "th") return body + (WIDE[ending] ?? ending);
  if (language === "fr" && /^[:!?]/.test(ending)) return `${body}\u00a0${ending}`;
  if (language === "ar" || language === "fa") return body + ending.replace("?", "؟");
  if (language === "el") return body + ending.replace("?", ";");
  if (language !== "es") return body + ending;
  const opened = Math.max(body.lastIndexOf("¿"), body.lastIndexOf("¡"));
  const isOpen = opened >= 0 && !/[?!]/.test(body.slice(opened));
  const start = isOpen
    ? opened
    : Math.max(0, ...Array.from(body.matchAll(/[.?!]\s+/g), (end) => end.index + end[0].length));
  return body.slice(0, start) + (INVERTED[ending[0]] ?? "") + body.slice(start + Number(isOpen)) + ending;
}

const wordsOf = (shape: Shape): string => rewritten(shape, () => " ");
const isShouted = (words: string): boolean => /\p{Lu}{2}/u.test(words) && !/\p{Ll}/u.test(words);
const abbreviationsIn = (words: string): string => words.match(/(?<!\p{L})\p{L}\p{Ll}*\p{Lu}\p{L}*/gu)?.join() ?? "";
const startsLarge = ({ text }: Shape): boolean => /^\p{Lu}/u.test(text);

/** The translation in the letter case of `wanted`. Undefined where case may carry meaning, as in "US" and "us". */
export function withCase(translation: string, known: Shape, wanted: Shape, language?: string): string | undefined {
  const [old, words] = [wordsOf(known), wordsOf(wanted)];
  if (isShouted(old) !== isShouted(words)) {
    if (isShouted(old) || !/\p{L}{4}/u.test(words)) return undefined;
    const shape = { text: translation, variables: variablesOf(translation) };
    return rewritten(
      shape,
      ({ written }) => written,
      (between) => between.toLocaleUpperCase(language),
    );
  }
  if (abbreviationsIn(old) !== abbreviationsIn(words)) return undefined;
  if (startsLarge(known) === startsLarge(wanted)) return translation;
  if (startsLarge(wanted)) return translation.replace(/^[¿¡]?\p{Ll}/u, (first) => first.toLocaleUpperCase(language));
  // A German noun keeps its capital.
  if (language === "de") return translation;
  return translation.replace(/^[¿¡]?\p{Lu}(?=\p{Ll}*(?!\p{L}))/u, (first) => first.toLocaleLowerCase(language));
}
