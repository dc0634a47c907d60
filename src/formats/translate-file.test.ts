import { expect, test, vi } from "vitest";
import { bytesOf, textOf } from "../../test/support/format-suite.ts";
import { shouting } from "../../test/support/shouting.ts";
import { TranslationMemory } from "../memory/memory.ts";
import { PAPER_SEARCH } from "../search/beam.ts";
import { completeOptions } from "../text/options.ts";
import { formatOf } from "./registry.ts";
import { describePlace, translateFile } from "./translate-file.ts";
import type { PassageTranslator } from "./translate-spans.ts";

const translated = (file: string, options: Parameters<typeof translateFile>[2], translator = shouting()) =>
  translateFile(translator, bytesOf(file), { target: "de", ...options });

test.each([
  ["EN.JSON", "{}", "json"],
  ["a.pot.gz", "", "po"],
  ["strings.xml", "<!-- c --><resources/>", "android"],
  ["news.en", "Words", "text"],
  ["dev.mkd", "Macedonian", "text"],
  ["news.ts", "Tsonga", "text"],
  ["v1.json/README", "Words", "text"],
])("%s holding %j is %s", (name, contents, format) => expect(formatOf(name, bytesOf(contents))).toBe(format));

test.each([
  ["a.pdf", "", "a PDF"],
  ["download", "%PDF-1.7", "a PDF"],
  ["a.xlsx", "", "a spreadsheet"],
  ["pom.xml", "<project/>", "an unknown kind of XML"],
  ["a.ts", "export const a = 1;", "source code"],
])("%s is refused by name, unless it is to be text", async (name, contents, kind) => {
  await expect(translated(contents, { name })).rejects.toThrow(new RegExp(`^${name} is ${kind}.*--format text`));
  expect(textOf((await translated(contents, { name, format: "text" })).bytes)).toBe(contents.toUpperCase());
});

test("each text goes to the model once, unless a memory has it", async () => {
  const [asked, onProgress] = [vi.fn(), vi.fn()];
  const memory = new TranslationMemory([["Save", "Sichern"]], "de");
  const file = await translated(
    '{"a": "Open", "b": "Open", "c": "Save"}',
    { name: "a.json", memory, onProgress },
    shouting(asked),
  );
  expect(textOf(file.bytes)).toBe('{"a": "OPEN", "b": "OPEN", "c": "Sichern"}');
  expect([asked.mock.calls, onProgress.mock.lastCall]).toEqual([[[["Open"]]], [{ done: 2, total: 2 }]]);
  expect(file.strings[2]).toMatchObject({ key: "c", line: 1, source: "Save", text: "Sichern", confidence: 1 });
});

test("a string whose placeholder is lost is left out and named, and running text keeps its source", async () => {
  const strings = await translated('"a" = "Open";\n"b" = "A lossy %@";\n', { name: "a.strings" });
  expect([textOf(strings.bytes), strings.leftOut]).toEqual([
    '"a" = "OPEN";\n',
    [{ key: "b", line: 2, source: "A lossy %@", message: "The translation lost %@." }],
  ]);
  const page = await translated("Open\n\nA lossy `code`\n", { format: "markdown" });
  expect([textOf(page.bytes), page.leftOut.length]).toEqual(["OPEN\n\nA lossy `code`\n", 1]);
});

test("a second try is one that sampling allows", async () => {
  const checking: PassageTranslator = {
    translatePassages: (texts, { sample, beam }) =>
      shouting().translatePassages(texts, completeOptions({ sample, beam }, PAPER_SEARCH)),
  };
  const { leftOut } = await translated('"b" = "A lossy %@";\n', { name: "a.strings", sample: true }, checking);
  expect(leftOut).toMatchObject([{ key: "b" }]);
});

test("a file that comes back unchanged is reported", async () => {
  expect((await translated('{"a": 1}', { name: "a.json" })).warnings).toMatchObject([{ kind: "unchanged" }]);
});

test.each([
  ['{\n "a" 1}', { name: "a.json" }, /^a\.json, line 2, column 6: the file /],
  ["", {}, /needs the file's name or its format/],
  ["", { format: "word" }, /"word" is not a format/],
  ["", { name: "a.po", target: undefined }, /--target de/],
  ["Words", { name: "a.txt", signal: AbortSignal.abort() }, /abort/],
])("%j with %j is refused", (file, options, message) => expect(translated(file, options)).rejects.toThrow(message));

test("a place in an archive is told by its words, and any other by its line", () => {
  const place = { line: 2, source: "Read <g1>this</g1>" };
  expect(describePlace("a.docx", { ...place, member: "word/document.xml" })).toBe('a.docx, at "Read this"');
  expect(describePlace("en.json", { ...place, key: "a" })).toBe('en.json, line 2, "a"');
});
