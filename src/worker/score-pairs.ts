/** The worker's side of `rescore`. */
import { OutOfMemory } from "../backends/backend.ts";
import { giveWay } from "../base/pacing.ts";
import type { Pair } from "../corpus/pair.ts";
import { addedTokens, type Frame, framed, frameOf } from "../languages/frame.ts";
import type { Direction } from "../languages/model-languages.ts";
import type { Example } from "../model/loss.ts";
import { targetLogProbabilities } from "../model/target-scores.ts";
import { Arena } from "../ops/arena.ts";
import { MOST_CHARACTERS_A_TOKEN } from "../subwords/subwords.ts";
import { asModelInput } from "../text/controls.ts";
import { TextFault } from "../text/fault.ts";
import { missingTag, obeyLeadingTag } from "../text/steer/leading-tag.ts";
import { type LoadedModel, notFinite } from "./loaded-model.ts";
import { type PairScore, type ScoreRequest, TextRefused } from "./messages.ts";

interface Encoded extends Example {
  /** So many of the target's first tokens are given, as a language's tag is. */
  readonly forced: number;
  readonly cut: boolean;
}

function encoder({ stored, languages, maxPositions }: LoadedModel, usual: Direction): (pair: Pair) => Encoded {
  const { subwords } = stored;
  const usualFrame = frameOf(subwords, usual);
  const mostCharacters = MOST_CHARACTERS_A_TOKEN * maxPositions;
  const beginning = (text: string): string => text.slice(0, mostCharacters);
  return ([sourceText, targetText]) => {
    const { text, direction } = obeyLeadingTag(sourceText, languages, usual);
    if (!direction.target && languages.targets.length > 1) throw missingTag(languages);
    const frame: Frame = direction === usual ? usualFrame : frameOf(subwords, direction);
    const room = maxPositions - addedTokens(frame) - 1;
    const source = subwords.source.encode(asModelInput(beginning(text)));
    const target = [...frame.forced, ...subwords.target.encode(beginning(targetText)), subwords.target.endToken];
    return {
      source: Int32Array.from(framed(frame, source.slice(0, room))),
      target: Int32Array.from(target.slice(0, maxPositions)),
      forced: frame.forced.length,
      cut:
        source.length > room ||
        target.length > maxPositions ||
        Math.max(text.length, targetText.length) > mostCharacters,
    };
  };
}

function scoresOf({ members, stored }: LoadedModel, batch: readonly Encoded[], arena: Arena): PairScore[] {
  arena.reset();
  const each = targetLogProbabilities(members, batch, arena);
  let end = 0;
  return batch.map(({ target, forced, cut }) => {
    const tokens = target.length - forced;
    end += target.length;
    const sum = each.slice(end - tokens, end).reduce((total, one) => total + one);
    if (!Number.isFinite(sum)) throw notFinite(stored.name);
    return { score: sum / tokens, tokens, ...(cut && { cut }) };
  });
}

export async function scorePairs(model: LoadedModel, request: ScoreRequest, signal: AbortSignal): Promise<PairScore[]> {
  const { backend } = model.members[0];
  const encode = encoder(model, model.languages.choose(request.languages));
  const encoded = request.pairs.map((pair, index) => {
    try {
      return encode(pair);
    } catch (error) {
      throw error instanceof TextFault ? new TextRefused(index, error.message) : error;
    }
  });
  const [arena, scores] = [new Arena(backend), [] as PairScore[]];
  let most = backend.sizes.passTokens;
  try {
    while (scores.length < encoded.length) {
      await giveWay(signal);
      const batch = batchFrom(scores.length, encoded, most);
      try {
        scores.push(...scoresOf(model, batch, arena));
      } catch (error) {
        if (!(error instanceof OutOfMemory) || batch.length === 1) throw error;
        arena.dispose();
        most /= 2;
      }
    }
    return scores;
  } finally {
    arena.dispose();
  }
}

/** At least one pair. Sentences are not padded, so they need not be of like length. */
function batchFrom(first: number, all: readonly Encoded[], mostTokens: number): Encoded[] {
  let [end, tokens] = [first, 0];
  for (; end < all.length && tokens < mostTokens; end++) tokens += all[end].source.length + all[end].target.length;
  return all.slice(first, end);
}
