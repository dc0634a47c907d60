import { expect, it } from "vitest";
import { withoutInventions } from "./repair.ts";

it.each([
  ["Prices rose 5%.", "Fiyatlar %5 arttı."],
  ["A 10 percent rise.", "Ein 10 %iger Anstieg."],
  ["It costs $5.", "Ça coûte 5 $US."],
])("keeps what only looks like a placeholder in the translation of %s", (source, output) => {
  expect(withoutInventions(output, source, [])).toBe(output);
  expect(withoutInventions(output, "Nothing of the kind.", [])).not.toBe(output);
});
