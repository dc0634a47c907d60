/** How the words of each language inflect, as far as a glossary needs it. All is in small letters. */

/**
 * - `plural`: the plural of such a word. The first rule that fits gives it.
 * - `somePlural`: the plural of some such words, so it is recognised but never written.
 * - `singular`: another case, or an article.
 * - `anyNumber`: a form that does not show its number.
 * - `adjective`: agreement with a noun beside it.
 */
export type FormKind = "plural" | "somePlural" | "singular" | "anyNumber" | "adjective" | "verb";

/**
 * What the stem must end in, the dictionary's ending, and the endings that take its place. "¨" gives the stem an umlaut,
 * and "+" doubles its last letter.
 */
type Rule = readonly [kind: FormKind, stem: RegExp, ending: string, forms: string];

export interface Grammar {
  readonly rules: readonly Rule[];
  /** Words that only look like a form of another. */
  readonly unrelated?: RegExp;
  /** Words of which many take another plural than the rules give, so that theirs is a guess. */
  readonly unsure?: RegExp;
  readonly infinitive?: RegExp;
  /** A term's head is the part before such a word, which keeps its own form. */
  readonly linking?: RegExp;
  /** Whether all the words of the head take the plural, or its last alone. Otherwise only single words get one. */
  readonly pluralOn?: "all" | "last";
}

/** A shorter stem is more often chance than kin. */
const ANY = /.../;
const WHOLE = /^$/;
/** Joins long lists. */
const endingIn = (...lists: string[]): RegExp => new RegExp(`(?:${lists.join("|")})$`);

const irregular = (pairs: string): Rule[] =>
  pairs.split(" ").map((pair) => ["plural", WHOLE, pair.split(">")[0], pair.split(">")[1]]);

const ENGLISH: Grammar = {
  rules: [
    ...irregular("child>children person>people mouse>mice foot>feet tooth>teeth goose>geese ox>oxen quiz>quizzes"),
    ["plural", /^(?!(hu|ger|ro|sha|talis|o|a|ra|cai)$)/, "man", "men"],
    ["plural", /(kni|wi|^li)$/, "fe", "ves"],
    ["plural", /(el|al|ol|lea|loa|thie|scar)$/, "f", "ves"],
    ["plural", /(ys|es|os|ris|ps|^ax)$/, "is", "es"],
    ["plural", /(criteri|phenomen)$/, "on", "a"],
    ["plural", /(radi|nucle|stimul|fung|cact|alumn|foc)$/, "us", "i"],
    ["plural", /(bacteri|curricul|spectr|strat|maxim|minim|errat)$/, "um", "a"],
    ["plural", /(matr|append)$/, "ix", "ices"],
    ["plural", /(vert|ind|vort)$/, "ex", "ices"],
    ["plural", /(nov|nebul|larv|vertebr)$/, "a", "ae"],
    ["plural", /([^aeiou]|qu)$/, "y", "ies"],
    ["plural", /(..[sxz]|.[cs]h|^(her|ech|potat|tomat|vet)o)$/, "", "es"],
    ["plural", /.[^s]$/, "", "s"],
    ["somePlural", /..o$/, "", "es"],
    ["somePlural", /(formul|antenn|schem)$/, "a", "ae ata"],
    // "hoped" is from "hope", since "hop" would double its p.
    ["verb", /^(?![^aeiou]*[aeiou][^aeiouwxy]$)..+[^e]$/, "", "ed ing"],
    ["verb", /[aeiou][^aeiouwxy]$/, "", "+ed +ing"],
    ["verb", /..$/, "e", "ed ing"],
    ["verb", /[^aeiou]$/, "y", "ied"],
  ],
  unrelated: new RegExp(
    "^(news|goods|means|series|species|lens|canvas|customs|odds|thanks|besides|savings|earnings|premises|sometimes|" +
      "its|his|hers|has|was|does|this|thus|yes|bus|gas|plus|mars|bias|alias|atlas|chaos|pants|shorts|mathematics|" +
      "physics|economics|politics|electronics|analytics|logistics|ethics|genetics|mechanics|woods|leaves|lives)$",
  ),
  unsure: /([^aeiou]o|[^aeiou]us|[^f]f|[ei]x)$/,
  linking: /^(of|in|at|on|for|to|by)$/,
  pluralOn: "last",
};

