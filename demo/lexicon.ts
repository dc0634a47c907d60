// The words of the demo's grammar. They are chosen so that an English sentence has just one translation.

export type Gender = "masculine" | "feminine" | "neuter";

/** What a noun stands for, which decides the verbs and adjectives that it goes with. */
export type Kind = "person" | "animal" | "food" | "text" | "item" | "opening";

/** No noun here is weak (der Junge, den Jungen): only the dative plural adds an ending. */
export interface Noun {
  readonly kind: Kind;
  readonly gender: Gender;
  readonly english: readonly [singular: string, plural: string];
  readonly german: readonly [singular: string, plural: string];
}

/** The subjects that a verb tells apart: I; he, she, it; we, they. */
export type Agreement = "first" | "third" | "plural";

export interface Word {
  readonly english: string;
  readonly german: string;
}

export interface Pronoun extends Word {
  readonly agreement: Agreement;
}

/** The German is the stem, without an ending. */
export interface Adjective extends Word {
  readonly describes: readonly Kind[];
}

/** The present tense. For a main verb, the plural is also the infinitive. */
export type Conjugation = Readonly<Record<Agreement, string>>;

export interface Forms {
  readonly english: Conjugation;
  readonly german: Conjugation;
}

export interface Verb extends Forms {
  readonly participle: Word;
  readonly subjects: readonly Kind[];
  /** The kinds of object that it takes in each German case. With neither, it is intransitive. */
  readonly dative?: readonly Kind[];
  readonly accusative?: readonly Kind[];
  /** The kinds that may follow "with". */
  readonly companions?: readonly Kind[];
  /** Forms the perfect with "sein" in place of "haben". */
  readonly takesSein?: boolean;
}

function noun(kind: Kind, english: string, german: string): Noun {
  const [englishSingular, englishPlural] = english.split(" ");
  const [article, germanSingular, germanPlural] = german.split(" ");
  const gender = article === "der" ? "masculine" : article === "die" ? "feminine" : "neuter";
  return { kind, gender, english: [englishSingular, englishPlural], german: [germanSingular, germanPlural] };
}

/** From forms in the order "I, he, we". */
function conjugation(forms: string): Conjugation {
  const [first, third, plural] = forms.split(", ");
  return { first, third, plural };
}

/** From "see sees seen" and "sehe sieht sehen gesehen". */
function verb(english: string, german: string, frame: Omit<Verb, keyof Forms | "participle">): Verb {
  const [base, englishThird, englishParticiple] = english.split(" ");
  const [first, third, plural, germanParticiple] = german.split(" ");
  return {
    english: { first: base, third: englishThird, plural: base },
    german: { first, third, plural },
    participle: { english: englishParticiple, german: germanParticiple },
    ...frame,
  };
}

const PEOPLE: readonly Kind[] = ["person"];
const ANIMATE: readonly Kind[] = ["person", "animal"];
const PORTABLE: readonly Kind[] = ["food", "text", "item"];

export const NOUNS: readonly Noun[] = [
  noun("person", "man men", "der Mann Männer"),
  noun("person", "woman women", "die Frau Frauen"),
  noun("person", "child children", "das Kind Kinder"),
  noun("person", "girl girls", "das Mädchen Mädchen"),
  noun("person", "teacher teachers", "der Lehrer Lehrer"),
  noun("person", "king kings", "der König Könige"),
  noun("person", "queen queens", "die Königin Königinnen"),
  noun("animal", "dog dogs", "der Hund Hunde"),
  noun("animal", "cat cats", "die Katze Katzen"),
  noun("animal", "horse horses", "das Pferd Pferde"),
  noun("food", "apple apples", "der Apfel Äpfel"),
  noun("food", "carrot carrots", "die Karotte Karotten"),
  noun("food", "egg eggs", "das Ei Eier"),
  noun("text", "letter letters", "der Brief Briefe"),
  noun("text", "story stories", "die Geschichte Geschichten"),
  noun("text", "book books", "das Buch Bücher"),
  noun("item", "ball balls", "der Ball Bälle"),
  noun("item", "bag bags", "die Tasche Taschen"),
  noun("opening", "door doors", "die Tür Türen"),
  noun("opening", "window windows", "das Fenster Fenster"),
];

/** No "you", which has three translations. */
export const PRONOUNS: readonly Pronoun[] = [
  { english: "I", german: "ich", agreement: "first" },
  { english: "he", german: "er", agreement: "third" },
  { english: "she", german: "sie", agreement: "third" },
  { english: "we", german: "wir", agreement: "plural" },
  { english: "they", german: "sie", agreement: "plural" },
];

