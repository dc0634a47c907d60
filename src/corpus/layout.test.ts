import { expect, it } from "vitest";
import { parseLanguages } from "../languages/pair.ts";
import { findLayout } from "./layout.ts";

function layoutOf(header: string, pair?: string, name = "table.csv") {
  const cells = header.split(",");
  const row = (number: number) => cells.map((cell) => (/^(id|key)$/i.test(cell) ? `${number}` : "A sentence."));
  return findLayout(name, [cells, row(1), row(2), row(3)], { languages: pair ? parseLanguages(pair) : undefined });
}

it.each([
  ["Key,English,Portuguese (Brazil)", "en-pt", 1, 2],
  ["Chinese (Simplified),English", "en-zh", 1, 0],
  ["English (US),English (GB)", "en-GB:en-US", 1, 0],
  ["Target (de),Source (en)", undefined, 1, 0],
  ["Englisch,Deutsch", "de-en", 1, 0],
  ["id,English,Translation", undefined, 1, 2],
  ["id,English,Translation", "en-de", 1, 2],
  ["id,en", "id-en", 0, 1],
])("reads the header %s for %s", (header, pair, source, target) => {
  expect(layoutOf(header, pair)).toMatchObject({ firstRow: 1, source, target });
});

it("refuses an Anki file of another language", () => {
  expect(layoutOf("Go.,Geh.", "de-en", "deu-eng.zip/deu.txt")).toMatchObject({ firstRow: 0, source: 1, target: 0 });
  expect(() => layoutOf("Go.,Geh.", "en-fr", "deu-eng.zip/deu.txt")).toThrow(/holds en and de, not en-fr/);
});
