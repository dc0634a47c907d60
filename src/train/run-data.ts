/** From a run's corpora, directions and weights to the examples that it trains and validates on. */
import { DragomanError } from "../base/errors.ts";
import { counted } from "../base/wording.ts";
import type { CleaningOptions, ReadingOptions } from "../corpus/options.ts";
import { turnedPair } from "../corpus/pair.ts";
import type { Frame } from "../languages/frame.ts";
import type { Languages } from "../languages/language.ts";
import { pairFlag } from "../languages/pair.ts";
import type { StoredModel } from "../store/stored-model.ts";
import { couplesOf, placeAmong } from "./data/couples.ts";
import type { EncodedCorpus } from "./data/encoded-corpus.ts";
import { Mixture, type Weighting } from "./data/mixture.ts";
import { partsOf, type TrainedDirection, withSyntheticTag } from "./data/parts.ts";
import type { Encoding } from "./data/preparer.ts";
import type { Tagging } from "./data/tagging.ts";
import type { Fingerprint, RunText, TextRequest } from "./data/text.ts";
import { DEFAULT_MAX_PAIR_TOKENS } from "./recipe/plan.ts";
import type { Settings } from "./recipe/settings.ts";
import type { ValidationText } from "./validator.ts";

export interface DataRequest
  extends Pick<TextRequest, "corpora" | "synthetic" | "valid" | "folder" | "signal" | "notify">,
    Weighting {
  readonly corpusOptions: ReadingOptions & CleaningOptions;
  /** Empty if none was named. */
  readonly directions: readonly Languages[];
  /** The languages that the corpora are read for. By default, those of the directions. */
  readonly couples?: readonly Languages[];
}

/** A request whose directions and weights are settled. */
export type Settled = DataRequest & Required<Pick<DataRequest, "couples">>;

export interface RunData {
  readonly examples: Mixture;
  /** How many different ones there are. */
  readonly pairs: number;
  /** For each direction, with the ids that tell the model of it. */
  readonly validation: readonly ValidationText[];
}

export function settled(request: DataRequest, directions: readonly (Languages | undefined)[]): Settled {
  const named = directions.filter((direction) => direction !== undefined);
  return { ...request, directions: named, couples: request.couples ?? couplesOf(named) };
}

export function textRequest(
  request: Settled,
  { validation = true }: Partial<Settings>,
  adapt?: Tagging["adapt"],
): TextRequest {
  const { weights, couples, synthetic, directions } = request;
  const keepsCorporaApart = Boolean(weights || synthetic) || couples.length > 1 || directions.length > 1;
  return { ...request, keepsCorporaApart, validation, adapt };
}

interface RunEncoding extends Encoding {
  readonly directions: readonly (TrainedDirection & { readonly frame: Frame })[];
}

export function encodingOf(
  { directions, couples, synthetic }: Settled,
  text: Fingerprint,
  { subwordFiles: files, subwords }: Pick<StoredModel, "subwordFiles" | "subwords">,
  frames: readonly Frame[],
  limits: Partial<Settings>,
): RunEncoding {
  const mostTokens = Math.min(limits.maxPairTokens ?? DEFAULT_MAX_PAIR_TOKENS, limits.maxPositions ?? Infinity);
  const trained = frames.map((frame, i) => ({
    ...(directions[i] ? placeAmong(couples, directions[i]) : { couple: 0, isTurned: false }),
    ...{ languages: directions.at(i), frame },
    syntheticFrame: synthetic && i === 0 ? withSyntheticTag(frame, subwords.source) : undefined,
  }));
  return { text, files, directions: trained, mostTokens };
}

export const framesOf = ({ directions }: RunEncoding): Frame[] =>
  directions.flatMap(({ frame, syntheticFrame }) => (syntheticFrame ? [frame, syntheticFrame] : [frame]));

export function runDataOf(
  request: Settled,
  { training, validationByCouple }: RunText,
  ids: EncodedCorpus,
  { directions, mostTokens }: RunEncoding,
): RunData {
  const examples = new Mixture(ids, partsOf(training.stretches, directions), request);
  const tooLong = `more than ${mostTokens} tokens on a side`;
  const lacking = directions.findIndex((_, i) => !examples.shareOf(i));
  if (lacking >= 0) {
    const whose = directions.length > 1 ? ` of ${pairFlag(request.directions[lacking])}` : "";
    throw new DragomanError(
      `Every pair${whose} has ${tooLong}. Put one sentence on each line, or raise maxPairTokens.`,
    );
  }
  if (ids.tooLong > 0) request.notify(`Left out ${counted(ids.tooLong, "pair")} with ${tooLong}.`);
  if (examples.length !== ids.length || directions.length > 1) {
    const shares = request.directions.map((each, i) => `${Math.round(100 * examples.shareOf(i))}% ${pairFlag(each)}`);
    request.notify(
      `An epoch has ${counted(examples.length, "pair")}${shares.length > 1 ? `: ${shares.join(", ")}` : ""}.`,
    );
  }
  const validation = directions.map(({ languages, frame, couple, isTurned }) => ({
    ...{ languages, frame },
    pairs: isTurned ? validationByCouple[couple].map(turnedPair) : validationByCouple[couple],
  }));
  return { examples, pairs: ids.length, validation };
}
