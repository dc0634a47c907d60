/** When a full stop ends no sentence. Words are given without their last stop. */

interface Abbreviations {
  /** Something always follows these: "Dr. Weber". */
  readonly leading: string;
  /** These may end a sentence as well: "and so on, etc. He left." */
  readonly closing: string;
  /** Words that mostly have a capital because they start a sentence. */
  readonly starters: string;
}

const BY_LANGUAGE: Readonly<Record<string, Abbreviations>> = {
  en: {
    leading:
      "Mr Mrs Ms Mx Dr Prof Rev Hon Gen Col Lt Sgt Capt Gov Sen Rep Pres Mt Messrs e.g i.e cf vs viz approx incl",
    closing: "etc Inc Ltd Co Corp Bros Jr Sr St Ave Blvd Rd Dept Univ Ft al est govt Mon Tue Thu Fri Calif Fla Mass",
    starters:
      "A After All An And Are As At But Can Did Do Does For He Her His How However I If In Is It Its Let My No Now On " +
      "Our Please She So That The Their Then There These They This Those We What When Where Who Why Yes You Your",
  },
  de: {
    leading: "Dr Prof Hr Hrn Fr Frl Dipl Ing St bzw ca vgl ggf evtl inkl exkl zzgl sog bspw geb gem z.B d.h z.T i.d.R",
    closing: "usw etc Str Mio Mrd Tsd Jh Jhd Chr Std Min Tel Co ff",
    starters:
      "Aber Als Am Auch Bei Bitte Da Danach Dann Das Der Die Dies Diese Doch Du Ein Eine Er Es Ich Ihr Im In Ja Mit " +
      "Nach Nein Sie So Und Warum Was Wenn Wer Wie Wir Wo",
  },
  fr: {
    leading: "M MM Mme Mmes Mlle Me Mgr Dr Pr St Ste cf env av bd ex c.-à-d",
    closing: "etc Cie apr J.-C tél",
    starters: "Au C Ce Cela Cette Dans Elle Elles En Et Il Ils J Je L La Le Les Mais Nous On Puis Tu Un Une Vous",
  },
  es: {
    leading: "Sr Sra Srta Sres Dr Dra Dña Prof Lic Ing Gral Sto Sta Av Avda aprox ej EE",
    closing: "etc Ud Uds Vd Vds UU Cía tel",
    starters: "El Ella Ellos En Es Esta Este Esto La Las Los Luego No Pero Se Un Una Y Yo Él",
  },
  it: {
    leading: "Sig Sigg Sig.ra Dott Dott.ssa Prof Prof.ssa Avv Ing Arch Geom On Egr Gent cfr es ca",
    closing: "ecc etc tel",
    starters: "E Gli I Il In Io L La Le Lei Lo Lui Ma Noi Non Poi Questo Un Una È",
  },
  pt: {
    leading: "Sr Sra Srta Dr Dra Prof Profa Eng Exmo Exma Sto Sta Av aprox ex",
    closing: "etc Ltda Cia tel",
    starters: "A As Depois E Ela Ele Eles Em Eu Isso Mas Não Nós O Os Um Uma",
  },
  nl: {
    leading: "dhr mevr mw dr drs mr ir ing prof St bijv bv ca o.a d.w.z t.o.v i.p.v m.b.t",
    closing: "enz etc jl tel",
    starters: "Dat De Dit Een En Er Het Hij Ik In Je Maar We Wij Ze Zij",
  },
  pl: {
    leading: "dr prof mgr inż ks św gen ul al pl np tzw tj tzn m.in ok",
    closing: "itd itp r w tys godz",
    starters: "A Ale Czy Ja Jest My Na Nie On Ona Oni Potem To W",
  },
  cs: {
    leading: "Ing Mgr Bc MUDr JUDr PhDr doc prof sv např tzv tj tzn resp ul",
    closing: "atd apod aj tis",
    starters: "A Ale Je Já My Na On Ona Pak To V",
  },
  sv: {
    leading: "dr prof t.ex bl.a dvs s.k ca kl",
    closing: "osv etc kr",
    starters: "De Den Det Du En Ett Han Hon I Jag Men Och Vi",
  },
  da: {
    leading: "hr dr prof f.eks bl.a dvs ca kl pga",
    closing: "osv etc mv kr",
    starters: "De Den Der Det Du En Et Han Hun I Jeg Men Og Vi",
  },
  ru: {
    leading: "проф акад тов им ул пр св см напр т.е т.к т.н",
    closing: "г гг в вв др руб тыс д",
    starters: "А В Вы И Мы На Но Он Она Они Потом Ты Это Я",
  },
};

/** These are abbreviations only before a number: "No. 5", but "No. I won't." */
const BEFORE_NUMBERS = new Set(
  (
    "no nos nr n núm fig abb tab vol bd p pp s pág pag blz str стр рис art abs ch chap kap cap sec tel ext ref " +
    "jan feb mar apr jun jul aug sep sept oct okt nov dec dez"
  ).split(" "),
);

/** Languages in which "3." means "third". */
const DOTTED_ORDINALS = new Set("de da no nb nn fi et is cs sk pl sl hr bs sr hu lv tr".split(" "));

/** Tells whether a full stop between two words ends a sentence. */
export type EndsSentence = (before: string, after: string) => boolean;

const tests = new Map<string | undefined, EndsSentence>();

/** A language without a list of its own gets all the lists. */
export function fullStopsOf(language: string | undefined): EndsSentence {
  const made = tests.get(language);
  if (made) return made;
  const lists = language && Object.hasOwn(BY_LANGUAGE, language) ? [BY_LANGUAGE[language]] : Object.values(BY_LANGUAGE);
  const [leading, closing, starters] = (["leading", "closing", "starters"] as const).map((part) => {
    const words = lists.flatMap((list) => list[part].split(" "));
    return new Set([...words, ...words.map((word) => word.toUpperCase())]);
  });
  const ordinals = language === undefined || DOTTED_ORDINALS.has(language);

  const test: EndsSentence = (before, after) => {
    // "Approx." starts a sentence, and "dr. weber" is how people chat.
    const forms = [before, before.toLowerCase(), ...(/^\p{Ll}/u.test(after) ? [before.toUpperCase()] : [])];
    if (forms.some((form) => leading.has(form))) return false;
    if (/^\d/.test(after) && BEFORE_NUMBERS.has(before.toLowerCase())) return false;
    const mayGoOn =
      forms.some((form) => closing.has(form)) ||
      /^(\p{L}{1,2}\.)*\p{L}$|^Ph\.D$/u.test(before) ||
      (ordinals && /^(\d\d?\.)?\d\d?$/.test(before));
    return !mayGoOn || starters.has(after);
  };
  tests.set(language, test);
  return test;
}