export const ADJECTIVES: readonly Adjective[] = [
  { english: "old", german: "alt", describes: ["person", "animal", "text", "item", "opening"] },
  { english: "tired", german: "müd", describes: ANIMATE },
  { english: "friendly", german: "freundlich", describes: ANIMATE },
  { english: "small", german: "klein", describes: ["animal", "food", "item", "opening"] },
  { english: "black", german: "schwarz", describes: ["animal", "item"] },
  { english: "fresh", german: "frisch", describes: ["food"] },
  { english: "new", german: "neu", describes: ["text", "item", "opening"] },
  { english: "long", german: "lang", describes: ["text"] },
];

export const VERBS: readonly Verb[] = [
  verb("sleep sleeps slept", "schlafe schläft schlafen geschlafen", { subjects: ANIMATE }),
  verb("play plays played", "spiele spielt spielen gespielt", { subjects: ANIMATE, companions: [...ANIMATE, "item"] }),
  verb("work works worked", "arbeite arbeitet arbeiten gearbeitet", { subjects: PEOPLE, companions: PEOPLE }),
  verb("see sees seen", "sehe sieht sehen gesehen", { subjects: ANIMATE, accusative: [...ANIMATE, "item"] }),
  verb("find finds found", "finde findet finden gefunden", { subjects: ANIMATE, accusative: ["food", "item"] }),
  verb("buy buys bought", "kaufe kauft kaufen gekauft", { subjects: PEOPLE, accusative: ["animal", "food", "item"] }),
  // The subject decides between these two.
  verb("eat eats eaten", "esse isst essen gegessen", { subjects: PEOPLE, accusative: ["food"] }),
  verb("eat eats eaten", "fresse frisst fressen gefressen", { subjects: ["animal"], accusative: ["food"] }),
  verb("read reads read", "lese liest lesen gelesen", { subjects: PEOPLE, accusative: ["text"] }),
  verb("write writes written", "schreibe schreibt schreiben geschrieben", { subjects: PEOPLE, accusative: ["text"] }),
  verb("open opens opened", "öffne öffnet öffnen geöffnet", { subjects: PEOPLE, accusative: ["opening"] }),
  verb("help helps helped", "helfe hilft helfen geholfen", { subjects: PEOPLE, dative: ANIMATE }),
  verb("follow follows followed", "folge folgt folgen gefolgt", {
    subjects: ANIMATE,
    dative: ANIMATE,
    takesSein: true,
  }),
  verb("give gives given", "gebe gibt geben gegeben", { subjects: PEOPLE, dative: PEOPLE, accusative: PORTABLE }),
  verb("show shows shown", "zeige zeigt zeigen gezeigt", { subjects: PEOPLE, dative: PEOPLE, accusative: PORTABLE }),
];

/** Verbs that introduce a clause with "that". */
export const REPORTING_VERBS: readonly Verb[] = [
  verb("say says said", "sage sagt sagen gesagt", { subjects: PEOPLE }),
  verb("know knows known", "weiß weiß wissen gewusst", { subjects: PEOPLE }),
];

/** "Want to" is a modal in German only: in English it asks questions with "do", like any verb. */
export interface Modal extends Forms {
  readonly needsDo: boolean;
}

export const MODALS: readonly Modal[] = [
  { english: conjugation("can, can, can"), german: conjugation("kann, kann, können"), needsDo: false },
  { english: conjugation("must, must, must"), german: conjugation("muss, muss, müssen"), needsDo: false },
  { english: conjugation("want to, wants to, want to"), german: conjugation("will, will, wollen"), needsDo: true },
];

export const DO = conjugation("do, does, do");
export const HAVE = conjugation("have, has, have");
export const HABEN = conjugation("habe, hat, haben");
export const SEIN = conjugation("bin, ist, sind");

export const PLACES: readonly Word[] = [
  { english: "in the garden", german: "im Garten" },
  { english: "in the park", german: "im Park" },
  { english: "behind the house", german: "hinter dem Haus" },
];

export const ADVERBS: readonly Word[] = [
  { english: "today", german: "heute" },
  { english: "now", german: "jetzt" },
  { english: "perhaps", german: "vielleicht" },
];

export const BECAUSE: Word = { english: "because", german: "weil" };
export const THAT: Word = { english: "that", german: "dass" };
export const WHEN: Word = { english: "when", german: "wenn" };
