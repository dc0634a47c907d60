import { type Gender, HABEN, type Pronoun, SEIN } from "./lexicon.ts";
import { agreementOf, type Clause, capitalised, type NounPhrase, type Sentence, spaced } from "./sentence.ts";

type Case = "nominative" | "accusative" | "dative";
type Declension = Record<Case, Record<Gender | "plural", [article: string, adjectiveEnding: string]>>;

const DEFINITE: Declension = {
  nominative: { masculine: ["der", "e"], feminine: ["die", "e"], neuter: ["das", "e"], plural: ["die", "en"] },
  accusative: { masculine: ["den", "en"], feminine: ["die", "e"], neuter: ["das", "e"], plural: ["die", "en"] },
  dative: { masculine: ["dem", "en"], feminine: ["der", "en"], neuter: ["dem", "en"], plural: ["den", "en"] },
};

const INDEFINITE: Declension = {
  nominative: { masculine: ["ein", "er"], feminine: ["eine", "e"], neuter: ["ein", "es"], plural: ["", "e"] },
  accusative: { masculine: ["einen", "en"], feminine: ["eine", "e"], neuter: ["ein", "es"], plural: ["", "e"] },
  dative: { masculine: ["einem", "en"], feminine: ["einer", "en"], neuter: ["einem", "en"], plural: ["", "en"] },
};

export function inGerman(sentence: Sentence): string {
  return capitalised(wording(sentence));
}

/** In a statement the finite verb comes second, so whatever is put first sends the subject behind it. */
function wording(sentence: Sentence): string {
  const { main } = sentence;
  switch (sentence.form) {
    case "statement":
      return `${subjectFirst(main)}.`;
    case "question":
      return `${verbFirst(main)}?`;
    case "adverbFirst":
      return `${sentence.adverb.german} ${verbFirst(main)}.`;
    case "subordinateFirst":
      return `${sentence.conjunction.german} ${verbLast(sentence.subordinate)}, ${verbFirst(main)}.`;
    case "subordinateLast":
      return `${subjectFirst(main)}, ${sentence.conjunction.german} ${verbLast(sentence.subordinate)}.`;
  }
}

function subjectFirst(clause: Clause): string {
  const [finite, nonFinite] = verbs(clause);
  return spaced(phrase(clause.subject, "nominative"), finite, complements(clause), nonFinite);
}

function verbFirst(clause: Clause): string {
  const [finite, nonFinite] = verbs(clause);
  return spaced(finite, phrase(clause.subject, "nominative"), complements(clause), nonFinite);
}

function verbLast(clause: Clause): string {
  const [finite, nonFinite] = verbs(clause);
  return spaced(phrase(clause.subject, "nominative"), complements(clause), nonFinite, finite);
}

function verbs({ subject, verb, tense }: Clause): [finite: string, nonFinite?: string] {
  const agreement = agreementOf(subject);
  if (tense === "present") return [verb.german[agreement]];
  if (tense === "perfect") return [(verb.takesSein ? SEIN : HABEN)[agreement], verb.participle.german];
  return [tense.german[agreement], verb.german.plural];
}

function complements({ dative, accusative, companion, place }: Clause): string {
  return spaced(
    dative && phrase(dative, "dative"),
    accusative && phrase(accusative, "accusative"),
    companion && `mit ${phrase(companion, "dative")}`,
    place?.german,
  );
}

/** Pronouns are only ever subjects. */
function phrase(part: NounPhrase | Pronoun, grammaticalCase: Case): string {
  if ("agreement" in part) return part.german;
  const { noun, plural, definite, adjective } = part;
  const [article, ending] = (definite ? DEFINITE : INDEFINITE)[grammaticalCase][plural ? "plural" : noun.gender];
  const word = noun.german[plural ? 1 : 0];
  const addsN = plural && grammaticalCase === "dative" && !/[ns]$/.test(word);
  return spaced(article, adjective && adjective.german + ending, addsN ? `${word}n` : word);
}
