import { DO, HAVE, type Pronoun } from "./lexicon.ts";
import { agreementOf, type Clause, capitalised, type NounPhrase, type Sentence, spaced } from "./sentence.ts";

export function inEnglish(sentence: Sentence): string {
  return capitalised(wording(sentence));
}

function wording(sentence: Sentence): string {
  const { main } = sentence;
  switch (sentence.form) {
    case "statement":
      return `${statement(main)}.`;
    case "question":
      return `${question(main)}?`;
    case "adverbFirst":
      return `${sentence.adverb.english} ${statement(main)}.`;
    case "subordinateFirst":
      return `${sentence.conjunction.english} ${statement(sentence.subordinate)}, ${statement(main)}.`;
    case "subordinateLast":
      return `${statement(main)} ${sentence.conjunction.english} ${statement(sentence.subordinate)}.`;
  }
}

function statement(clause: Clause): string {
  return spaced(phrase(clause.subject), ...verbs(clause), complements(clause));
}

/** An auxiliary moves in front of the subject. A clause without one borrows "do". */
function question(clause: Clause): string {
  const { subject, tense } = clause;
  const [finite, nonFinite] = verbs(clause);
  if (tense === "present" || (tense !== "perfect" && tense.needsDo)) {
    const base = (tense === "present" ? clause.verb : tense).english.plural;
    return spaced(DO[agreementOf(subject)], phrase(subject), base, nonFinite, complements(clause));
  }
  return spaced(finite, phrase(subject), nonFinite, complements(clause));
}

function verbs({ subject, verb, tense }: Clause): [finite: string, nonFinite?: string] {
  const agreement = agreementOf(subject);
  if (tense === "present") return [verb.english[agreement]];
  if (tense === "perfect") return [HAVE[agreement], verb.participle.english];
  return [tense.english[agreement], verb.english.plural];
}

function complements({ dative, accusative, companion, place }: Clause): string {
  return spaced(
    dative && phrase(dative),
    accusative && phrase(accusative),
    companion && `with ${phrase(companion)}`,
    place?.english,
  );
}

function phrase(part: NounPhrase | Pronoun): string {
  if ("agreement" in part) return part.english;
  const words = spaced(part.adjective?.english, part.noun.english[part.plural ? 1 : 0]);
  if (part.definite) return `the ${words}`;
  if (part.plural) return words;
  return `${/^[aeiou]/.test(words) ? "an" : "a"} ${words}`;
}
