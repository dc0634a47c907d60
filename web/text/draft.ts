/** A translation as far as it has come, with the wordings that the user has picked. */
import type { ReplyAlternative, ReplySentence } from "../../src/serve/reply.ts";
import { needsNoSpaces } from "../../src/text/letters.ts";
import type { Warning } from "../../src/text/translation.ts";
import type { Job, Result } from "../provider.ts";
import type { Piece } from "./pieces.ts";

export type Wording = ReplyAlternative;

export interface Sentence {
  /** The same for as long as its source is, wherever that moves. */
  readonly key: string;
  readonly source: string;
  /** The place of its source in the text. */
  readonly start: number;
  readonly line: number;
  /** The one in use comes first. */
  readonly wordings: readonly Wording[];
}

/** A piece whose translation has yet to come. */
export interface Awaited {
  readonly awaited: string;
}

/** A string is what lies between sentences. */
export type Draft = readonly (string | Sentence | Awaited)[];

/** By a sentence's key: the texts of its wordings, in the order that picking has put them in. */
export type Picks = Readonly<Record<string, readonly string[]>>;

export const isSentence = (part: Draft[number]): part is Sentence => typeof part !== "string" && "wordings" in part;
export const isAwaited = (part: Draft[number]): part is Awaited => typeof part !== "string" && "awaited" in part;

export const textOf = (draft: Draft): string =>
  draft.map((part) => (isSentence(part) ? part.wordings[0].text : isAwaited(part) ? "" : part)).join("");

/** The picked wording changes places with the one in use. */
export function withPick(picks: Picks, { key, wordings }: Sentence, place: number): Picks {
  const texts = wordings.map(({ text }) => text);
  return { ...picks, [key]: texts.with(0, texts[place]).with(place, texts[0]) };
}

/** `more` are warnings that hold for every wording. */
function wordingsOf(sentence: ReplySentence, more: readonly Warning[], order: readonly string[] = []): Wording[] {
  const all = [sentence, ...sentence.alternatives].map(({ text, confidence, warnings }) => ({
    ...{ text, confidence },
    warnings: [...warnings, ...more],
  }));
  const texts = new Set([...order, ...all.map(({ text }) => text)]);
  return [...texts].flatMap((text) => all.find((wording) => wording.text === text) ?? []);
}

/** A piece that was copied with a warning counts as a sentence, so that it can be marked. */
function sentencesIn({ text, sentences, warnings }: Result, source: string): readonly ReplySentence[] {
  if (sentences.length > 0 || warnings.length === 0) return sentences;
  return [{ source, text, start: 0, confidence: 1, warnings: [], alternatives: [] }];
}

/** Those that are about something between its sentences. */
function strayWarnings({ sentences, warnings }: Result): Warning[] {
  const owned = new Set(sentences.flatMap((sentence) => sentence.warnings.map(({ message }) => message)));
  return warnings.filter(({ message }) => !owned.has(message));
}

export function draftOf(
  job: Job,
  pieces: readonly Piece[],
  resultOf: (text: string) => Result | undefined,
  picks: Picks,
): Draft {
  const draft: Draft[number][] = [];
  const seen = new Map<string, number>();

  function keyOf(source: string): string {
    seen.set(source, (seen.get(source) ?? 0) + 1);
    return `${job.source} ${job.target} ${seen.get(source)} ${source}`;
  }

  function add(piece: Piece, result: Result): void {
    let [written, read, line] = [0, 0, piece.line];
    for (const [i, sentence] of sentencesIn(result, piece.text).entries()) {
      const { source } = sentence;
      const at = Math.max(read, piece.text.indexOf(source, read));
      line += piece.text.slice(read, at).split("\n").length - 1;
      const key = keyOf(source);
      const wordings = wordingsOf(sentence, i === 0 ? strayWarnings(result) : [], picks[key]);
      draft.push(result.text.slice(written, sentence.start), { key, source, start: piece.start + at, line, wordings });
      [written, read] = [sentence.start + sentence.text.length, at + source.length];
    }
    draft.push(result.text.slice(written));
  }

  let taken = 0;
  let previous: Result | undefined;
  for (const piece of pieces) {
    // Chinese sentences have no space between them, and their English translations need one.
    const needsSpace = previous && !needsNoSpaces(previous.text.slice(-20));
    draft.push(job.text.slice(taken, piece.start) || (needsSpace ? " " : ""));
    previous = resultOf(piece.text);
    if (previous) add(piece, previous);
    else draft.push({ awaited: piece.text });
    taken = piece.start + piece.text.length;
  }
  return [...draft, job.text.slice(taken)].filter((part) => part !== "");
}
