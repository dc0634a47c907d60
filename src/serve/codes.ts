/** One spelling for each language, whichever a model or a client uses. */

/** LibreTranslate's and OPUS-MT's own codes, and two that the detector uses. */
const ALIASES = new Map(Object.entries({ zt: "zh-Hant", pb: "pt-BR", pob: "pt-BR", zlm: "ms", tgl: "tl", tl: "tl" }));

/** `de` for "DE" or "deu", `pt-BR` for "pt_br". A code that no standard knows only loses its capitals. */
export function standardCode(given: string): string {
  const code = given.toLowerCase().replaceAll("_", "-");
  try {
    const standard = ALIASES.get(code) ?? Intl.getCanonicalLocales(code)[0];
    return standard === "zh" ? "zh-Hans" : standard; // as LibreTranslate lists it
  } catch {
    return code;
  }
}

/** A standard code's language and script, so that en-GB is like en, but zh-Hant is not like zh-Hans. */
export function writingOf(code: string): string {
  try {
    const { language, script } = new Intl.Locale(code).maximize();
    return `${language === "no" ? "nb" : language}-${script}`;
  } catch {
    return code;
  }
}

const NAMES = new Intl.DisplayNames("en", { type: "language", languageDisplay: "standard" });

export function nameOf(code: string): string {
  try {
    return NAMES.of(code) ?? code;
  } catch {
    return code;
  }
}
