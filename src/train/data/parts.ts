/** A run learns from parts: each is the pairs of one corpus in one direction, with ids that tell the model so. */
import { DragomanError } from "../../base/errors.ts";
import type { Frame } from "../../languages/frame.ts";
import type { Languages } from "../../languages/language.ts";
import type { Subwords } from "../../subwords/subwords.ts";
import type { Stretch } from "./text.ts";

export interface TrainedDirection {
  /** Absent if the run does not name them. */
  readonly languages?: Languages;
  /** Which couple's text it learns from, and whether from target to source. */
  readonly couple: number;
  readonly isTurned: boolean;
  /** By default, that of a model that is told nothing. */
  readonly frame?: Frame;
  /** For back-translated pairs. A direction without it learns from none. */
  readonly syntheticFrame?: Frame;
}

export interface Part extends Stretch {
  /** Its place among the run's. */
  readonly direction: number;
  readonly isTurned: boolean;
  readonly frame?: Frame;
}

/** In the order in which they are encoded. */
export function partsOf(stretches: readonly Stretch[], directions: readonly TrainedDirection[]): Part[] {
  return directions.flatMap(({ couple, isTurned, frame, syntheticFrame }, direction) =>
    stretches
      .filter((stretch) => stretch.couple === couple && (!stretch.isSynthetic || syntheticFrame))
      .map((stretch) => ({ ...stretch, direction, isTurned, frame: stretch.isSynthetic ? syntheticFrame : frame })),
  );
}

/**
 * A model that is told which sources are back-translated learns their targets' language, and not their faults (Caswell
 * et al., 2019). The tag is the unknown token: every vocabulary has it, it is next to never in a source, and since it
 * stands in no target, the model never learns to write it.
 */
export function withSyntheticTag(frame: Frame, subwords: Subwords): Frame {
  const tag = subwords.unknownToken ?? subwords.bannedTokens.find((token) => subwords.piece(token) === "<unk>");
  if (tag === undefined) {
    throw new DragomanError("The model has no unknown token to tag back-translations with. Leave out --monolingual.");
  }
  return { ...frame, before: [...frame.before, tag] };
}