const GERMAN: Grammar = {
  rules: [
    ["plural", /(dat|zentr|muse|alb|[rd]i)$/, "um", "en"],
    ["plural", /pflicht$/, "", "en"],
    ["plural", /(button|karton|start|chart)$/, "", "s"],
    ["plural", /(^|[ns])grad$/, "", "e"],
    ["plural", endingIn("haus|buch|blatt|land|loch|dach|fach|schloss|glas|amt|wald|rand|rad|mann|dorf|tum"), "", "¨er"],
    ["plural", endingIn("kind|bild|feld|lied|licht|kleid|brett|geld|schild|nest|gesicht|^ei"), "", "er"],
    [
      "plural",
      endingIn(
        "korb|satz|platz|trag|gang|fall|lauf|kauf|raum|baum|stand|wand|hand|stadt|kraft|kunft|zug|fluss|schluss",
        "druck|wurf|schlag|plan|kopf|knopf|topf|stuhl|schrank|block|kanal|arzt|gast|ton|sohn|hof|maus|nacht|sprung",
      ),
      "",
      "¨e",
    ],
    ["plural", endingIn("apfel|vogel|garten|laden|boden|mantel|vater|bruder|tochter|hafen|kasten|schaden"), "", "¨"],
    ["plural", endingIn("nummer|regel|formel|klammer|kammer|tafel|nadel|insel|kartoffel|schwester|steuer"), "", "n"],
    [
      "plural",
      endingIn(
        "ung|heit|keit|schaft|ion|tät|tur|ik|enz|[lrt]ei|tor|[^l]ist|[dinr]ent",
        "zeit|zahl|schrift|nachricht|ansicht|arbeit|antwort|fahrt|art|tür|uhr|frau|bahn|person|mensch|bett|form|welt",
      ),
      "",
      "en",
    ],
    ["plural", /(er|und|ent|ist|tor)in$/, "", "nen"],
    ["plural", /(nis|bus)$/, "", "se"],
    ["plural", /(kont|risik)$/, "o", "en"],
    ["plural", /(firm|them)$/, "a", "en"],
    ["plural", /(^ge.+e|e[lnr]|lein)$/, "", ""],
    ["plural", /..[^e]e$/, "", "n"],
    ["plural", /([^e]i|[aoy]|team|link|app|job|chat|account|ticket|test|tipp|shop|mail)$/, "", "s"],
    [
      "plural",
      endingIn(
        "ling|ig|ment|[kmr]at|eur|ekt|ukt|hund|tag|jahr|teil|stück|spiel|ziel|werk|zeug|preis|weis|schein|stein|stern",
        "punkt|brief|bericht|bereich|gerät|paket|system|programm|profil|tisch|weg|wert|schritt|griff|dienst|termin",
      ),
      "",
      "e",
    ],
    ["somePlural", /..[^e]$/, "", "e en ¨e ¨en ¨er ¨ern"],
    ["somePlural", /(e|e[lr])$/, "", "n ¨n"],
    ["somePlural", /(kind|bild|feld|lied|licht|kleid|brett|geld|schild)$/, "", "ern"],
    ["somePlural", /(nis|bus)$/, "", "sen"],
    ["somePlural", ANY, "um", "en"],
    ["singular", ANY, "", "s es"],
    ...["", "e", "er", "es"].map((ending): Rule => ["adjective", ANY, ending, "e er es en em"]),
    ["verb", ANY, "en", "e t st et te ten ete eten"],
    ["verb", /.e[lr]$/, "n", "e t st te ten"],
  ],
  // Loan words, nouns whose gender decides, and words that only end like a listed one.
  unsure: endingIn(
    "(?<!firm|them)a|(?<!kont|risik)o|[^e]i|[^stx]ion|[dinr]ent|tor|[^l]ist|[kmr]at|[^eu]ment|gement",
    "ce|kie|[ar]ge(?<!lage|frage|sage)|ate|ure|ode|ine|ile|ame|[^y][ao]se|ore|site|ive",
    "(?<!regel|formel|apfel|artikel|titel|mittel|schlüssel)el|(ff|au|eu|ei|[au]tt|ed)er(?<!steuer)",
    "[bt]rand|grad|(?<!but|kar)ton",
  ),
  infinitive: /^[a-zäöüß]+(en|eln|ern)$/,
};

