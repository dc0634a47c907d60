/** One spelling for each language, whichever a person, a client or a model uses. */
import { codeNamed } from "./names.ts";

/** The direction of translation, as language codes. */
export interface Languages {
  source: string;
  target: string;
}

/** A code as a model's vocabulary wraps it: OPUS-MT's ">>fra<<", MADLAD's "<2fr>" or M2M100's "__fr__". */
const WRAPPED = /^(?:>>(.+)<<|<2(.+)>|__(.+)__)$/;

/** Codes that Intl lacks, or merges with another that the same model has. */
const ALIASES = new Map(
  Object.entries({
    // LibreTranslate's, OPUS-MT's and M2M100's own.
    ...{ zt: "zh-Hant", pb: "pt-BR", pob: "pt-BR", jap: "ja", ns: "nso" },
    // The chief members of macrolanguages.
    ...{ zlm: "ms", quy: "qu", fuv: "ff", pbt: "ps", azb: "az-Arab" },
  }),
);
/** Intl would make these Filipino and Akan. */
const KEPT_APART = new Map(Object.entries({ tl: "tl", tgl: "tl", tw: "tw", twi: "tw" }));

/** "fra", from ">>fra<<" or from itself. */
export const codeIn = (tag: string): string => WRAPPED.exec(tag)?.slice(1).find(Boolean) ?? tag;

const plainSpelling = (given: string): string => codeIn(given.trim()).toLowerCase().replaceAll("_", "-");

/** Whether two codes differ at most in spelling, as `pt_BR` and `pt-br` do. */
export const sameCode = (a: string, b: string): boolean => plainSpelling(a) === plainSpelling(b);

/** The locale with only the parts that were given. */
function parse(given: string): Intl.Locale | undefined {
  const plain = plainSpelling(given);
  // Listing the names takes a while, and none looks like a code.
  const code = /^[a-z]{2,3}(-|$)/.test(plain) ? plain : (codeNamed(plain) ?? plain);
  const [language, ...rest] = code.split("-");
  // mBART's regions for no region, and Korean's alphabet, which Intl counts as only a part of its script.
  const parts = rest.filter((part) => part !== "xx" && part !== "hang" && code !== "ar-ar");
  try {
    return new Intl.Locale([ALIASES.get(language) ?? language, ...parts].join("-"));
  } catch {
    return undefined;
  }
}

/** A language in full, with its likeliest script and region: "fra" is fr-Latn-FR. Undefined if it is no code. */
export function localeOf(given: string | undefined): Intl.Locale | undefined {
  return given === undefined ? undefined : parse(given)?.maximize();
}

/**
 * The shortest BCP 47 tag: `de` for "DE", "deu", "deu_Latn", "de_DE", "__de__" or "German". Chinese always has its script,
 * and Portuguese keeps its region. A code that no standard knows only loses its capitals.
 */
export function standardCode(given: string): string {
  const locale = parse(given);
  if (!locale) return plainSpelling(given);
  const { language } = locale;
  const { script } = locale.maximize();
  const usualScript = new Intl.Locale(language).maximize().script;
  const usualRegion = new Intl.Locale(language, { script }).maximize().region;
  return [
    KEPT_APART.get(plainSpelling(given).split("-")[0]) ?? language,
    (language === "zh" || script !== usualScript) && script,
    (language === "pt" || locale.region !== usualRegion) && locale.region,
    ...locale.baseName.split("-").slice(1 + Number(Boolean(locale.script)) + Number(Boolean(locale.region))),
  ]
    .filter(Boolean)
    .join("-");
}

let englishNames: Intl.DisplayNames | undefined;

/** "German" for "de" or ">>deu<<". A language without a name goes by its code. */
export function nameOf(given: string): string {
  const code = standardCode(given);
  englishNames ??= new Intl.DisplayNames("en", { type: "language", languageDisplay: "standard" });
  try {
    return code === "tl" ? "Tagalog" : code === "tw" ? "Twi" : (englishNames.of(code) ?? code);
  } catch {
    return code;
  }
}

/** The language without script or region. Norwegian is written as Bokmål unless it says otherwise. */
export function baseLanguage(given: string): string {
  const language = parse(given)?.language ?? plainSpelling(given);
  return language === "no" ? "nb" : language;
}

/** Whether two codes may mean the same written language: `sr` may be `sr-Latn`, but `zh-TW` is never `zh-Hans`. */
export function mayBeSame(a: string, b: string): boolean {
  const isBare = (code: string) => !parse(code)?.script && !parse(code)?.region;
  return baseLanguage(a) === baseLanguage(b) && (isBare(a) || isBare(b) || localeOf(a)?.script === localeOf(b)?.script);
}

/**
 * Finds a wanted language among those offered, and gives it as they spell it. The same language comes first, then the
 * one without a region (`de` for `de-AT`), then another region's. A script that was asked for is never changed.
 */
export function matcher(offered: readonly string[]): (wanted: string) => string | undefined {
  const describe = (given: string) => ({
    given,
    spelling: plainSpelling(given),
    code: standardCode(given),
    language: baseLanguage(given),
    script: localeOf(given)?.script,
  });
  // Of two that match alike, the plainer is the more general: "por" before "por_BR".
  const candidates = offered.map(describe).sort((a, b) => a.code.length - b.code.length);
  return (given) => {
    const wanted = describe(given);
    const related = candidates.filter(({ language }) => language === wanted.language);
    const takesAnyScript = wanted.language !== "zh" && !parse(given)?.script;
    const best =
      related.find(({ spelling }) => spelling === wanted.spelling) ??
      related.find(({ code }) => code === wanted.code) ??
      related.find(({ script }) => script === wanted.script) ??
      (takesAnyScript ? related[0] : undefined) ??
      (wanted.spelling.length > 3 ? candidates.find(({ code }) => sameCode(nameOf(code), given)) : undefined);
    return best?.given;
  };
}

export const bestMatch = (wanted: string, offered: readonly string[]): string | undefined => matcher(offered)(wanted);
