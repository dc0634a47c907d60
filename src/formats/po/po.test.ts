import { expect, test } from "vitest";
import { bytesOf, shouted, shown, spliced, testFormat, textOf } from "../../../test/support/format-suite.ts";
import { pluralFormsOf } from "../plurals.ts";
import { formsUnder, pluralRuleFor } from "./plural-rules.ts";
import { po } from "./po.ts";

const header = (...fields: string[]) => `msgid ""\nmsgstr ""\n${fields.map((field) => `"${field}\\n"\n`).join("")}\n`;
const UTF_8 = "Content-Type: text/plain; charset=UTF-8";
const GERMAN = header("Language: de", UTF_8, "Plural-Forms: nplurals=2; plural=n != 1;");
const FILES = 'msgid "One file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n';
const keysOf = (file: string, target?: string) => po.spans(bytesOf(file), target).map(({ key }) => key);

testFormat(po, {
  file: `${GERMAN}# A note
#: a.c:1
#, fuzzy
#| msgid "Old"
msgctxt "menu"
msgid "Open"
msgstr "\\303ffnen"

msgid ""
"Two \\"lines\\"\\n"
"of text"
msgstr ""

${FILES}
#, fuzzy
#~ msgid "Gone"
#~ msgstr "Weg"
`,
  target: "de",
  malformed: [
    ['msgid "a\nmsgstr ""\n', 1, 7],
    ['msgid "a"\n\nmsgid "b"\nmsgstr ""\n', 3, 1],
    ['msgid "a"\nmsgid_plural "b"\nmsgstr[0] ""\nmsgstr[2] ""\n', 4, 1],
    ['msgid "a"\nmsgstr ""\n<<<<<<< HEAD\n', 3, 1],
  ],
});

test("a template becomes a Polish catalogue, with gettext's three forms", () => {
  const fields = [
    "Language: ",
    "Content-Type: text/plain; charset=CHARSET",
    "Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;",
  ];
  expect(spliced(po, `#, fuzzy\n${header(...fields)}#, c-format\n${FILES}`, shouted, "pl")).toBe(
    `${header("Language: pl", UTF_8, `Plural-Forms: ${pluralRuleFor("pl")}`)}#, fuzzy, c-format
msgid "One file"
msgid_plural "%d files"
msgstr[0] "ONE FILE"
msgstr[1] "%d=3 FILES"
msgstr[2] "%d=5 FILES"
`,
  );
  expect(spliced(po, FILES, shouted, "ru")).toMatch(/^msgid ""\nmsgstr ""\n"Language: ru.*msgstr\[0\] "%d=1 FILE"/s);
});

test.each("ar be bs cs cy de en es fr ga gd hr is ja lt mk pl pt pt-PT ro ru sk sl sr tr uk zh".split(" "))(
  "the rule for %s groups everyday numbers as CLDR does",
  (language) => {
    const everyday = (forms: { numbers: readonly number[] }[] = []) =>
      forms
        .map(({ numbers }) => numbers.filter((n) => Number.isInteger(n) && n > 1 && n <= 100).join())
        .filter(Boolean);
    expect(everyday(formsUnder(pluralRuleFor(language)))).toEqual(everyday(pluralFormsOf(language)));
  },
);

test("a catalogue's own rule decides its forms", () => {
  const file = header("Language: he", "Plural-Forms: nplurals=3; plural=n==1 ? 0 : n==2 ? 1 : 2;") + FILES;
  expect(spliced(po, file, shouted, "he")).toContain('[1] "%d=2 FILES"\nmsgstr[2] "%d=5 FILES"');
});

test("a finished entry has its translation, and only a machine's is flagged", () => {
  const file = bytesOf(`${GERMAN}msgid "a"\nmsgstr "A"\n\nmsgid "b"\nmsgstr ""\n\n#, fuzzy\nmsgid "c"\nmsgstr "C"\n`);
  expect(po.spans(file, "de").map(({ translation }) => translation?.isDraft)).toEqual([false, undefined, true]);
  const output = po.splice(
    file,
    [
      { key: "b", text: ["B"] },
      { key: "c", text: ["Z"], isReviewed: true },
    ],
    "de",
  );
  expect(textOf(output)).toBe(
    `${GERMAN}msgid "a"\nmsgstr "A"\n\n#, fuzzy\nmsgid "b"\nmsgstr "B"\n\nmsgid "c"\nmsgstr "Z"\n`,
  );
});

test("contexts make two entries, and a wrapped msgid is one string", () => {
  const file = `${GERMAN}msgctxt "a"\nmsgid "Open"\nmsgstr ""\n\nmsgctxt "b"\nmsgid "Open"\nmsgstr ""\n\nmsgid ""\n"One "\n"two\\n"\nmsgstr ""\n`;
  expect(keysOf(file)).toEqual(["a|Open", "b|Open", "One two\n"]);
  expect(spliced(po, file, shouted, "de")).toMatch(/msgstr "ONE TWO\\n"\n$/);
});

test("C's arguments are numbered when swapped, and Python's keep their order", () => {
  const entry = (flag: string) => `${GERMAN}#, ${flag}\nmsgid "%s has %d"\nmsgstr ""\n`;
  expect(spliced(po, entry("c-format"), (text) => text.toReversed(), "de")).toContain('msgstr "%2$d has %1$s"');
  expect(po.spans(bytesOf(entry("python-format")))[0].text[0]).toMatchObject({ keeps: "order" });
});

test("another language's translations do not count, but English ones are the source", () => {
  const file = (language: string) => `${header(`Language: ${language}`)}msgid "home.title"\nmsgstr "Welcome"\n`;
  expect(po.spans(bytesOf(file("de")), "fr")).toEqual([{ key: "home.title", line: 5, text: ["home.title"] }]);
  expect(textOf(po.splice(bytesOf(file("de")), [], "fr"))).toMatch(/Language: fr.*msgstr ""\n$/s);
  expect(spliced(po, file("en"), shouted, "fr")).toContain('msgstr "WELCOME"');
});

test("a file in Latin-1 is read, and becomes UTF-8 when it changes", () => {
  const file = Buffer.from(
    `${GERMAN.replace("UTF-8", "ISO-8859-1")}msgid "a"\nmsgstr "schön"\n\nmsgid "b"\nmsgstr ""\n`,
    "latin1",
  );
  expect(shown(po.spans(file, "de")[0].translation?.text)).toBe("schön");
  expect(po.splice(file, [], "de")).toEqual(file);
  expect(textOf(po.splice(file, [{ key: "b", text: ["€"] }], "de"))).toMatch(/charset=UTF-8.*schön.*€/s);
});

test("a placeholder in a tag or an address does not cut it in two", () => {
  const file = `${GERMAN}#, python-format\nmsgid "See <a href=\\"/%(id)s/edit\\">this</a> or https://a.org/%(id)s/x."\nmsgstr ""\n`;
  expect(spliced(po, file, shouted, "de")).toContain(
    '"SEE <a href=\\"/%(id)s/edit\\">THIS</a> OR https://a.org/%(id)s/x."',
  );
});
