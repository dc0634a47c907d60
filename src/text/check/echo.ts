/** T5 reads "translate English to German: " before each sentence, and now and then copies or translates that too. */
import { baseLanguage, type Languages, localeOf } from "../../languages/language.ts";

/** Enough of a language's name to know it by in "Englischen" or "Germany". */
const STEM = 4;
/** No echo has more words than "Übersetzen Sie aus dem Englischen ins Deutsche". */
const LEAD = /^(?:[^\s:]+\s+){0,7}[^\s:]*:\s*/u;

/** For each of the two languages, the stems of its name in English and in the target language. */
function stemsOf({ source, target }: Languages): string[][] {
  const locales = ["en", localeOf(target)?.language ?? "en"];
  return [source, target].map((language) =>
    locales.flatMap((locale) => {
      const names = new Intl.DisplayNames(locale, { type: "language", fallback: "none" });
      return (localeOf(language) && names.of(baseLanguage(language))?.toLowerCase().slice(0, STEM)) ?? [];
    }),
  );
}

/** Takes the prefix, in either language, off the start of a translation. A source that speaks of languages may mean it. */
export function withoutEcho(translation: string, source: string, languages: Languages): string {
  const lead = translation.includes(":") ? LEAD.exec(translation)?.[0] : undefined;
  if (lead === undefined) return translation;
  const names = (text: string, stems: readonly string[]): boolean =>
    stems.some((stem) => text.toLowerCase().includes(stem));
  const isEcho = stemsOf(languages).map((stems) => names(lead, stems) && !names(source, stems));
  return (source.includes(":") ? isEcho.every(Boolean) : isEcho.some(Boolean))
    ? translation.slice(lead.length)
    : translation;
}
