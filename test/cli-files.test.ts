/** `translate FILE` and `localize` as commands, with the bundled model. */
import { expect, test } from "vitest";
import { run } from "./support/cli.ts";
import { project } from "./support/project.ts";

const EN = '{\n  "hello": "Good morning, {{name}}!",\n  "save": "Save"\n}\n';
const FILES = { "en.json": EN, "memory.tsv": "Save\tSichern\n", "a.pdf": "%PDF-", "a.docx": "" };

test("translate takes a file's format from its name, and uses a memory", async () => {
  const { folder, read } = project(FILES);
  const ended = await run(folder, "translate en.json --memory memory.tsv --out new/de.json --json --threads 1");
  expect(JSON.parse(read("new/de.json"))).toEqual({
    hello: expect.stringMatching(/Morgen.*\{\{name\}\}/),
    save: "Sichern",
  });
  expect([ended.status, JSON.parse(ended.stdout.split("\n")[1])]).toMatchObject([0, { key: "save", line: 3 }]);
});

test.each([
  ["en.json --out ./en.json", /same file as the input/],
  ["a.pdf", /a\.pdf is a PDF/],
  ["a.docx", /--out/],
])("translate %s is refused", async (words, message) => {
  const { folder, snapshot } = project(FILES);
  expect(await run(folder, `translate ${words}`)).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
  expect(snapshot()).toEqual(FILES);
});

test("translate gives the attention of a long line, sentence by sentence", async () => {
  const { folder } = project({ "long.txt": `${"The dog is in the house. ".repeat(45)}Good night.\n` });
  const { stdout } = await run(folder, "translate long.txt --json --attention --beam 1 --threads 1");
  const { attention, sentences } = JSON.parse(stdout);
  expect([attention.length, sentences.length, attention[45].source.join("")]).toEqual([
    46,
    46,
    expect.stringContaining("night"),
  ]);
});

test("localize fails a check, translates, and then passes", async () => {
  const { folder, read } = project({ ...FILES, "de.json": "{}" });
  const localize = (flags: string) => run(folder, `localize en.json --target de --out {lang}.json ${flags}`);
  expect(await localize("--check")).toEqual({
    ...{ status: 1, stdout: "de.json: 2 missing\n" },
    stderr: expect.stringContaining('error: en.json, line 3, "save", in de.json: It has no translation.'),
  });
  expect(await localize("--memory memory.tsv --threads 1")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^de\.json: 1 translated, 1 reused/),
  });
  expect(JSON.parse(read("de.json"))).toEqual({
    hello: expect.stringMatching(/Morgen.*\{\{name\}\}/),
    save: "Sichern",
  });
  expect(await localize("--check --model ./none")).toEqual({
    status: 0,
    stdout: "1 translation up to date.\n",
    stderr: "",
  });
});
