// What a sentence says, apart from the language that it is said in.
import type { Adjective, Agreement, Modal, Noun, Pronoun, Verb, Word } from "./lexicon.ts";

export interface NounPhrase {
  readonly noun: Noun;
  readonly plural: boolean;
  readonly definite: boolean;
  readonly adjective?: Adjective;
}

export interface Clause {
  readonly subject: NounPhrase | Pronoun;
  readonly verb: Verb;
  readonly tense: "present" | "perfect" | Modal;
  readonly dative?: NounPhrase;
  readonly accusative?: NounPhrase;
  /** Follows "with". */
  readonly companion?: NounPhrase;
  readonly place?: Word;
}

export type Sentence =
  | { readonly form: "statement" | "question"; readonly main: Clause }
  | { readonly form: "adverbFirst"; readonly main: Clause; readonly adverb: Word }
  | {
      readonly form: "subordinateFirst" | "subordinateLast";
      readonly main: Clause;
      readonly conjunction: Word;
      readonly subordinate: Clause;
    };

export function agreementOf(subject: NounPhrase | Pronoun): Agreement {
  if ("agreement" in subject) return subject.agreement;
  return subject.plural ? "plural" : "third";
}

/** Joins the parts that are present. */
export function spaced(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(" ");
}

export function capitalised(text: string): string {
  return text[0].toUpperCase() + text.slice(1);
}
