/**
 * The OPUS-MT models in the catalogue: the pairs with English, and those among some forty much-used languages.
 * Left out are en-jap, which learned from the Bible alone, and tc-big-en-ko and tc-big-zh-ja, whose published
 * vocabularies give nonsense.
 */

/** For each source, the targets that have a model named opus-mt-SOURCE-TARGET. */
export const PLAIN_PAIRS: Readonly<Record<string, string>> = {
  af: "de en eo es fi fr nl ru sv",
  ar: "de el en eo es fr he it pl ru tr",
  bg: "de en eo es fi fr it ru sv tr uk",
  ca: "de en es fr it nl pt uk",
  cs: "de en eo fi fr sv uk",
  da: "de en eo es fi fr no ru",
  de: "af ar bg ca cs da el en eo es et eu fi fr he hr hu is it lt ms nl no pl uk vi",
  el: "ar eo fi fr sv",
  en: `af ar az bg bi ca ceb cs cy da de ee el eo es et eu fi fj fr ga gl gv ha he hi hil ho ht hu hy id ig ilo is it
    kg kj lg ln lu mg mh mk ml mr mt ng nl nso ny om pap rn ro ru rw sg sk sm sn sq ss st sv sw ti tl tn to tpi ts
    tw ty uk ur vi xh zh`,
  eo: "af bg cs da de el en es fi fr he hu it nl pl pt ro ru sv",
  es: "af ar bg ca cs da de el en eo et eu fi fr gl he hr id is it lt mk nl no pl ro ru sl uk vi",
  et: "de en es fi fr ru sv",
  eu: "de en es ru",
  fi: "af bg cs de el en eo es et fr he hr hu id is it lv mk nl no ro ru sk sl sv tr uk",
  fr: "af ar bg ca de el en eo es he hr hu id ms no pl ro ru sk sl sv uk vi",
  gl: "en es pt",
  he: "ar de eo es fi it ru sv uk",
  hr: "es fi fr sv",
  hu: "de en eo fi fr sv uk",
  id: "en es fi fr sv",
  is: "de en eo es fi fr it sv",
  it: "ar bg ca de en eo es fr is lt ms sv uk vi",
  ja: "ar bg da de en es fi fr he hu it ms nl pl pt ru sv tr vi",
  ko: "de en es fi fr hu ru sv",
  lt: "de eo es fr it pl ru sv tr",
  lv: "en es fi fr ru sv",
  mk: "en es fi fr",
  ms: "de fr it",
  nl: "af ca en eo es fi fr no sv uk",
  no: "da de es fi fr nl pl ru sv uk",
  pl: "ar de en eo es fr lt no sv uk",
  pt: "ca eo gl uk",
  ro: "eo fi fr sv",
  ru: "af ar bg da en eo es et fi fr he lt lv no sl sv uk vi",
  sk: "en es fi fr sv",
  sl: "es fi fr ru sv uk",
  sv: "af bg cs el en eo es et fi fr he hr hu id is lv nl no ro ru sk sl uk",
  th: "en fr",
  tr: "ar en eo es fr lt sv uk",
  uk: "bg ca cs de en es fi fr he hu it nl no pl pt ru sl sv tr",
  vi: "de en eo es fr it ru",
  zh: "bg de en fi he it ms nl sv uk vi",
};

/** Sources whose one model in the catalogue is opus-mt-SOURCE-en. */
export const INTO_ENGLISH_ONLY = `
  az bi bn ceb cy ee fj ga gv ha hi hil ho ht hy ig ilo ka kg kj kl lg ln lu mg mh ml mr mt ng nso ny om pa pap rn
  rw sg sm sn sq ss st ti tl tn to tpi ts ur ve wa xh yo`;

/** Where there is no plain pair: the name after "opus-mt-", then the sources and targets that it is picked for. */
export const OTHER_MODELS: readonly (readonly [string, string, string])[] = [
  ["tc-big-en-pt", "en", "pt"],
  ["tc-big-en-tr", "en", "tr"],
  ["tc-big-en-lt", "en", "lt"],
  ["tc-big-en-lv", "en", "lv"],
  ["tc-big-en-gmq", "en", "nb nn"],
  ["tc-base-en-sh", "en", "bs hr sr sr-Latn"],
  ["en-zlw", "en", "pl"],
  ["en-zls", "en", "sl"],
  ["en-zle", "en", "be"],
  ["ROMANCE-en", "pt ro", "en"],
  ["tc-big-el-en", "el", "en"],
  ["tc-big-he-en", "he", "en"],
  ["tc-big-lt-en", "lt", "en"],
  ["tc-big-gmq-en", "nb nn", "en"],
  ["tc-big-zls-en", "bs hr sl sr sr-Latn", "en"],
  ["tc-big-zle-en", "be", "en"],
];

/** These, and all whose names begin "tc-", are under CC BY 4.0. The others are under Apache 2.0. */
export const UNDER_CC_BY = ["en-de", "ru-en", "zh-en"];
