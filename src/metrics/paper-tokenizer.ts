/**
 * The words that the paper's BLEU counts, going by tensor2tensor's get_ende_bleu.sh: plainer punctuation, then the
 * rules of Moses's tokenizer, then compounds split at their hyphens.
 */
import { wordsOf } from "./whitespace.ts";

export type PaperLanguage = "de" | "fr";

/** By what they become. The German opening quote „ is not among them. */
const MARKS = {
  ...{
    '"': "“”《》「」",
    "'": "’",
    ",": "，、",
    ". ": "。．",
    "...": "…",
    ":": "∶：",
    ";": "；",
    "?": "？",
    "!": "！",
  },
  ...{ "(": "（", ")": "）", "[": "【", "]": "】", "<": "〈", ">": "〉", "-": "━", "~": "～", "%": "％" },
};
const PLAIN = new Map(Object.entries(MARKS).flatMap(([plain, marks]) => [...marks].map((mark) => [mark, plain])));

// biome-ignore lint/suspicious/noControlCharactersInRegex: Moses drops those that are not whitespace.
const CONTROLS = /[\x00-\x08\x0e-\x1b]/g;

const listed = (words: string): Set<string> => new Set(wordsOf(words));

const GERMAN_WORDS = listed(`
  Adj Adm Adv Art Asst BSE Bart Bldg Brig Bros Buchst Ca Capt Chr Cmdr Co Col Comdr Con Corp Cpl DR Dkr Dr Ens Gen Gov
  Hon Hosp Insp Lt Ltd MM MR MRS MS Maj Messrs Mio Mlle Mme Mr Mrd Mrs Ms Msgr MwSt No Nos Nr Op Ord Pfc Ph Prof Pvt Rep
  Reps Res Rev Rt SA Sen Sens Sfc Sgt Sr St Std Supt Surg Zt bzgl bzw ca dergl dgl etc evtl ff ggf jun pp sen sog sogen
  spp usf usw vgl vs zzt`);
/** A letter, a number up to 99, or a Roman numeral up to 20. */
const GERMAN_COUNTERS = /^(?:[A-Za-z]|[1-9]\d?|XX|X?(?:IX|IV|V?I{0,3})|xx|x?(?:ix|iv|v?i{0,3}))$/;

const FRENCH_WORDS = listed(`
  MM SS al ann apr art auj av boul ca cf chap contr dir éd env etc ex fasc fém fig fr hab ibid id inf lib masc ms pl pp
  sec sect sing sq sqq suiv sup suppl tél vb vol vs`);

/** Moses's "non-breaking prefixes": the words whose full stop ends no sentence. */
const IS_ABBREVIATION: Record<PaperLanguage, (word: string) => boolean> = {
  de: (word) => GERMAN_WORDS.has(word) || GERMAN_COUNTERS.test(word),
  fr: (word) => FRENCH_WORDS.has(word) || /^[A-Zb-z]$/.test(word),
};

/** French keeps an elision's apostrophe: "l' eau". As in Moses, a match consumes its neighbours. */
const SPACE_APOSTROPHES: Record<PaperLanguage, (text: string) => string> = {
  de: (text) => text.replaceAll("'", " ' "),
  fr: (text) =>
    [/(\P{Alpha})'(\P{Alpha})/gu, /(\P{Alpha})'(\p{Alpha})/gu, /(\p{Alpha})'(\P{Alpha})/gu]
      .reduce((soFar, pattern) => soFar.replace(pattern, "$1 ' $2"), text)
      .replace(/(\p{Alpha})'(\p{Alpha})/gu, "$1' $2"),
};

const withPlainPunctuation = (line: string): string =>
  line.replace(/[^ -~]/g, (mark) => PLAIN.get(mark) ?? (/[０-９]/.test(mark) ? mark.normalize("NFKC") : mark));

/** Apart from apostrophes, hyphens, single full stops, and commas within numbers. */
const spacePunctuation = (text: string): string =>
  text
    .replace(/\.{2,}|[^\p{Alpha}\p{Nd} .,'`-]/gu, " $& ")
    .replace(/(\P{N}),/gu, "$1 , ")
    .replace(/,(\P{N}|$)/gu, " , $1");

function losesFullStop(word: string, next: string, language: PaperLanguage): boolean {
  if (!/[^.]\.$/.test(word) || /^\p{Lower}/u.test(next)) return false;
  const stem = word.slice(0, -1);
  return !(stem.includes(".") && /\p{Alpha}/u.test(stem)) && !IS_ABBREVIATION[language](stem);
}

/**
 * "Rich-Text" becomes three tokens, of which the hyphen matches no dash. The script reads bytes, and a match consumes
 * the one after its hyphen: so "a-b-c" is split once, but "a-ä-c" twice.
 */
const splitCompounds = (text: string): string => text.replace(/(\S)-([!-~]|(?=\S))/g, "$1 ##AT##-##AT## $2");

export function paperTokensOf(line: string, language: PaperLanguage): string[] {
  const plain = wordsOf(withPlainPunctuation(line).replace(CONTROLS, "")).join(" ");
  const words = wordsOf(SPACE_APOSTROPHES[language](spacePunctuation(plain)));
  const spaced = words.map((word, i) =>
    losesFullStop(word, words[i + 1] ?? "", language) ? `${word.slice(0, -1)} .` : word,
  );
  return wordsOf(splitCompounds(spaced.join(" ").replace(/\.'$/, " . '")));
}
