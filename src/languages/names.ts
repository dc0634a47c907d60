/** Languages by their names, which all come from Intl. */

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
const TWO_LETTER_CODES = LETTERS.flatMap((first) => LETTERS.map((second) => first + second));

let codes: Map<string, string> | undefined;

/** `de` for "German" or "Deutsch", in any letter case. */
export function codeNamed(name: string): string | undefined {
  codes ??= listNames();
  return codes.get(name.toLowerCase());
}

let englishNames: Intl.DisplayNames | undefined;

function englishName(code: string): string | undefined {
  englishNames ??= new Intl.DisplayNames("en", { type: "language", fallback: "none" });
  return englishNames.of(code);
}

export const hasName = (code: string): boolean => englishName(code) !== undefined;

/** Those whose names are not just a language's: "Brazilian Portuguese", "Traditional Chinese". */
const VARIETIES = ["pt-BR", "pt-PT", "zh-Hans", "zh-Hant", "en-GB", "en-US", "fr-CA", "es-419", "es-MX", "yue"];

/** Intl cannot list its languages, so every two-letter code is asked for its English name and its own. */
function listNames(): Map<string, string> {
  const names = new Map<string, string>();
  for (const code of [...TWO_LETTER_CODES, ...VARIETIES]) {
    const name = englishName(code);
    if (name === undefined) continue;
    const [standard] = Intl.getCanonicalLocales(code);
    const ownName = new Intl.DisplayNames([code, "en"], { type: "language" }).of(code) ?? name;
    for (const each of [name, ownName]) names.set(each.toLowerCase(), standard);
  }
  return names;
}

const places = new Map<string, readonly string[]>();

/** The words in the names of countries and languages, as a language spells them, in small letters. */
export function placeNames(language: string): readonly string[] {
  let words = places.get(language);
  if (!words) {
    const names = (["region", "language"] as const).flatMap((type) => {
      const named = new Intl.DisplayNames(language, { type, fallback: "none" });
      return TWO_LETTER_CODES.flatMap((code) => named.of(type === "region" ? code.toUpperCase() : code) ?? []);
    });
    words = [
      ...new Set(
        names
          .join(" ")
          .toLowerCase()
          .match(/\p{L}+/gu),
      ),
    ];
    places.set(language, words);
  }
  return words;
}
