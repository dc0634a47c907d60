import { describe, expect, it } from "vitest";
import { ModelLanguages } from "./model-languages.ts";

const model = (stated) => new ModelLanguages({ name: "m", languageTags: [], ...stated });

describe("a model that reads a prefix", () => {
  const prefixes = ["en-de", "en-fr", "de-fr"].map((text) => ({
    source: text.slice(0, 2),
    target: text.slice(3),
    text,
  }));
  const steering = { by: "prefix", prefixes };

  it.each([
    [{ target: "French" }, undefined, "en-fr"],
    [{ source: "deu", target: "fr_FR" }, undefined, "de-fr"],
    [{ source: "de" }, undefined, "de-fr"],
    [{}, undefined, undefined],
    [{}, { source: "de", target: "fr" }, "de-fr"],
    [{ target: "de-AT" }, { source: "de", target: "fr" }, "en-de"],
  ])("for %j, with the default %j, gets %s", (wanted, languages, prefix) => {
    expect(model({ steering, languages }).choose(wanted).prefix).toBe(prefix);
  });

  it.each([{ target: "es" }, { source: "fr", target: "de" }])("refuses %j with its directions", (wanted) => {
    expect(() => model({ steering }).choose(wanted)).toThrow("It translates en-de, en-fr, de-fr.");
  });

  it("adds nothing to a text as it stands, unless a target is named", () => {
    const tuned = model({ steering, languages: { source: "en", target: "de" } });
    expect([{}, { target: "de" }].map((wanted) => tuned.chooseOnlyWanted(wanted).prefix)).toEqual([undefined, "en-de"]);
  });
});

describe("a model with a token for each language", () => {
  const stated = { steering: { by: "language-tokens" }, languageTags: ["deu_Latn", "eng_Latn", "zho_Hans"] };

  it("reads English unless told otherwise", () => {
    expect(model(stated).choose({ target: "zh" })).toMatchObject({ tagBefore: "eng_Latn", forcedTag: "zho_Hans" });
    expect(model(stated).choose({ source: "de", target: "en" }).tagBefore).toBe("deu_Latn");
    expect(() => model(stated).choose({ target: "en" })).toThrow("--source");
  });

  it("may want the source's tag last", () => {
    const last = model({ ...stated, steering: { by: "language-tokens", sourceTagLast: true } });
    expect(last.choose({ target: "de" })).toEqual({
      ...{ source: "eng_Latn", target: "deu_Latn" },
      ...{ tagAfter: "eng_Latn", forcedTag: "deu_Latn" },
    });
  });

  it.each([{ target: "zh-TW" }, { source: "fr", target: "de" }])("refuses %j with its languages", (wanted) => {
    expect(() => model(stated).choose(wanted)).toThrow("one of deu_Latn, eng_Latn, zho_Hans");
  });
});

it("lets MADLAD read all that it writes, and OPUS-MT only its source", () => {
  const madlad = model({ steering: { by: "target-tag" }, languageTags: ["<2de>", "<2en>", "<2translate>"] });
  expect(madlad.groups).toEqual([{ sources: ["<2de>", "<2en>"], targets: ["<2de>", "<2en>"] }]);
  expect(madlad.choose({ source: "fr", target: "de" }).tagBefore).toBe("<2de>");
  const opus = model({ languages: { source: "en", target: "roa" }, languageTags: [">>por<<", ">>pob<<"] });
  expect(opus.choose({ target: "pt-BR" }).tagBefore).toBe(">>pob<<");
  expect(() => opus.choose({ source: "fr", target: "pt" })).toThrow('cannot translate from "fr". Give en');
});

it("cannot check the members of a group of sources", () => {
  expect(model({ languages: { source: "roa", target: "en" } }).choose({ source: "fr" }).source).toBe("fr");
});
