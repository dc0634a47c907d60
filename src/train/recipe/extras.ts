/** What goes beyond the paper: which of it the recipe picks, and when. docs/training.md has the reasons. */

import { DragomanError } from "../../base/errors.ts";
import { addedTokens, type Frame } from "../../languages/frame.ts";
import type { SubwordPair } from "../../subwords/subwords.ts";
import type { Settings } from "./settings.ts";

export const EXTRA_KEYS = ["weightDecay", "bothDirections"] as const;

export type Extras = Pick<Settings, (typeof EXTRA_KEYS)[number]>;

const WEIGHT_DECAY = 0.1;

/** However short the run, since Muon's steps do not shrink with the gradient, and the weights would grow without end. */
export const extrasForOptimizer = ({ optimizer, extras }: Partial<Settings>): Extras =>
  optimizer === "muon" && extras !== false ? { weightDecay: WEIGHT_DECAY } : {};

/** They keep a model from learning its pairs by heart, which a shorter run has no time to do. */
const FEWEST_EPOCHS = 30;
const FEWEST_STEPS = 2000;

export function extrasFor(epochs: number, steps: number): Extras {
  if (epochs < FEWEST_EPOCHS || steps < FEWEST_STEPS) return {};
  return { weightDecay: WEIGHT_DECAY, bothDirections: 0.5 };
}

export const NO_EXTRAS: Extras = Object.fromEntries(EXTRA_KEYS.map((key) => [key, undefined]));

/** Why pairs in these frames cannot be learned from target to source, if they cannot. */
export function obstacleToReversing({ source, target }: SubwordPair, frames: readonly Frame[]): string | undefined {
  if (source !== target) return "needs a model whose two languages share their subwords";
  if (addedTokens(frames[0]) > 0 || source.languageTags)
    return "cannot be used with a model that is told its languages";
  return frames.length > 1 ? "cannot be used with back-translation" : undefined;
}

export function checkReversible({ bothDirections }: Extras, subwords: SubwordPair, frames: readonly Frame[]): void {
  const obstacle = bothDirections && obstacleToReversing(subwords, frames);
  if (obstacle) throw new DragomanError(`bothDirections ${obstacle}. Leave it out.`);
}
