import { expect, it } from "vitest";
import { copy, scripted } from "../../../test/support/scripted.ts";

const SOURCE = "We have 3 dogs and we feed them at home.";
const SOUND = "Wir haben 3 Hunde und füttern sie zu Hause.";
const resultOf = (output: string, logProbability = -0.2) =>
  scripted(() => output, { logProbability }).translate(SOURCE);

it("falls as the model grows unsure, and a sentence below a half is named", async () => {
  const [sure, unsure] = await Promise.all([resultOf(SOUND), resultOf(SOUND, -1.2)]);
  expect([sure.confidence > 0.8, sure.warnings]).toEqual([true, []]);
  expect([unsure.confidence < 0.5, unsure.warnings]).toMatchObject([true, [{ kind: "doubtful", item: SOURCE }]]);
});

it.each([
  ["placed", "Wir haben Hunde und füttern sie zu Hause."],
  ["untranslated", SOURCE],
  ["loop", `Wir haben 3 Hunde und füttern sie ${"zu ".repeat(9)}Hause.`],
  ["digits", "Wir haben 3 Hunde und füttern sie 45 Mal zu Hause."],
])("is below a half after a warning of the kind %s, however sure the model was", async (kind, output) => {
  const { confidence, warnings } = await resultOf(output, -0.001);
  expect([confidence < 0.5, warnings]).toMatchObject([true, [{ kind }]]);
});

it("is that of a text's worst sentence, and 1 where nothing was translated", async () => {
  const model = scripted((text) => (text === SOURCE ? SOUND : "Es ist teuer."));
  const { confidence, sentences } = await model.translate(`${SOURCE} It costs $20.`);
  expect(sentences[0].confidence).toBeGreaterThan(0.8);
  expect([confidence, (await model.translate("3 + 4")).confidence]).toEqual([sentences[1].confidence, 1]);
});

it("gives each alternative its own warnings, and offers none that lost a value", async () => {
  const model = scripted(() => [SOUND, "Wir haben Hunde und füttern sie zu Hause.", SOUND.replace("zu", "45 zu")]);
  const { warnings, alternatives } = await model.translate(SOURCE, { alternatives: 3 });
  expect([warnings, alternatives]).toMatchObject([[], [{ warnings: [{ kind: "digits", item: "45" }] }]]);
});

it("shows a label without its stop if the model copies it", async () => {
  const model = scripted((text) => (text.endsWith(".") ? text : "Seitennummer"));
  expect([await model.textOf("Page number:"), model.shown]).toEqual(["Seitennummer:", ["Page number.", "Page number"]]);
  expect(await scripted(copy).textOf("Navigator")).toBe("Navigator");
});

it("takes away a hyphen that the model put first", async () => {
  expect(await scripted(() => "-Bildgröße.").textOf("Image size")).toBe("Bildgröße");
});
