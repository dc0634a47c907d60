import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { TranslationMemory } from "./memory.ts";
import { variablesOf } from "./shape.ts";
import { WordingIndex } from "./similar.ts";

const memoryOf = (source, target, language = "de") => new TranslationMemory([[source, target]], language);

test("an exact match is used as it is, the latest wins, and the source's outer space stays", () => {
  const memory = memoryOf("Café", "Alt").add([
    ["Cafe\u0301 ", "Lokal"],
    ["Empty", " "],
  ]);
  expect(memory.match(" Café\n")).toEqual({ text: " Lokal\n", kind: "exact", confidence: 1 });
  expect([memory.size, memory.match("Empty")]).toEqual([1, undefined]);
});

test.each([
  ["de", "Wait 5 days", "Warte 5 Tage", "Wait 30 days", "Warte 30 Tage"],
  ["de", "From 2 to 3", "Bis 3, ab 2", "From 3 to 4", "Bis 4, ab 3"],
  ["de", "It is 1,000.5 m", "Es sind 1.000,5 m", "It is 2,500.75 m", "Es sind 2.500,75 m"],
  ["de", "Hello {name}", "Hallo {name}", "Hello {{user}}", "Hallo {{user}}"],
  ["de", "Delete $t(a.b)", "$t(a.b) löschen", "Delete $t(c)", "$t(c) löschen"],
  ["de", "See [this](/a)", "Siehe [dies](/a)", "See [this](/b)", "Siehe [dies](/b)"],
  ["de", "Save", "Speichern", "Save…", "Speichern…"],
  ["de", "Name:", "Bezeichnung:", "Name", "Bezeichnung"],
  ["de", "Number", "Nr.", "Number:", "Nr.:"],
  ["fr", "Name", "Nom", "Name:", "Nom\u00a0:"],
  ["es", "Delete it.", "Borrarlo.", "Delete it?", "¿Borrarlo?"],
  ["ja", "Save", "保存", "Save?", "保存？"],
  ["el", "Delete", "Διαγραφή", "Delete?", "Διαγραφή;"],
  ["de", "Wait 1,000 days", "Warte 1.000 Tage", "Wait 30 days", "Warte 30 Tage"],
  ["de", "{a} has a day", "{a} hat 1 Tag", "{b} has a day", "{b} hat 1 Tag"],
  ["fr", "open file", "ouvrir le fichier", "Open File", "Ouvrir le fichier"],
  ["de", "Warning {x}", "Warnung {x}", "WARNING {x}", "WARNUNG {x}"],
])("in %s, %j as %j is adapted to %j", (language, source, target, wanted, text) => {
  expect(memoryOf(source, target, language).match(wanted)).toMatchObject({ text, kind: "adapted" });
});

test.each([
  ["pl", "2 files", "2 pliki", "5 files"],
  ["de", "2 files", "Zwei Dateien", "3 files"],
  ["de", "2 of 2", "2 von 2", "2 of 3"],
  ["de", "{a} of {b}", "{b}: {a}", "%s of %d"],
  ["de", "Wait 5 days", "Warte 5 Tage", "Wait 1,000 days"],
  ["de", "Version 1.2", "Version 1.2", "Version 1,200"],
  ["de", "Within 5 miles", "Bis 5 Meilen (8 km)", "Within 50 miles"],
  ["de", "US", "USA", "us"],
  ["de", "Made for US", "Für die USA", "Made for us"],
  ["de", "Limit 5 MB", "Grenze 5 MB", "Limit 5 Mb"],
  ["de", "Delete file?", "Soll die Datei gelöscht werden?", "Delete file"],
  ["hi", "Saved.", "सहेजा गया।", "Saved!"],
  ["de", "Move up", "Nach oben", "Move down"],
  ["de", "{n, plural, other {# cats}}", "{n, plural, other {# Katzen}}", "{n, plural, other {# dogs}}"],
])("in %s, %j as %j is no match for %j", (language, source, target, wanted) => {
  expect(memoryOf(source, target, language).match(wanted)).toBeUndefined();
});

