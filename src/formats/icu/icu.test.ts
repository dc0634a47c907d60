import fc from "fast-check";
import { IntlMessageFormat } from "intl-messageformat";
import { expect, test } from "vitest";
import { copy, reverse, scripted } from "../../../test/support/scripted.ts";
import { unsealed, writeRich } from "../../text/rich.ts";
import { treesOf } from "./branches.ts";
import { type Message, parseMessage } from "./parse.ts";
import { printTree } from "./print.ts";

const into = (target: string, text: string, script = copy) => scripted(script, { pair: `en-${target}` }).textOf(text);
const BOOKS = "{count, plural, one {You have # book} other {You have # books}}";

test("each branch is translated as a whole sentence, with a number of its form", async () => {
  const model = scripted(reverse);
  expect(await model.textOf("Ann has {n, plural, =0 {no cats} one {# cat} other {# cats}} now.")).toBe(
    "{n, plural, =0 {now cats no has Ann.} one {now cat # has Ann.} other {now cats # has Ann.}}",
  );
  expect(model.shown).toEqual(["Ann has no cats now.", "Ann has 1 cat now.", "Ann has 5 cats now."]);
});

test.each([
  ["ja", BOOKS, "{count, plural, other {You have # books}}"],
  ["ro", "{n, plural, one {# cat} other {# cats}}", "{n, plural, one {# cat} few {# cats} other {# cats}}"],
  ["fr", "{n, plural, one {One file} other {# files}}", "{n, plural, one {# file} many {# files} other {# files}}"],
  ["de", "{n, plural, =1 {One file} other {# files}}", "{n, plural, =1 {One file} other {# files}}"],
  ["is", "{n, plural, =1 {One file} other {# files}}", "{n, plural, =1 {One file} one {# files} other {# files}}"],
  [
    "de",
    "{n} {n, plural, one {cat} other {cats}} {n, plural, one {is} other {are}}",
    "{n, plural, one {{n} cat is} other {{n} cats are}}",
  ],
  [
    "de",
    "<b>{n, plural, one {cat} other {cats}}</b> #1",
    "{n, plural, one {<b>cat</b> '#'1} other {<b>cats</b> '#'1}}",
  ],
  ["de", "{g, select, other {They} f {She}} left", "{g, select, f {She left} other {They left}}"],
  [
    "ja",
    "{a, plural, other {# of}} {b, plural, other {# go}}",
    "{a, plural, other {{b, plural, other {{a, number} of # go}}}}",
  ],
  [
    "ja",
    "{a, plural, other {# cats}}. And {b, plural, other {# dogs}}.",
    "{a, plural, other {# cats. }}{b, plural, other {And # dogs.}}",
  ],
  ["ja", "{n, plural, other {Pay {p, number, ::currency/EUR} by {d, date, ::yMMMd}}}", undefined],
  ["de", "{n, plural, offset:1 =1 {You} one {You and # friend} other {You and # friends}}", undefined],
])("into %s, %s has the target's forms", async (target, text, expected = text) => {
  expect(await into(target, text)).toBe(expected);
});

test("the model reads an ordinal with its ending, and writes its own", async () => {
  const model = scripted((sentence) => sentence.replace("1st", "1er").replace("5th", "5e"), { pair: "en-fr" });
  expect(await model.textOf("The {n, selectordinal, one {#st} two {#nd} few {#rd} other {#th}} day")).toBe(
    "{n, selectordinal, one {The #er day} other {The #e day}}",
  );
});

test("an apostrophe is doubled before an argument, except for Flutter, where `=1` is `one`", async () => {
  const model = scripted((sentence) => sentence.replace("the ", "l'"), { pair: "en-is" });
  expect((await model.translate({ text: ["See the {item}"], syntax: "icu" })).parts).toEqual(["See l''{item}"]);
  expect((await model.translate({ text: ["See the {item}"], syntax: "icu-literal" })).parts).toEqual(["See l'{item}"]);
  expect((await model.translate({ text: ["It''s {item}"], syntax: "icu" })).text).toBe("It''s {item}");
  const { text } = await model.translate({
    text: ["{n, plural, =1{One vote} other{{n} votes}}"],
    syntax: "icu-literal",
  });
  expect(text).toBe("{n, plural, =1 {{n} vote} other {{n} votes}}");
});

