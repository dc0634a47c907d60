// Draws the demo's corpus: random sentences, each put into English and into German.
import { Random } from "../src/base/random.ts";
import { inEnglish } from "./english.ts";
import { inGerman } from "./german.ts";
import {
  ADJECTIVES,
  ADVERBS,
  BECAUSE,
  type Kind,
  MODALS,
  NOUNS,
  PLACES,
  PRONOUNS,
  type Pronoun,
  REPORTING_VERBS,
  THAT,
  VERBS,
  WHEN,
} from "./lexicon.ts";
import type { Clause, NounPhrase, Sentence } from "./sentence.ts";

const MIN_WORDS = 4;
const MAX_WORDS = 14;

/** Pairs whose English sides all differ, so that any slice of them is unseen in the rest. */
export function generatePairs(count: number, seed: number): [english: string, german: string][] {
  const random = new Random(seed);
  const pairs = new Map<string, string>();
  while (pairs.size < count) {
    const sentence = drawSentence(random);
    const [english, german] = [inEnglish(sentence), inGerman(sentence)];
    if (fits(english) && fits(german) && !repeatsItself(sentence)) pairs.set(english, german);
  }
  // Short sentences are few, so the early draws use them up. Shuffling makes every slice alike.
  return random.shuffle([...pairs]);
}

function fits(text: string): boolean {
  const words = text.split(" ").length;
  return words >= MIN_WORDS && words <= MAX_WORDS;
}

/** Rules out "The dog follows the dog" and "We play because we play". */
function repeatsItself(sentence: Sentence): boolean {
  const clauses = "subordinate" in sentence ? [sentence.main, sentence.subordinate] : [sentence.main];
  const phrases = clauses.flatMap((clause) => [clause.subject, clause.dative, clause.accusative, clause.companion]);
  const nouns = phrases.flatMap((phrase) => (phrase && "noun" in phrase ? [phrase.noun] : []));
  const words = [...nouns, ...clauses.map((clause) => clause.verb)];
  return new Set(words).size < words.length;
}

function drawSentence(random: Random): Sentence {
  return random.pick<(random: Random) => Sentence>([
    () => ({ form: "statement", main: drawClause(random) }),
    () => ({ form: "statement", main: drawClause(random) }),
    () => ({ form: "question", main: drawClause(random) }),
    () => ({ form: "adverbFirst", main: drawClause(random), adverb: random.pick(ADVERBS) }),
    drawReport,
    drawTwoClauses,
    drawTwoClauses,
  ])(random);
}

function drawReport(random: Random): Sentence {
  const verb = random.pick(REPORTING_VERBS);
  const main: Clause = { subject: drawSubject(random, verb.subjects), verb, tense: "present" };
  return { form: "subordinateLast", main, conjunction: THAT, subordinate: drawClause(random) };
}

function drawTwoClauses(random: Random): Sentence {
  const conjunction = random.pick([BECAUSE, WHEN]);
  // Of the past, "when" may be "wenn" or "als".
  const allowPerfect = conjunction !== WHEN;
  return {
    form: random.pick(["subordinateFirst", "subordinateLast"] as const),
    main: drawClause(random, allowPerfect),
    conjunction,
    subordinate: drawClause(random, allowPerfect),
  };
}

function drawClause(random: Random, allowPerfect = true): Clause {
  const verb = random.pick(VERBS);
  const intransitive = !verb.dative && !verb.accusative;
  const dative = verb.dative && drawNounPhrase(random, verb.dative);
  return {
    subject: drawSubject(random, verb.subjects),
    verb,
    tense: random.pick(["present", "present", random.pick(MODALS), allowPerfect ? "perfect" : "present"] as const),
    // An indefinite recipient would sound better after the accusative, and the order is fixed.
    dative: dative && verb.accusative ? { ...dative, definite: true } : dative,
    accusative: verb.accusative && drawNounPhrase(random, verb.accusative),
    companion: verb.companions && random.next() < 0.6 ? drawNounPhrase(random, verb.companions) : undefined,
    place: intransitive && random.next() < 0.6 ? random.pick(PLACES) : undefined,
  };
}

function drawSubject(random: Random, kinds: readonly Kind[]): NounPhrase | Pronoun {
  return kinds.includes("person") && random.next() < 0.3 ? random.pick(PRONOUNS) : drawNounPhrase(random, kinds);
}

function drawNounPhrase(random: Random, kinds: readonly Kind[]): NounPhrase {
  const noun = random.pick(NOUNS.filter(({ kind }) => kinds.includes(kind)));
  const adjectives = ADJECTIVES.filter(({ describes }) => describes.includes(noun.kind));
  return {
    noun,
    plural: random.next() < 0.3,
    definite: random.next() < 0.65,
    adjective: random.next() < 0.35 ? random.pick(adjectives) : undefined,
  };
}
