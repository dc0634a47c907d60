import { expect, it } from "vitest";
import { Directions } from "./directions.ts";

const model = (source: string, target: string, ...languageTags: string[]) => ({
  name: `${source}-${target}`,
  languages: { source, target },
  languageTags,
});

const directions = new Directions([
  ...[model("de", "es"), model("es", "it"), model("deu", "eng"), model("en", "de"), model("en", "de")],
  model("en", "roa", ">>fra<<", ">>ita<<", ">>por<<", ">>pob<<"),
  ...[model("zho", "en"), model("nl+af", "en"), model("X1", "ROMANCE_x")],
]);

it("lists each language once, in its standard spelling", () => {
  expect(directions.languages.join(" ")).toBe("de es it en fr pt pt-BR zh-Hans nl af x1 romance-x");
  expect(directions.targetsOf("zh-Hans").join(" ")).toBe("de it en fr pt pt-BR zh-Hans");
});

it.each([
  ...[
    ["DE", "de"],
    ["ger", "de"],
    ["en-GB", "en"],
    ["pt_br", "pt-BR"],
    ["pb", "pt-BR"],
    ["zh", "zh-Hans"],
  ],
  ...[["zh-CN", "zh-Hans"], ["zt"], ["zh-TW"], ["ja"], ["__proto__"], ["no such code"]],
])("finds %s as %s", (given, found) => {
  expect(directions.find(given)).toBe(found);
});

it("takes the first direct model, or else two, through English if it can", () => {
  expect(directions.route("en", "de")).toEqual([{ model: 3 }]);
  expect(directions.route("en", "fr")).toEqual([{ model: 5, target: ">>fra<<" }]);
  expect(directions.route("de", "it")).toEqual([{ model: 2 }, { model: 5, target: ">>ita<<" }]);
  expect(directions.route("en", "es")).toEqual([{ model: 3 }, { model: 0 }]);
  expect([directions.route("de", "de"), directions.route("fr", "en")]).toEqual([[], undefined]);
});

it("serves every direction of a multilingual model, from English or the one asked for", () => {
  const many = { name: "m", steering: { by: "language-tokens" }, languageTags: ["deu_Latn", "eng_Latn", "zho_Hant"] };
  expect(new Directions([many]).targetsOf("de")).toEqual(["en", "de", "zh-Hant"]);
  expect(new Directions([many]).route("zh-Hant", "de")).toEqual([{ model: 0, source: "zho_Hant", target: "deu_Latn" }]);
  expect(new Directions([many], { source: "zt", target: "de" }).languages).toEqual(["zh-Hant", "de", "en"]);
  expect(() => new Directions([many], { target: "fr" })).toThrow(/"fr" as a target.*de, en, zh-Hant/);
});

it("refuses a model that names no languages", () => {
  expect(() => new Directions([{ name: "runs/x", languageTags: [] }])).toThrow(/runs\/x .* --pair/);
});