/** The languages whose verbs and adjectives end alike. */
const IBERIAN: Rule[] = [
  ["adjective", ANY, "o", "a as"],
  ["verb", ANY, "ar", "a an am e en em o ó ou ado ada ados adas ando"],
  ["verb", ANY, "er", "e en em a o ió eu ido ida idos idas"],
  ["verb", ANY, "ir", "e en em a o ió iu ido ida idos idas"],
];

const SLAVIC = (declensions: Record<string, string>): Grammar => ({
  rules: Object.entries(declensions).map(([ending, forms]) => ["anyNumber", ANY, ending, forms]),
});

const SCANDINAVIAN: Grammar = {
  rules: [
    ["singular", ANY, "", "en et ens ets"],
    ["singular", /..[ae]$/, "", "n t"],
    ["somePlural", ANY, "", "ar er arna erna ene erne"],
    ["somePlural", ANY, "a", "or orna"],
    ["somePlural", ANY, "e", "ar arna er ene erne"],
  ],
};

/** They end as infinitives do. */
const FRENCH_NOUNS = [
  "usager|passager|messager|danger|étranger|boulanger|berger|verger|boucher|rocher|plancher|clocher|loyer|foyer",
  "conseiller|oreiller|dîner|déjeuner|papier|pompier|équipier|greffier|hiver|enfer|cancer|laser|poster|manager",
  "leader|cluster|container|plaisir|désir|loisir|avenir|souvenir|soupir|éclair",
];

