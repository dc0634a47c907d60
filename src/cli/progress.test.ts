import { expect, it } from "vitest";
import { barLine } from "./progress.ts";

const progress = { step: 1200, loss: 3.25, tokensPerSecond: 9000, fraction: 0.5, secondsLeft: 725 };

it.each([
  [80, "██████░░░░░░ 50%  step 1,200  loss 3.250  9,000 tokens/s  12 min 5 s left"],
  [50, "50%  loss 3.250  9,000 tokens/s  12 min 5 s left"],
  [25, "50%  12 min 5 s left"],
])("fits the progress bar into %d columns", (columns, line) => {
  expect(barLine(progress, columns)).toBe(line);
});