test("only the lines of a message are one, and warnings and sentences keep their places", async () => {
  const text = `It's {x} here.\r\n{n, plural,\n  other {# big cats}\n}\nПривет, мой друг\n${BOOKS}`;
  const result = await scripted(reverse, { pair: "en-ja" }).translate(text);
  expect(result.text).toMatch(
    /^here \{x\} It's.\r\n\{n, plural, other \{cats big #\}\}\nПривет, мой друг\n\{count, .*books # have You\}\}$/,
  );
  expect(result.warnings.filter(({ kind }) => kind === "untranslated")).toMatchObject([{ line: 5 }]);
  expect(result.sentences.at(-1)?.source).toBe(BOOKS);
  for (const { text, start } of result.sentences) expect(result.text.slice(start, start + text.length)).toBe(text);
});

test("an alternative changes one branch, and the confidence is the least", async () => {
  const model = scripted((sentence) => [sentence, sentence.replace("have", "own")]);
  const { alternatives, confidence } = await model.translate(BOOKS, { alternatives: 5 });
  expect(alternatives.map(({ text }) => text)).toEqual([
    BOOKS.replace("have", "own"),
    BOOKS.replace("have # books", "own # books"),
  ]);
  const branches = await Promise.all(model.shown.slice(0, 2).map((text) => model.translate(text)));
  expect(confidence).toBeCloseTo(Math.min(...branches.map((branch) => branch.confidence)), 1);
});

test("a message that is malformed or has too many branches is copied with a warning; unsplit, none is parsed", async () => {
  const many = Array.from({ length: 30 }, (_, i) => `{n${i}, plural, one {cat} other {cats}}`).join(" ");
  for (const text of ["{n, plural, one {# cat} other # cats}", many]) {
    expect(await scripted(reverse).translate(text)).toMatchObject({ text, warnings: [{ kind: "untranslated" }] });
  }
  const model = scripted(copy);
  await model.translate(BOOKS, { split: false });
  expect(model.shown).toEqual([BOOKS]);
});

test("a leading tag names the language whose forms a message gets", async () => {
  const model = scripted((sentence) => sentence.replace(/^>>\w+<< /, ""), { pair: "", tags: [">>jpn<<", ">>fra<<"] });
  expect(await model.textOf(`>>jpn<< ${BOOKS}`)).toBe("{count, plural, other {You have # books}}");
});

const format = (message: string, values = {}) =>
  new IntlMessageFormat(message, "en").format({ b: (chunks: unknown[]) => `[${chunks.join("")}]`, x: "X", ...values });
const printed = (text: string, change = (parts: readonly unknown[]) => parts) => {
  const message = parseMessage({ text: [text] }) as Message;
  return writeRich(
    unsealed((treesOf(message, "en") ?? []).map((tree) => printTree(tree, message, change as never)).join(""), []),
  );
};

test("the runtime shows any words that a model writes", () => {
  const words = fc
    .array(fc.constantFrom(..."' { } < > # | a / <b> <br/> \ufffc".split(" "), " "), { maxLength: 6 })
    .map((each) => each.join(""));
  const property = fc.property(
    words,
    words,
    fc.constantFrom("{x}", "{n, plural, other {{x}}}"),
    (before, after, message) => {
      expect(
        format(
          printed(message, (parts) => [before, ...parts, after]),
          { n: 2 },
        ),
      ).toBe(`${before}X${after}`);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("moving words into the branches changes nothing that the runtime shows", () => {
  const { message } = fc.letrec<{ message: string; part: string; choice: string }>((tie) => ({
    message: fc.array(tie("part"), { maxLength: 3 }).map((parts) => parts.join("")),
    part: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom("cat ", "#", "it's ", "''", "'{' ", "{x}", "{n}", ". Go"),
      tie("choice"),
      tie("message").map((inner) => `<b>${inner}</b>`),
    ),
    choice: fc
      .tuple(
        fc.constantFrom("n, plural, one", "n, plural, =0", "m, plural, offset:1 one", "m, plural, =1", "g, select, f"),
        tie("message"),
        tie("message"),
      )
      .map(([head, first, other]) => `{${head} {${first}} other {${other}}}`),
  }));
  const values = fc.record({ n: fc.nat(3), m: fc.nat(3), g: fc.constantFrom("f", "m") });
  const property = fc.property(message, values, (text, values) => {
    expect(format(printed(text), values)).toBe(format(text, values));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
