import type { Pair } from "../corpus/pair.ts";
import type { Example } from "../model/loss.ts";
import type { SubwordPair } from "../subwords/subwords.ts";
import { asModelInput } from "../text/controls.ts";

/** The ids of both sides, each with its end token. */
export function idsOf([source, target]: Pair, subwords: SubwordPair): [source: number[], target: number[]] {
  const sides: [number[], number[]] = [subwords.source.encode(asModelInput(source)), subwords.target.encode(target)];
  sides[0].push(subwords.source.endToken);
  sides[1].push(subwords.target.endToken);
  return sides;
}

export function encodePair(pair: Pair, subwords: SubwordPair): Example {
  const [source, target] = idsOf(pair, subwords);
  return { source: Int32Array.from(source), target: Int32Array.from(target) };
}
