import type { Pair } from "../../corpus/pair.ts";
import { type Frame, framed, frameOf } from "../../languages/frame.ts";
import type { Example } from "../../model/loss.ts";
import type { SubwordPair, Subwords } from "../../subwords/subwords.ts";
import { asModelInput } from "../../text/controls.ts";

/** A source may start with its target's tag, which some subwords would take for ordinary text. */
function encodeSource(text: string, subwords: Subwords): number[] {
  const [first] = subwords.encodeTag ? text.split(" ", 1) : [];
  if (!subwords.encodeTag || !subwords.languageTags?.includes(first)) return subwords.encode(text);
  return [...subwords.encodeTag(first), ...subwords.encode(text.slice(first.length + 1))];
}

/** The ids of both sides, each with its end token. */
export function idsOf([source, target]: Pair, subwords: SubwordPair, frame: Frame): [number[], number[]] {
  return [
    framed(frame, encodeSource(asModelInput(source), subwords.source)),
    [...frame.forced, ...subwords.target.encode(target), subwords.target.endToken],
  ];
}

export function encodePair(pair: Pair, subwords: SubwordPair, frame = frameOf(subwords)): Example {
  const [source, target] = idsOf(pair, subwords, frame);
  return { source: Int32Array.from(source), target: Int32Array.from(target) };
}