export const GRAMMARS: Readonly<Record<string, Grammar | undefined>> = {
  en: ENGLISH,
  de: GERMAN,
  fr: {
    rules: [
      ...irregular("œil>yeux ciel>cieux travail>travaux pneu>pneus bleu>bleus festival>festivals"),
      ["plural", /[sxz]$/, "", ""],
      ["plural", /(au|eu|bijou|caillou|chou|genou|hibou)$/, "", "x"],
      ["plural", /..$/, "al", "aux"],
      ["plural", ANY, "", "s"],
      ["adjective", ANY, "", "e es +e +es"],
      ["adjective", ANY, "f", "ve ves"],
      ["verb", ANY, "er", "e es ent ez ons é ée és ées ait aient ant era"],
      ["verb", ANY, "ir", "i is it ie ies issez issent"],
    ],
    unsure: /(ail|[^n]al|-.+)$/,
    unrelated: /^(cours|fois|mois|fonds|vers|sens|dans|sous|mais|tiers|temps|fils|puis|pois)$/,
    infinitive: new RegExp(`^(?!(${FRENCH_NOUNS.join("|")})$)\\p{Ll}{2,}([^i]er|[fp]ier|[^o]ir)$`, "u"),
    linking: /^(de|d|du|des|à|au|aux|en|pour|par|sans|sur)$/,
    pluralOn: "all",
  },
  es: {
    rules: [
      ...["ón>ones", "án>anes", "én>enes", "ín>ines", "és>eses", "z>ces"].map(
        (pair): Rule => ["plural", /.$/, pair.split(">")[0], pair.split(">")[1]],
      ),
      ...irregular("imagen>imágenes orden>órdenes margen>márgenes examen>exámenes volumen>volúmenes país>países"),
      ["plural", /..[aeiou][sx]$/, "", ""],
      ["plural", /.[dljnrsy]$/, "", "es"],
      ["plural", ANY, "", "s"],
      ...IBERIAN,
    ],
    unsure: /([^aeioudlnrsxzáéó]|[^óáéí]n|[áéíóú].*er|-.+)$/,
    infinitive: /^\p{Ll}{3,}[aei]r$/u,
    linking: /^(de|del|a|al|en|para|por|con|sin)$/,
    pluralOn: "all",
  },
  pt: {
    rules: [
      ...irregular("mão>mãos pão>pães cão>cães irmão>irmãos cidadão>cidadãos alemão>alemães órgão>órgãos"),
      ["plural", /..$/, "ão", "ões"],
      ["plural", /.[au]$/, "l", "is"],
      ["plural", /[áíó]v$/, "el", "eis"],
      ["plural", /..$/, "el", "éis"],
      ["plural", /..$/, "ol", "óis"],
      ["plural", /..$/, "il", "is"],
      ["plural", /..$/, "m", "ns"],
      ["plural", /..[rz]$/, "", "es"],
      ["plural", /..[^s]$/, "", "s"],
      ["somePlural", /..$/, "ês", "eses"],
      ...IBERIAN,
    ],
    unsure: /([^çs]ão|il|x|-.+)$/,
    infinitive: /^\p{Ll}{3,}[aei]r$/u,
    linking: /^(de|d[ao]s?|a|em|n[ao]|para|por|com|sem)$/,
    pluralOn: "all",
  },
  it: {
    rules: [
      ...irregular("uomo>uomini uovo>uova"),
      ["plural", /([^aeio]|^foto|^auto|^video|^file)$/, "", ""],
      ["plural", /(em|amm|ist)$/, "a", "i"],
      ["plural", /.[cg]$/, "a", "he"],
      ["plural", /.i[c]$/, "o", "i"],
      ["plural", /.[cg]$/, "o", "hi"],
      ["plural", ANY, "io", "i"],
      ["plural", ANY, "o", "i"],
      ["plural", ANY, "e", "i"],
      ["plural", ANY, "a", "e"],
      ["adjective", ANY, "o", "a e"],
      ["verb", ANY, "are", "a ano o i ato ata ati ate ando"],
    ],
    unsure: /([cg]o|[cg]ia|ma|ie|ware|-.+)$/,
    infinitive: /^\p{Ll}{3,}[aei]re$/u,
    linking: /^(di|d|del\w*|dei|degli|da|a|al\w*|in|per|con|su)$/,
    pluralOn: "all",
  },
  nl: {
    rules: [
      ["plural", /..$/, "heid", "heden"],
      ["plural", /..(e[lmnr]|je|ie)$/, "", "s"],
      ["plural", /..ing$/, "", "en"],
      ["somePlural", ANY, "", "s en +en"],
      ["somePlural", /..e$/, "", "n"],
      ["somePlural", /..$/, "f", "ven"],
      ["somePlural", /..$/, "s", "zen"],
      ...[..."aeou"].flatMap((vowel) =>
        [..."dgklmnprt"].map((last): Rule => ["somePlural", /.$/, vowel + vowel + last, `${vowel + last}en`]),
      ),
      ["adjective", ANY, "", "e +e"],
    ],
    unsure: /(ie|el|[aeio]er|[eio]e[mn])$/,
  },
  ro: {
    rules: [
      ["singular", ANY, "", "ul ului"],
      ["singular", /..u$/, "", "l lui"],
      ["singular", ANY, "ă", "a ei ii"],
      ["singular", ANY, "e", "a ea ele ei ii"],
      ["somePlural", /..[^aăeiu]$/, "", "e ele elor i ii ilor uri urile urilor"],
      ...["ă", "e", "u"].map((ending): Rule => ["somePlural", ANY, ending, "e ele elor i ii ile ilor"]),
      ["adjective", ANY, "", "ă"],
    ],
  },
  sv: SCANDINAVIAN,
  da: SCANDINAVIAN,
  nb: SCANDINAVIAN,
  no: SCANDINAVIAN,
  pl: SLAVIC({ "": "a u owi em iem y i ów om ami ach", a: "y i ę ą om ami ach", o: "a u em om ami ach" }),
  cs: SLAVIC({ "": "u e ě em y ů ům ech", a: "y u ou ě ám ách ami", o: "a u em ům ech y" }),
  ru: SLAVIC({
    ...{ "": "а у ом е ы и ов ам ами ах", а: "ы и е у ой ам ами ах", о: "а у ом е ам ами ах" },
    ...{ я: "и е ю ей й ям ями ях", е: "я ю ем и й ям ями ях", ь: "я ю ем е и ей ью ям ями ях" },
    ...{ ый: "ого ому ым ом ая ой ую ое ые ых ыми", ая: "ой ую ые ых ым ыми" },
  }),
  uk: SLAVIC({ "": "а у ом і и ів ам ами ах", а: "и і у ою ам ами ах", я: "ї і ю єю ею ям ями ях" }),
};
