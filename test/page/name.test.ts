import { expect, test } from "vitest";
import { translatedName } from "../../web/file/name.ts";

test.each([
  ["report.docx", "report.de.docx"],
  ["en.json", "de.json"],
  ["app_en.arb", "app_de.arb"],
  ["film.en-US.srt", "film.de.srt"],
  ["garden.md", "garden.de.md"],
  ["messages.pot", "messages.de.po"],
  ["README", "README.de"],
])("%s becomes %s", (name, expected) => {
  expect(translatedName(name, { source: "en", target: "de" })).toBe(expected);
});
