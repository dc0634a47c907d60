import { expect, it } from "vitest";
import { CATALOGUE, covering, OPUS_MT } from "./catalogue.ts";
import { isNonCommercial } from "./licences.ts";
import { ModelLanguages } from "./model-languages.ts";

const AUTOMATIC = CATALOGUE.filter(({ isAutomatic }) => isAutomatic);
const picked = (source, target) => covering(AUTOMATIC, { source, target }).map(({ name }) => name.split("/")[1]);

it.each([
  ["en", "fr-CA", ["opus-mt-en-fr", "t5-small", "m2m100_418M"]],
  ["deu_Latn", "eng", ["opus-mt-de-en", "m2m100_418M"]],
  ["en", "pt_br", ["opus-mt-tc-big-en-pt", "m2m100_418M"]],
  ["pt", "en", ["opus-mt-ROMANCE-en", "m2m100_418M"]],
  ["en", "no", ["opus-mt-tc-big-en-gmq", "m2m100_418M"]],
  ["en", "zh", ["opus-mt-en-zh", "m2m100_418M"]],
  ["en", "zh-TW", ["opus-mt-en-zh"]],
  ["en", "ja", ["m2m100_418M"]],
  ["en", "ko", ["m2m100_418M"]],
])("orders the models for %s to %s", (source, target, names) => {
  expect(picked(source, target)).toEqual(names);
});

it("has OPUS-MT both ways between English and each official language of the EU", () => {
  const opus = AUTOMATIC.filter(({ name }) => /opus-mt.*-en(-|$)/.test(name));
  for (const code of "bg cs da de el es et fi fr ga hr hu it lt lv mt nl pl pt ro sk sl sv".split(" ")) {
    const counts = ["sources", "targets"].map((side) => opus.filter((model) => model[side].includes(code)).length);
    expect(counts, code).toEqual([1, 1]);
  }
});

it("names each model once, and has one OPUS-MT model for a direction", () => {
  const opus = CATALOGUE.filter(({ name }) => name.startsWith(OPUS_MT));
  const directions = opus.flatMap(({ sources, targets }) => sources.flatMap((a) => targets.map((b) => `${a} ${b}`)));
  for (const list of [directions, CATALOGUE.map(({ name }) => name)]) expect(new Set(list).size).toBe(list.length);
});

it("offers an OPUS-MT model for no source that the model, once fetched, would refuse", () => {
  for (const { name, sources } of CATALOGUE.filter((model) => model.name.startsWith(OPUS_MT))) {
    const [source, target] = name.split("-").slice(-2);
    const model = new ModelLanguages({ name, languages: { source, target }, languageTags: [] });
    for (const wanted of sources) expect(model.choose({ source: wanted }).source).toBe(wanted);
  }
});

it("picks only models whose licence is known to allow commercial use", () => {
  expect(AUTOMATIC.filter(({ licence }) => !licence || isNonCommercial(licence))).toEqual([]);
});
