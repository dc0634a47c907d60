/** What happens to the strings of any locale file on their way through a model. */
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { bytesOf, textOf } from "../../test/support/format-suite.ts";
import { copy, reverse, scripted } from "../../test/support/scripted.ts";
import { translateFile } from "./translate-file.ts";
import type { PassageTranslator } from "./translate-spans.ts";

async function translated(strings: string[], model: PassageTranslator, target = "de"): Promise<string[]> {
  const { bytes } = await translateFile(model, bytesOf(JSON.stringify(strings)), { format: "json", target });
  return JSON.parse(textOf(bytes));
}

test("references, tags and variables are unchanged", async () => {
  expect(await translated(["See $t(nav.home) now <1>{{- who}}</1>"], scripted(reverse))).toEqual([
    "<1>{{- who}}</1> now $t(nav.home) See",
  ]);
});

test.each([
  ["json", '{"a": "See the {item}"}', "l’{item}"],
  ["yaml", "a: See the {item}", "l’{item}"],
  ["po", 'msgid "See the {item}"\nmsgstr ""\n', "l’{item}"],
  ["icu", '{"a": "See the {item}"}', "l''{item}"],
  ["arb", '{"a": "See the {item}"}', "l'{item}"],
])("in %s an apostrophe does not hide the argument after it", async (format, file, expected) => {
  const model = scripted((sentence) => sentence.replace("the ", "l'"), { pair: "en-fr" });
  expect(textOf((await translateFile(model, bytesOf(file), { format, target: "fr" })).bytes)).toContain(expected);
});

test.each([
  ["json", '["Please $START$sign up$END$ first"]', '"first $START$up sign$END$ Please"'],
  ["json", '["From {start} to {end} only"]', '"only {end} to {start} From"'],
  ["po", '#, php-format\nmsgid "Please %ssign up%s first"\nmsgstr ""\n', '"first %sup sign%s Please"'],
  ["po", '#, python-format\nmsgid "Do %(a)ssign up%(b)s now"\nmsgstr ""\n', '"now %(a)sup sign%(b)s Do"'],
])("in %s, placeholders that touch the words between them are tags: %s", async (format, file, expected) => {
  const { bytes } = await translateFile(scripted(reverse), bytesOf(file), { format, target: "de" });
  expect(textOf(bytes)).toContain(expected);
});

describe("wrapped lines", () => {
  test("are translated as one sentence, and wrapped again", async () => {
    const model = scripted(reverse);
    expect(
      await translated(["We ask you to prove that you are\n  who you claim to be.\n\nGood bye.\n"], model),
    ).toEqual(["be to claim you who are you that\n  prove to you ask We.\n\nbye Good.\n"]);
    expect(model.shown).toContain("We ask you to prove that you are who you claim to be.");
  });

  test.each([
    "Short line\nand more",
    "This line has come to its proper end.\nand more",
    "This line is a heading of some length\nMore here",
    "add   Adds the files that you name here\nremove   Removes them",
  ])("%j has none", async (text) => {
    const model = scripted(reverse);
    await translated([text], model);
    expect(model.shown.filter((sentence) => /\w (and more|More|remove)/.test(sentence))).toEqual([]);
  });

  test("lose no word or line, and break no placeholder", async () => {
    const pieces = fc.constantFrom("some more words ", "and the", "\n", "\n  ", " ", "{{ a b }}", ". ");
    const words = (text: string) => [
      text.replace(/\s+/g, " "),
      text.split("\n").length,
      text.split("{{ a b }}").length,
    ];
    const property = fc.asyncProperty(fc.array(pieces, { minLength: 8, maxLength: 25 }), async (all) => {
      const { text } = await scripted(copy).translate({ text: [all.join("")] });
      expect(words(text)).toEqual(words(all.join("")));
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });
});

test("a list of days, months or units of time has the target's own names, and a lone word is the model's", async () => {
  const source = "Sun Mon Tue Wed Thu Sky Jan Feb Apr May Jun Aug Sky March April May June July Sky am pm Sky";
  const units = "Seconds minute hour day Year Sky Sky Sun";
  const model = scripted((word) => (/sun/i.test(word) ? "Soleil" : "Ciel"), { pair: "en-fr" });
  expect((await translated(`${source} ${units}`.split(" "), model, "fr")).join(" ")).toBe(
    "dim. lun. mar. mer. jeu. Ciel janv. févr. avr. mai juin août Ciel mars avril mai juin juillet Ciel AM PM Ciel " +
      "Secondes minute heure jour Année Ciel Ciel Soleil",
  );
});

test.each([
  ["de", "Milliarde Million Wort Tausend Billion AM Wort Wort Wort PM"],
  ["ja", "Wort Wort Wort Wort Wort 午前 Wort Wort Wort 午後"],
])("large numbers, and halves of the day that stand apart, have their names in %s", async (target, expected) => {
  const source = "Billion Million Sky Thousand Trillion am Sky Sky Sky pm".split(" ");
  const model = scripted(() => "Wort", { pair: `en-${target}` });
  expect((await translated(source, model, target)).join(" ")).toBe(expected);
});

test("units of time are known where they stand apart, as in a sorted file, but for the second", async () => {
  const source = "Day Sky Sky Hour Sky Sky Minute Sky First Second".split(" ");
  expect(
    (
      await translated(
        source,
        scripted(() => "Wort"),
      )
    ).join(" "),
  ).toBe("Tag Wort Wort Stunde Wort Wort Minute Wort Wort Wort");
});

test("a term comes before the calendar's name", async () => {
  const options = { format: "json", target: "de", glossary: { Week: "Kalenderwoche" }, doNotTranslate: ["Day"] };
  const { bytes } = await translateFile(scripted(copy), bytesOf('["Day","Week","Month"]'), options);
  expect(textOf(bytes)).toBe('["Day","Kalenderwoche","Monat"]');
});
