import { Decoder } from "../../src/model/decoder.ts";
import type { Transformer } from "../../src/model/transformer.ts";
import { Beam, type Hypothesis, type SearchOptions } from "../../src/search/beam.ts";

/** Searches all the sentences together, with no scheduler. Each may have three tokens more than its source. */
export function searchTogether(
  model: Transformer,
  sources: readonly Int32Array[],
  options: SearchOptions,
  banned: readonly number[],
): Hypothesis[][] {
  const decoder = new Decoder(model, banned);
  const searches = decoder
    .admit(sources)
    .map((sentence, i) => ({ sentence, beam: new Beam(model.startToken, sources[i].length + 3, options) }));
  for (let active = searches; active.length > 0; active = active.filter(({ beam }) => beam.alive.length > 0)) {
    const moves = active.map(({ sentence, beam }) => ({ sentence, hypotheses: beam.alive }));
    const candidates = decoder.step(moves, options.beam + 1);
    let row = 0;
    for (const [i, { beam }] of active.entries()) {
      beam.advance(candidates, options.beam + 1, row);
      row += moves[i].hypotheses.length;
    }
  }
  decoder.dispose();
  return searches.map(({ beam }) => beam.results);
}
