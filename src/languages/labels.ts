/** Whether a word in a corpus, such as a column's heading or a file's ending, means a language. */
import { sameCode } from "./language.ts";
import { codeNamed, hasName } from "./names.ts";

const firstPart = (code: string): string => code.split(/[-_]/)[0];

/** The code for a known code or name, with all its parts: `de` for "DE", "deu" or "Deutsch"; `en-US` for "en_us". */
export function languageCalled(label: string): string | undefined {
  // Listing the names takes a while, and none is as short as a code.
  const named = label.length > 2 ? codeNamed(label) : undefined;
  if (named !== undefined || !/^[a-z]{2,3}([-_][a-z]{4})?([-_]([a-z]{2}|\d{3}))?$/i.test(label)) return named;
  const [code] = Intl.getCanonicalLocales(label.replaceAll("_", "-"));
  return hasName(firstPart(code)) ? code : undefined;
}

/** Whether the label is this language's name in one of these languages. */
export function isNameOf(code: string, label: string, locales: readonly string[]): boolean {
  const [language, ...known] = [code, ...locales].map(languageCalled);
  if (language === undefined || label.length < 4 || label.length > 30) return false;
  const nameIn = (locale: string) => new Intl.DisplayNames(locale, { type: "language" }).of(firstPart(language));
  return known.some((locale) => locale !== undefined && nameIn(locale)?.toLowerCase() === label.toLowerCase());
}

/** 2 for the same language and region, 1 for the same language (`en-US` for `en`), otherwise 0. */
export function closeness(a: string, b: string): number {
  const [first, second] = [a, b].map((code) => languageCalled(code) ?? code);
  if (sameCode(first, second)) return 2;
  return sameCode(firstPart(first), firstPart(second)) ? 1 : 0;
}
