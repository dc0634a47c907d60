import type { SubwordPair, Subwords } from "./subwords.ts";

/** What transformers' `clean_up_tokenization_spaces` takes the spaces from, in its order. It spares NLLB and BART. */
const SPACED = [" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're"];

const tidied = (text: string): string => SPACED.reduce((rest, spaced) => rest.replaceAll(spaced, spaced.trim()), text);

/** The same subwords, whose decoded text has no space before a full stop, a comma or an English contraction. */
export function withTidySpaces({ source, target }: SubwordPair): SubwordPair {
  const tidying = (side: Subwords): Subwords => ({ ...side, decode: (tokens) => tidied(side.decode(tokens)) });
  const tidyTarget = tidying(target);
  return { source: source === target ? tidyTarget : tidying(source), target: tidyTarget };
}
