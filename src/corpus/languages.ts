import { DragomanError } from "../errors.ts";

/** The direction of translation, as language codes. */
export interface Languages {
  source: string;
  target: string;
}

/** Reads `--pair`: `en-de`, `en-pt-BR`, `zh_Hans-en`, or any two codes round a colon, as in `en:pt-br`. */
export function parseLanguages(pair: string): Languages {
  const text = /[a-z]/.test(pair) ? pair.trim() : pair.trim().toLowerCase();
  // Regions and scripts begin with a capital or a digit, so a small letter after a hyphen begins a language.
  const codes = text.split(text.includes(":") ? ":" : /-(?=[a-z])/);
  if (codes.length !== 2 || !codes.every((code) => /^[a-z][\w-]*$/i.test(code))) {
    throw new DragomanError(
      `--pair "${pair}" does not name two languages. Write source-target, as in en-de, en-pt-BR or zh_Hans-en.`,
    );
  }
  const [source, target] = codes;
  if (sameCode(source, target)) {
    throw new DragomanError(`--pair "${pair}" names one language twice. Give each side its own code, as in src-tgt.`);
  }
  return { source, target };
}

/** The value of `--pair` that gives these languages. */
export function pairFlag({ source, target }: Languages): string {
  return `${source}${/-[a-z]/.test(source + target) || !/^[a-z]/.test(target) ? ":" : "-"}${target}`;
}

/** Whether two codes differ at most in spelling, as `pt_BR` and `pt-br` do. */
export function sameCode(a: string, b: string): boolean {
  return a.toLowerCase().replaceAll("_", "-") === b.toLowerCase().replaceAll("_", "-");
}

/** The standard code for a code or a name: `de` for "DE", "deu", "German" or "Deutsch"; `pt-BR` for "pt_br". */
export function languageCalled(label: string): string | undefined {
  // Listing the names takes a while, and none is as short as a code.
  const named = label.length > 2 ? codesByName().get(label.toLowerCase()) : undefined;
  if (named !== undefined || !/^[a-z]{2,3}([-_][a-z]{4})?([-_]([a-z]{2}|\d{3}))?$/i.test(label)) return named;
  const [code] = Intl.getCanonicalLocales(label.replaceAll("_", "-"));
  return englishNames.of(baseLanguage(code)) === undefined ? undefined : code;
}

/** Whether the label is this language's name in one of these languages. */
export function isNameOf(code: string, label: string, locales: readonly string[]): boolean {
  const [language, ...known] = [code, ...locales].map(languageCalled);
  if (language === undefined || label.length < 4 || label.length > 30) return false;
  const nameIn = (locale: string) => new Intl.DisplayNames(locale, { type: "language" }).of(baseLanguage(language));
  return known.some((locale) => locale !== undefined && nameIn(locale)?.toLowerCase() === label.toLowerCase());
}

/** A code without its script and region. */
function baseLanguage(code: string): string {
  return code.split(/[-_]/)[0];
}

/** 2 for the same language and region, 1 for the same language (`en-US` for `en`), otherwise 0. */
export function closeness(a: string, b: string): number {
  const [first, second] = [a, b].map((code) => languageCalled(code) ?? code);
  if (sameCode(first, second)) return 2;
  return sameCode(baseLanguage(first), baseLanguage(second)) ? 1 : 0;
}

const englishNames = new Intl.DisplayNames("en", { type: "language", fallback: "none" });

let names: Map<string, string> | undefined;

/** Intl cannot list its languages, so every two-letter code is asked for its English name and its own. */
function codesByName(): Map<string, string> {
  if (names) return names;
  names = new Map();
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  for (const code of letters.flatMap((first) => letters.map((second) => first + second))) {
    const name = englishNames.of(code);
    if (name === undefined) continue;
    const [standard] = Intl.getCanonicalLocales(code);
    const ownName = new Intl.DisplayNames([code, "en"], { type: "language" }).of(code) ?? name;
    for (const each of [name, ownName]) names.set(each.toLowerCase(), standard);
  }
  return names;
}
