import { describe, expect, it } from "vitest";
import { refusal } from "../../../test/support/runs.ts";
import { copy, reverse, scripted } from "../../../test/support/scripted.ts";

/** It spoils every word but the names that stand in for others. */
const garbling = (text: string) => text.replace(/Tom|Mary|\d\d+|[a-zA-Z]/g, (part) => (part.length > 1 ? part : "x"));
const lightly = (text: string) => text.replace(/\b(?!Tom|Mary)\w*?[a-zA-Z]\w*/g, (word) => `${word.slice(1)}q`);

it.each([
  ...[
    "notes.txt",
    "src/index.ts",
    ".env",
    "run()",
    "rows[i][j]",
    "/usr/local/bin",
    "~/notes",
    "--force",
    "--out=dist",
    "-v",
  ],
  ...["C:\\Users\\Ann\\My Files\\notes.txt", "Ctrl+S", "Cmd+Shift+P", "LH456", "x86", "getUser"],
  ...["photo.JPG", "-xvzf", "<head>...</head>"],
  ...[":name", "[[user]]", "\\(name)", "$1", "$t(common.terms)", "@:common.terms", "$NAME$", "<%= user %>"],
  ...["%v", "%+v", "%q", "%w", "%[2]s"],
])("keeps %s, once, from a model that spoils it", async (kept) => {
  expect(await scripted(lightly).textOf(`Now see ${kept} here.`)).toBe(`owq eeq ${kept} ereq.`);
});

it("translates a word that touches an ellipsis in tags", async () => {
  const model = scripted(copy);
  await model.textOf("Loading<b>...</b>");
  expect(model.shown[0]).toMatch(/^Loading/);
});

it("leaves a number sign beside its placeholder", async () => {
  expect(await scripted(reverse).textOf("Read rule #%d now.")).toBe("now #%d rule Read.");
});

it("lets a model that can copy a file's name read it", async () => {
  const model = scripted(reverse);
  expect([await model.textOf("Open notes.txt now."), model.shown]).toEqual([
    "now notes.txt Open.",
    ["Open notes.txt now."],
  ]);
});

it.each([
  ["{\\an8}I am at home.", ["I am at home."]],
  ["I am at home.\\NYou are at work.", ["I am at home.", "You are at work."]],
  ["Read [the book](docs/book.md) today.", ["Read the book today."]],
  ["Look at ![my dog](dog.png).", ["Look at my dog."]],
  ["The city is old.[1] It is small.[2]", ["The city is old.", "It is small."]],
  ["It is **very** old.", ["It is very old."]],
  ["*Really* good, _very much_ so.", ["Really good, very much so."]],
  ["-Yes. -No, go home. - Why?", ["Yes.", "No, go home.", "Why?"]],
])("shows only the words of %s", async (text, shown) => {
  const model = scripted(copy);
  expect([await model.textOf(text), model.shown]).toEqual([text, shown]);
});

it("moves a link with its label", async () => {
  expect(await scripted(reverse).textOf("Read [this](a.md) right now.")).toBe("now right [this](a.md) Read.");
});

it.each([
  ["&File", "File.", "Datei.", "&Datei"],
  ["Open the d&oor", "Open the door.", "Mach das Tor auf.", "Mach das T&or auf"],
  ["Save _As", "Save as.", "Speichern als.", "Speichern _als"],
  ["Call AT&T now", "Call AT&T now.", "Ruf AT&T an.", "Ruf AT&T an"],
])("reads the access key of %s", async (text, shown, output, expected) => {
  const model = scripted(() => output);
  expect([await model.textOf(text), model.shown]).toEqual([expected, [shown]]);
});

it("shows Title Case in small letters, and gives a name that was copied its capitals back", async () => {
  const model = scripted((text) => text.replace("Open it in", "Öffne es in"));
  expect(await model.textOf("Open It In Microsoft Excel.")).toBe("Öffne es in Microsoft Excel.");
  expect(model.shown).toEqual(["Open it in microsoft excel."]);
});

it("takes a long row of names for no title, though a few of them are words", async () => {
  const names = `Tom Baker, ${"Tom, ".repeat(8)}Tom Smith.`;
  const model = scripted(reverse);
  await model.textOf(names);
  expect(model.shown).toEqual([names]);
});

describe("a name that the model changes", () => {
  const changing = (text: string) => text.replace("Tom met", "Tom traf").replace("GitHub", "Gitub").replace(/ C\b/, "");

  it.each(["Tom met GitHub.", "Tom met C."])("is hidden from it: %s", async (text) => {
    const result = await scripted(changing).translate(text);
    expect(result).toMatchObject({ text: text.replace("met", "traf"), warnings: [] });
  });
});

describe("a project's own patterns", () => {
  it.each([["~\\w+~"], [/~[A-Z]+~/i]])("keep what %s matches", async (pattern) => {
    const result = await scripted(garbling).textOf("Hi ~user~ and ~team~.", { protect: [pattern] });
    expect(result).toBe("xx ~user~ xxx ~team~.");
  });

  it.each([
    ["(a", /\/\(a\/ to protect is not a regular expression/],
    ["x*", /\/x\*\/ to protect matches the empty string/],
    ["(a+)+$", /\/\(a\+\)\+\$\/ to protect takes too long/],
  ])("are refused by name: %s", async (pattern, message) => {
    expect(await refusal(scripted(copy).translate("Go.", { protect: [pattern] }))).toMatch(message);
  });
});
