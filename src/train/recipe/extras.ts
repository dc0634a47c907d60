/** What goes beyond the paper: which of it the recipe picks, and when. docs/training.md has the reasons. */

import { DragomanError } from "../../base/errors.ts";
import { addedTokens, type Frame } from "../../languages/frame.ts";
import type { SubwordPair } from "../../subwords/subwords.ts";
import type { Settings } from "./settings.ts";

export const EXTRA_KEYS = ["weightDecay", "bothDirections"] as const;

export type Extras = Pick<Settings, (typeof EXTRA_KEYS)[number]>;

/** They keep a model from learning its pairs by heart, which a shorter run has no time to do. */
const FEWEST_EPOCHS = 30;
const FEWEST_STEPS = 2000;

export function extrasFor(epochs: number, steps: number): Extras {
  if (epochs < FEWEST_EPOCHS || steps < FEWEST_STEPS) return {};
  return { weightDecay: 0.1, bothDirections: 0.5 };
}

export const NO_EXTRAS: Extras = Object.fromEntries(EXTRA_KEYS.map((key) => [key, undefined]));

export function checkReversible({ bothDirections }: Extras, { source, target }: SubwordPair, frame: Frame): void {
  if (!bothDirections) return;
  if (source !== target) {
    throw new DragomanError("bothDirections needs a model whose two languages share their subwords. Leave it out.");
  }
  if (addedTokens(frame) > 0 || source.languageTags) {
    throw new DragomanError("bothDirections cannot be used with a model that is told its languages. Leave it out.");
  }
}