describe("a similar string", () => {
  const improved = (source, target, wanted, ofSource, ofWanted) =>
    memoryOf(source, target).similar(wanted)[0]?.improve(ofWanted, ofSource);

  test("keeps the person's words but for those that the model changes, and asks for a review", () => {
    const match = improved(
      "Playlist '{a}' was created",
      "Wiedergabeliste „{a}“ wurde angelegt",
      "Playlist '{b}' was deleted",
      "Die Playlist '{b}' wurde erstellt",
      "Die Playlist '{b}' wurde gelöscht",
    );
    expect(match).toMatchObject({ text: "Wiedergabeliste „{b}“ wurde gelöscht", kind: "similar" });
    expect(match.warning).toContain("Playlist '{a}' was created");
    expect(match.confidence).toBeLessThan(0.5);
  });

  test.each([
    ["the model sees no difference", "Den Eintrag hochschieben", "Punkt bewegen", "Punkt bewegen"],
    ["the word to change is not found", "Eintrag hochschieben", "Eintrag nach oben", "Eintrag nach unten"],
    ["a placeholder would be added", "{x} nach oben", "Punkt nach oben", "Punkt nach unten"],
  ])("is not used where %s", (_, target, ofSource, ofWanted) => {
    expect(improved("Move the item up", target, "Move the item down", ofSource, ofWanted)?.text).toBeUndefined();
  });

  test("must share most of its words", () => {
    expect(memoryOf("Move the item up", "Hoch").similar("Remove the oldest file")).toEqual([]);
  });

  test("is found among many that share its common words, also in a script without spaces", () => {
    const index = new WordingIndex();
    index.add("open the rare file now");
    index.add("我会把它卖掉");
    for (let i = 0; i < 10_000; i++) index.add(`open the file w${i}`);
    expect(index.nearest("open the rare file")[0].wording).toBe("open the rare file now");
    expect(index.nearest("我会把它扔掉")[0].wording).toBe("我会把它卖掉");
  });
});

test("whatever the strings, a match has just the placeholders that are wanted", () => {
  const slot = fc.constantFrom("{a}", "{b}", "%s", "%d", "{{c}}", "7", "12");
  const end = fc.constantFrom("", ".", "?", " :", "…");
  const slots = fc.tuple(slot, slot);
  const names = (text) => variablesOf(text).map(({ written }) => written);
  let matches = 0;
  const property = fc.property(slots, slots, end, end, fc.boolean(), ([a, b], [c, d], old, ending, isSwapped) => {
    const memory = memoryOf(
      `Put ${a} in ${b} now${old}`,
      isSwapped ? `In ${b} kommt ${a} rein` : `Leg ${a} in ${b} ab`,
    );
    const { text } = memory.match(`Put ${c} in ${d} now${ending}`) ?? {};
    if (text === undefined) return;
    matches++;
    expect(names(text)).toEqual(isSwapped ? [d, c] : [c, d]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
  expect(matches).toBeGreaterThan(50);
});

test("any strings are looked up without an error", () => {
  const bit = fc.constantFrom(
    "word",
    "Other",
    " ",
    " ",
    "{a}",
    "<b>",
    "</b>",
    "1",
    ".",
    "?",
    "„",
    "字",
    "\n",
    "$t(",
    "😀",
  );
  const text = fc.array(bit, { maxLength: 8 }).map((bits) => bits.join(""));
  const property = fc.property(text, text, text, text, text, (source, target, more, ofSource, ofWanted) => {
    const memory = memoryOf(source, target);
    const matches = [memory.match(source + more), memory.similar(source + more)[0]?.improve(ofWanted, ofSource)];
    for (const match of matches) expect(match?.text ?? "").not.toMatch(/undefined|[\ue000-\ue002]/);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("Go's numbered placeholders may stand in another order", () => {
  const memory = new TranslationMemory([["Move %[1]s to %[2]s", "Nach %[2]s: %[1]s verschieben"]], "de");
  expect(memory.match("Move %[1]q to %[2]q")?.text).toBe("Nach %[2]q: %[1]q verschieben");
});
