/** The letters beyond a to z that a language's own words use, likeliest first. Intl does not tell them. */
const ACCENTED: Readonly<Record<string, string>> = {
  ca: "àéóíèòçúïü",
  cs: "íáěýžčřéšůúňťďó",
  da: "åæøé",
  de: "äöüß",
  es: "óíáéñúü",
  et: "äõüöšž",
  fi: "äöåšž",
  fr: "éàèêçôîùûâïœëü",
  hr: "čšžćđ",
  hu: "éáöóőíüúű",
  is: "ðáíþóæöéúý",
  it: "àèùòéì",
  lt: "ėšųžįąūčę",
  lv: "āēīšūņļžķģč",
  nb: "åøæé",
  no: "åøæé",
  nl: "ëéïèöü",
  pl: "łęążóśćńź",
  pt: "ãçéáíóêõúàâô",
  ro: "șțîăâ",
  sk: "áíýčžéúšľťôňďóäĺŕ",
  sl: "čšž",
  sv: "äåöé",
  tr: "ıüşçğöâ",
};

/** With their capitals. None for a language that is not listed. */
export function accentedLetters(language: string): string[] {
  const small = [...(Object.hasOwn(ACCENTED, language) ? ACCENTED[language] : "")];
  return [...small, ...small.map((letter) => letter.toUpperCase()).filter((capital) => capital.length === 1)];
}

const WORDS_OF_ONE_LETTER: Readonly<Record<string, string>> = {
  fr: "à",
  is: "áí",
  it: "è",
  nb: "å",
  no: "å",
  pt: "éà",
};

/** Whether an accented letter is a word by itself. */
export const standsAloneIn = (language: string, letter: string): boolean =>
  Object.hasOwn(WORDS_OF_ONE_LETTER, language) && WORDS_OF_ONE_LETTER[language].includes(letter.toLowerCase());
