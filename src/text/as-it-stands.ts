/** Without splitting, a text goes to the model and comes back with nothing done to it. */
import { confidenceOf, withFault } from "./check/confidence.ts";
import { TextFault } from "./fault.ts";
import type { SteeredModel } from "./steer/steered-model.ts";
import type { Candidate, Piece, Warning } from "./translation.ts";
import { faultOf, lostLetters } from "./warnings.ts";

export async function asItStands(source: string, steered: SteeredModel): Promise<Piece<Warning>[]> {
  // Given a prefix alone, a model would make a sentence up.
  if (steered.hasPrefix && source.trim() === "") return [];
  const { subwords, maxPositions } = steered.model;
  const ids = subwords.source.encode(source);
  if (ids.length > steered.room) {
    const tokens = ids.length + maxPositions - steered.room;
    throw new TextFault(`has ${tokens} tokens, and the model takes ${maxPositions}. Shorten it, or allow splitting.`);
  }
  const hypotheses = await steered.model.search(steered.framed(ids), steered.search);
  const candidates = hypotheses.map(({ tokens, score, cut, logProbabilities }) => {
    const { text, doubtful } = steered.read(tokens, source);
    const sound: Candidate = {
      text,
      score,
      confidence: confidenceOf({ logProbabilities, source, output: text }),
      faults: [],
    };
    const candidate = [...lostLetters(doubtful, source), ...(cut ? [faultOf("cut", source)] : [])].reduce(
      withFault,
      sound,
    );
    return { ...candidate, faults: candidate.faults.map((fault) => ({ ...fault, line: 1 })) };
  });
  return [{ source, candidates, attention: await steered.attention(ids, hypotheses[0]) }];
}
