import { expect, it } from "vitest";
import { Detector } from "./detect.ts";

it.each([
  ["Wo ist der Bahnhof, und wann fährt der nächste Zug?", "de"],
  ["Where is the station, and when does the next train leave?", "en"],
  ["Onde fica a estação, e quando parte o próximo comboio?", "pt-BR"],
  ["车站在哪里？", "zh-Hans"],
  ["Где находится вокзал?", "ru"],
  ["Ninataka kwenda sokoni kesho asubuhi kununua matunda na mboga kwa ajili ya familia yangu.", "sw"],
  ["Où est la gare, et quand part le prochain train ?", "fr"],
])("detects %s as %s", (text, language) => {
  const [best] = new Detector(["en", "de", "pt-BR", "zh-Hans", "ru", "sw", "tgt"]).detect(text);
  expect([best.language, best.confidence > 80]).toEqual([language, true]);
});

const detector = new Detector(["en", "de"]);

it("has no confidence without words, and reads past markup and placeholders", () => {
  for (const text of ["🎉 17", " ", "{{der_name}} https://das-ist.de/und"]) {
    expect(detector.detect(text)).toEqual([{ confidence: 0, language: "en" }]);
  }
  const page = `<script>${"return the other thing; ".repeat(200)}</script><p title="the thing">Das ist der Zug.</p>`;
  expect(["html", "text"].map((format) => detector.detect(page, format)[0].language)).toEqual(["de", "en"]);
});

it.each(["I am hungry", "Hello", "Die now.", "OK", "Menu", "Open file", "Taxi", "42"])(
  "takes %s for a source",
  (text) => {
    expect(detector.sourceOf(text, "text", "de").language).toBe("en");
  },
);

it("in doubt takes neither language for the target", () => {
  expect(new Detector(["de", "en"]).sourceOf("Tom", "text", "en").language).toBe("de");
  expect(detector.sourceOf("Tom", "text", "de").language).toBe("en");
  expect(detector.sourceOf("Ich habe Hunger", "text", "de").language).toBe("de");
});

it("takes a text for a source that no detector knows, sooner than for the target or for a stranger", () => {
  for (const text of ["Ich habe Hunger", "Où est la gare, et quand part le prochain train ?"]) {
    expect(new Detector(["x1", "de"]).sourceOf(text, "text", "de")).toEqual({ language: "x1", confidence: 0 });
  }
});
