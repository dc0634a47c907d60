/** The text of a run: the corpora, read and divided into training and validation pairs. */
import { createHash } from "node:crypto";
import { readCleanPairs } from "../corpus/clean.ts";
import type { Corpus, Languages, Pair } from "../corpus/corpus.ts";
import { Random } from "../random.ts";
import { counted } from "../wording.ts";

/** Held out: this share of the pairs, but at least a hundred (or a tenth) and at most a thousand. */
const HELD_OUT_SHARE = 0.02;
const FEWEST_PAIRS_TO_HOLD_OUT_FROM = 50;

export interface RunText {
  readonly training: readonly Pair[];
  readonly validation: readonly Pair[];
}

export interface TextRequest {
  readonly corpora: readonly Corpus[];
  readonly valid?: Corpus;
  readonly languages?: Languages;
  readonly validation: boolean;
  readonly signal?: AbortSignal;
  readonly notify: (message: string) => void;
}

export async function readRunText({
  corpora,
  valid,
  languages,
  validation,
  signal,
  notify,
}: TextRequest): Promise<RunText> {
  async function read(sources: readonly Corpus[], noun: string): Promise<Pair[]> {
    const { pairs, dropped } = await readCleanPairs(sources, languages, signal);
    const left = dropped.empty > 0 ? `, and left out ${counted(dropped.empty, "more pair")} with an empty side` : "";
    notify(`Read ${counted(pairs.length, noun)}${left}.`);
    return pairs;
  }

  const given = validation && valid !== undefined ? await read([valid], "validation pair") : undefined;
  const pairs = await read(corpora, "pair");
  notify(describeDirection(pairs[0], languages));
  if (!validation) return { training: pairs, validation: [] };
  const text = given ? { training: pairs, validation: given } : holdOut(pairs);
  const held = text.validation.length;
  if (held === 0) notify("There are too few pairs to hold any out for validation.");
  else if (!given) notify(`Held out ${counted(held, "pair")} for validation.`);
  const seen = overlap(text);
  if (seen > 0) notify(`The training text holds ${counted(seen, "validation sentence")}, which flatters the scores.`);
  return text;
}

/** A table with no header is read left to right whatever the languages are called, so a person should see the result. */
function describeDirection(pair: Pair, languages?: Languages): string {
  const [source, target] = pair.map((text) => (text.length > 60 ? `${text.slice(0, 60)}...` : text));
  return `The first pair: ${languages?.source ?? "source"} "${source}" to ${languages?.target ?? "target"} "${target}".`;
}

function overlap({ training, validation }: RunText): number {
  const unseen = new Set(validation.map(([source]) => source));
  for (const [source] of training) unseen.delete(source);
  return validation.filter(([source]) => !unseen.has(source)).length;
}

/** The choice does not depend on the seed, so that runs on one corpus can be compared. */
function holdOut(pairs: readonly Pair[]): RunText {
  const total = pairs.length;
  if (total < FEWEST_PAIRS_TO_HOLD_OUT_FROM) return { training: pairs, validation: [] };
  const wanted = Math.floor(Math.min(1000, Math.max(HELD_OUT_SHARE * total, Math.min(100, total / 10))));
  const random = new Random(total);
  const picked = new Set<number>();
  while (picked.size < wanted) picked.add(random.below(total));

  // A sentence's other translations go with it, unless the corpus repeats itself so much that little would be left.
  const sources = new Set([...picked].map((i) => pairs[i][0]));
  const related = pairs.filter(([source]) => sources.has(source));
  const isHeld =
    related.length <= 2 * wanted ? (pair: Pair) => sources.has(pair[0]) : (_: Pair, i: number) => picked.has(i);
  return { training: pairs.filter((pair, i) => !isHeld(pair, i)), validation: pairs.filter(isHeld) };
}

/** Identifies a text, so that a run is never resumed on another. */
export function fingerprintOf(pairs: readonly Pair[]): { pairs: number; sha256: string } {
  const hash = createHash("sha256");
  for (const [source, target] of pairs) hash.update(`${source}\t${target}\n`);
  return { pairs: pairs.length, sha256: hash.digest("hex") };
}

/** Before there are subwords: four or five bytes make a token, in most scripts. */
export function estimateTargetTokens(pairs: readonly Pair[]): number {
  return pairs.reduce((sum, [, target]) => sum + Buffer.byteLength(target) / 4.5 + 1, 0);
}
