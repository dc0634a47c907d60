/** A few sentences as the model now translates them, with the attention that it pays while doing so. */

import { cropAttention } from "../decode/crop-attention.ts";
import { searchAll } from "../decode/scheduler.ts";
import { Searcher } from "../decode/searcher.ts";
import type { Frame } from "../languages/frame.ts";
import { attentionMaps } from "../model/attention-maps.ts";
import type { Example } from "../model/loss.ts";
import { packMaps } from "../model/packed-maps.ts";
import type { Transformer } from "../model/transformer.ts";
import { PAPER_SEARCH } from "../search/beam.ts";
import type { SubwordPair } from "../subwords/subwords.ts";
import type { Sample, SampleAttention } from "./data.ts";

const SAMPLES = 6;
const CANDIDATES = 60;
/** Long enough to show word order, and short enough for a map that can be read. */
const BEST_LENGTH = 14;
/** In all of a page's maps. */
const MOST_WEIGHTS = 1_000_000;

/** An array will do. */
export interface ExampleList {
  readonly length: number;
  at(index: number): Example | undefined;
}

/** Always the same ones, and no two with the same source. */
export function chooseExamples(examples: ExampleList, maxPositions: number): Example[] {
  const count = Math.min(CANDIDATES, examples.length);
  const spread = Array.from({ length: count }, (_, i) => examples.at(Math.floor((i * examples.length) / count)) ?? []);
  const distinct = new Map(spread.flat().map((example) => [example.source.join(), example]));
  const misfit = ({ source }: Example): number => Math.abs(source.length - BEST_LENGTH);
  return [...distinct.values()]
    .filter(({ source }) => source.length <= maxPositions)
    .sort((a, b) => misfit(a) - misfit(b))
    .slice(0, SAMPLES);
}

export async function samplesOf(
  model: Transformer,
  subwords: SubwordPair,
  { before, after, forced }: Frame,
  examples: readonly Example[],
): Promise<Sample[]> {
  const sources = examples.map(({ source }) => source);
  const searcher = new Searcher(model, subwords.target);
  // A model that has yet to learn when to stop would take the most time, and show the least.
  const maxLength = 2 * Math.max(...examples.map(({ target }) => target.length));
  const found = await searchAll(searcher, sources, { ...PAPER_SEARCH, beam: 1, nBest: 1, forced, maxLength });

  let room = MOST_WEIGHTS;
  return examples.map(({ source, target }, i) => {
    const { tokens = [], cut = false } = found[i].at(0) ?? {};
    const output = Int32Array.from(cut ? tokens : [...tokens, subwords.target.endToken]);
    const { heads, encoderLayers, decoderLayers } = model.config;
    room -=
      heads * (encoderLayers * source.length ** 2 + decoderLayers * output.length * (output.length + source.length));
    return {
      source: subwords.source.decode([...source.subarray(before.length, -after.length)]),
      output: subwords.target.decode(tokens),
      reference: subwords.target.decode([...target.subarray(forced.length, -1)]),
      attention: room >= 0 ? attentionOf(model, subwords, forced, { source, target: output }) : undefined,
    };
  });
}

function attentionOf(
  model: Transformer,
  subwords: SubwordPair,
  forced: readonly number[],
  example: Example,
): SampleAttention {
  const maps = attentionMaps(model, { ...example, target: Int32Array.from([...forced, ...example.target]) });
  const { cross, encoder, decoder } = cropAttention(
    maps,
    { start: 0, length: example.source.length, total: example.source.length },
    { start: forced.length, length: example.target.length, total: forced.length + example.target.length },
  );
  return {
    sourcePieces: Array.from(example.source, (token) => subwords.source.piece(token)),
    outputPieces: Array.from(example.target, (token) => subwords.target.piece(token)),
    ...{ cross: packMaps(cross), encoder: packMaps(encoder), decoder: packMaps(decoder) },
  };
}
