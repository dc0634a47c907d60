import { expect, it, vi } from "vitest";
import { evaluate } from "./evaluate.ts";

it.each([
  [["de"], "nl-de", { source: undefined, target: undefined }],
  [["de", "fr"], "en-fr", { source: "en", target: "fr" }],
])("tells a model that writes %j the pair %s only if it must choose", async (targets, pair, told) => {
  const translate = vi.fn(async (texts) => texts.map((text) => ({ text })));
  await evaluate({ targets, translate }, [["One.", "Eins."]], { pair });
  expect(translate).toHaveBeenCalledWith(["One."], told);
});
