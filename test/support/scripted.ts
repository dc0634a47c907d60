/** Models that do as a script says, to test the handling of text against any behaviour. */

import { Random } from "../../src/base/random.ts";
import type { Passage } from "../../src/formats/format.ts";
import { translatePassage } from "../../src/formats/translate-passage.ts";
import { ModelLanguages } from "../../src/languages/model-languages.ts";
import type { Steering } from "../../src/languages/steering.ts";
import { PAPER_SEARCH } from "../../src/search/beam.ts";
import type { Subwords } from "../../src/subwords/subwords.ts";
import type { TextOptions } from "../../src/text/options.ts";
import type { SentenceModel } from "../../src/text/sentence-model.ts";

/** A piece for each word in small letters, for a few names, and for each other character. */
function subwordsOf(known: RegExp, languageTags?: string[]): Subwords {
  const pieces = ["</s>", "<unk>"];
  const ids = new Map<string, number>();
  function idOf(piece: string): number {
    if (!ids.has(piece)) ids.set(piece, pieces.push(piece) - 1);
    return ids.get(piece) as number;
  }
  for (const common of ["▁'", '▁"']) idOf(common);
  const split = (word: string): string[] => `▁${word}`.match(/▁?(?:>>\w+<<|Tom|to(?=m)|[a-z]{1,12}|[^▁])/gu) ?? [];
  return {
    get size() {
      return pieces.length;
    },
    ...{ endToken: 0, unknownToken: 1, bannedTokens: [], languageTags },
    rank: (token) => token,
    piece: (token) => pieces[token],
    encode: (text) =>
      text.split(" ").flatMap((word) => split(word).map((piece) => (known.test(piece) ? idOf(piece) : 1))),
    decode: (tokens) =>
      tokens
        .map((token) => pieces[token])
        .join("")
        .replaceAll("▁", " ")
        .trimStart(),
  };
}

export interface Traits {
  readonly pair?: string;
  /** The characters that the source vocabulary has. */
  readonly known?: RegExp;
  readonly tags?: string[];
  readonly steering?: Steering;
  readonly maxPositions?: number;
  /** Of each token of its best hypothesis. By default it is sure of itself. */
  readonly logProbability?: number;
  /** Attention goes to the same word, unless it is random. */
  readonly attention?: "random" | "NaN";
}

/** `script` gives the hypotheses for a sentence. The model notes what it was `shown`. */
export function scripted(script: (sentence: string) => string | string[], traits: Traits = {}) {
  const { pair = "en-de", known = /^[▁!-~äöüß’]+$/, tags, maxPositions = 512 } = traits;
  const [source, target] = [subwordsOf(known, tags), subwordsOf(/^/)];
  const shown: string[] = [];
  const random = new Random(1);

  /** The word that each token is part of. */
  function wordsOf(tokens: readonly number[], subwords: Subwords): string[] {
    const words = subwords.decode(tokens.slice(0, -1)).toLowerCase().split(" ");
    let word = -1;
    return tokens.map((token) => words[subwords.piece(token).startsWith("▁") ? ++word : word]?.replace(/\P{L}/gu, ""));
  }

  const model: SentenceModel = {
    ...{ name: "scripted", subwords: { source, target }, maxPositions },
    languages: new ModelLanguages({
      ...{ name: "scripted", steering: traits.steering, languageTags: tags ?? [] },
      languages: pair ? { source: pair.split("-")[0], target: pair.split("-")[1] } : undefined,
    }),
    async search(tokens, { nBest, maxLength = tokens.length + 50 }) {
      if (tokens.length > maxPositions) throw new RangeError("The source is too long.");
      const sentence = source.decode(tokens.slice(0, -1));
      shown.push(sentence);
      return [script(sentence)]
        .flat()
        .slice(0, nBest)
        .map((text, rank) => {
          const output = target.encode(text);
          const logProbabilities = [...output.slice(0, maxLength), 0].map(
            () => (traits.logProbability ?? -0.1) * (1 + rank / 10),
          );
          return {
            tokens: output.slice(0, maxLength),
            score: -1 - rank,
            cut: output.length >= maxLength,
            logProbabilities,
          };
        });
    },
    async attention(from, to) {
      const [keys, queries] = [wordsOf(from, source), wordsOf(to, target)];
      const weight = (query: string, key: string): number =>
        traits.attention === "random" ? random.next() ** 8 : traits.attention ? Number.NaN : query === key ? 1 : 0.001;
      const head = Float32Array.from(queries.flatMap((query) => keys.map((key) => weight(query, key))));
      return { encoder: [], decoder: [], cross: [[head]] };
    },
  };
  const translate = (text: string | Passage, options: TextOptions = {}) =>
    translatePassage(text, { ...PAPER_SEARCH, ...options }, model);
  return {
    shown,
    model,
    translate,
    translatePassages: (texts: readonly (string | Passage)[], options: TextOptions = {}) =>
      Promise.all(texts.map((text) => translate(text, options))),
    textOf: async (text: string, options?: TextOptions) => (await translate(text, options)).text,
  };
}

export const copy = (sentence: string): string => sentence;

/** The words from last to first, and then the stop. */
export function reverse(sentence: string): string {
  const [, words, stop] = /^(.*?)([.!?]*)$/s.exec(sentence) as string[];
  return words.split(" ").reverse().join(" ") + stop;
}
