import { describe, expect, test } from "vitest";
import { bytesOf, shouted, shown, spliced, testFormat, textOf } from "../../../test/support/format-suite.ts";
import { arb, icu, json } from "./json.ts";

const read = (file: string, target?: string, format = json) =>
  format.spans(bytesOf(file), target).map(({ key, text }) => [key, shown(text)]);
const compact = (value: unknown) => JSON.stringify(value);

testFormat(json, {
  file: `{
\t"b": "Caf\\u00e9 \\/ bar", // a note
\t"10": "Ten",
\t"2": { "deep": ["Red", 3, null, "Blue"], "flat": "Green" },
\t"file_one": "One file",
\t"file_other": "{{count}} files",
\t"days": { "one": "A day", "other": "%{count} days" }
}
`,
  malformed: [
    ['{\n  "a": "x"\n  "b": "y"\n}', 3, 3],
    ['{"a": "x', 1, 7],
    ['\n"words"', 2, 1],
    ["[".repeat(100_000), 1, 201],
  ],
});

test("only strings change, a key is not split, and an array stays one", () => {
  expect(spliced(json, '{"a.b": ["Red", 3, null, ""]}', shouted, "de")).toBe('{"a.b": ["RED", 3, null, ""]}');
  expect(read('{"a.b": "x", "a": {"b": "y"}, "__proto__": "z"}').map(([key]) => key)).toEqual([
    "a.b",
    "a.b#2",
    "__proto__",
  ]);
});

test("date patterns are copied", () => {
  const file = compact({ a: "MMM d, yyyy", b: "%B %d at %H:%M", c: "%s of %d", d: "a day" });
  expect(JSON.parse(spliced(json, file, shouted))).toEqual({
    a: "MMM d, yyyy",
    b: "%B %d at %H:%M",
    c: "%S OF %D",
    d: "A DAY",
  });
});

describe("plurals", () => {
  const file = '{\n  "file_one": "{{count}} file",\n  "file_other": "{{count}} files"\n}';

  test.each([
    ["ja", "other"],
    ["de", "one other"],
    ["fr", "one many other"],
    ["ro", "one few other"],
    ["pl", "one few many other"],
    ["ar", "zero one two few many other"],
  ])("%s gets %s, each read with a number of its own", (target, categories) => {
    const output = spliced(json, file, shouted, target);
    const forms = Object.entries<string>(JSON.parse(output));
    expect(forms.map(([key]) => key.slice(5)).join(" ")).toBe(categories);
    for (const [key, text] of forms) {
      expect(`file_${new Intl.PluralRules(target).select(Number(/=(\S+)/.exec(text)?.[1]))}`).toBe(key);
    }
    expect(output).toBe(JSON.stringify(JSON.parse(output), null, 2));
    expect(read(output, target).map(([key]) => key)).toEqual(forms.map(([key]) => key));
  });

  test("the forms that a file lacks are marked", () => {
    expect(json.spans(bytesOf(file), "pl").map(({ isDerived }) => isDerived)).toEqual([
      undefined,
      true,
      true,
      undefined,
    ]);
  });

  test.each([
    ["de", "One file", "{{count}} files", "One file"],
    ["ru", "One file", "{{count}} files", "{{count}} file"],
    ["fr", "A guest sent a file", "A guest sent {{count}} files", "A guest sent {{count}} file"],
    ["ru", "Every hour", "Every {{count}} hours", "Every {{count}} hours"],
    ["ru", "File", "Files", "File"],
  ])("in %s, `one` from %s and %s is %s", (target, one, other, expected) => {
    expect(read(compact({ n_one: one, n_other: other }), target)[0]).toEqual(["n_one", expected]);
  });

  test("a zero is kept, a bare key is the singular, and a list's `other` is no plural", () => {
    const file = compact({
      n_zero: "None",
      n: "Cat",
      n_other: "{{count}} cats",
      kind_other: "Other",
      sex: { f: "F", other: "X" },
    });
    expect(read(file, "de")).toEqual([
      ["n_zero", "None"],
      ["n", "Cat"],
      ["n_one", "Cat"],
      ["n_other", "{{count}} cats"],
      ["kind_other", "Other"],
      ["sex.f", "F"],
      ["sex.other", "X"],
    ]);
  });

  test("ordinals have their own forms", () => {
    const forms = { one: "st", two: "nd", few: "rd", other: "th" };
    const file = compact(
      Object.fromEntries(Object.entries(forms).map(([form, end]) => [`p_ordinal_${form}`, `{{count}}${end}`])),
    );
    expect(spliced(json, file, shouted, "fr")).toBe(
      '{"p_ordinal_one":"{{count}}=1ST","p_ordinal_other":"{{count}}=5TH"}',
    );
  });

  test("a person's extra form is written, and a machine's forms are left out together", () => {
    const extra = [{ key: "file_zero", text: ["Keine"], isReviewed: true }];
    expect(read(textOf(json.splice(bytesOf(file), extra, "de")))[0]).toEqual(["file_zero", "Keine"]);
    expect(spliced(json, file, (text, key) => (key === "file_few" ? undefined : text), "pl")).toBe("{\n}");
  });
});

test.each([
  ["a", '{"b": {"c": "2"}, "d": ["3", "4"]}'],
  ["b.c", '{"a": "1", "d": ["3", "4"]}'],
  ["d[0]", '{"a": "1", "b": {"c": "2"}, "d": ["3", "4"]}'],
  ["d[0] d[1]", '{"a": "1", "b": {"c": "2"} }'],
])("leaving out %s gives %s", (keys, expected) => {
  const file = '{"a": "1", "b": {"c": "2"}, "d": ["3", "4"]}';
  expect(spliced(json, file, (text, key) => (keys.split(" ").includes(key) ? undefined : text), "de")).toBe(expected);
});

describe("dialects", () => {
  const syntaxOf = (value: unknown, format = json) => format.spans(bytesOf(compact(value)))[0].syntax;

  test("ICU is known by a typed argument, and ARB's quoting by a doubled apostrophe", () => {
    expect(syntaxOf({ a: "Hi", b: "{n, plural, other {# cats}}" })).toBe("icu");
    expect(syntaxOf({ a: { defaultMessage: "Hi", description: "A greeting" } })).toBe("icu");
    expect(syntaxOf({ a: "Hi {{name}}, {{n, number}}" })).toBeUndefined();
    expect(syntaxOf({ a: "Hi {name}" }, icu)).toBe("icu");
    expect(syntaxOf({ a: "It's {name}", "@a": {} })).toBe("icu-literal");
    expect(syntaxOf({ a: "It''s {name}" }, arb)).toBe("icu");
  });

  test("ARB keeps its metadata and names its locale", () => {
    const file = '{\n  "a": "Hi",\n  "@a": {"description": "A greeting"}\n}';
    const output = spliced(json, file, shouted, "pt-BR");
    expect(output).toBe('{\n  "@@locale": "pt_BR",\n  "a": "HI",\n  "@a": {"description": "A greeting"}\n}');
    expect(spliced(json, output, shouted, "de")).toBe(output.replace("pt_BR", "de"));
    expect(JSON.parse(spliced(arb, '{"a": "Hi"}', () => undefined, "de"))).toEqual({ "@@locale": "de" });
  });

  test("Chrome has only its messages translated, and loses an entry whole", () => {
    const a = {
      message: "Hi $WHO$",
      description: "A greeting",
      placeholders: { who: { content: "$1", example: "Ann" } },
    };
    const output = spliced(
      json,
      compact({ a, b: { message: "No", description: "x" } }),
      (text, key) => (key === "a.message" ? shouted(text) : undefined),
      "de",
    );
    expect(JSON.parse(output)).toEqual({ a: { ...a, message: "HI $WHO$" } });
  });

  test("one misspelt field does not make a file's descriptions messages, and a list of messages has some too", () => {
    const entries = Array.from({ length: 10 }, (_, i) => [
      `m${i}`,
      { message: "Hi", [i ? "description" : "desc"]: "x" },
    ]);
    const file = compact(Object.fromEntries(entries));
    expect(read(file).map(([, text]) => text)).toEqual(Array(10).fill("Hi"));
    expect(read(compact([{ id: "a.b", defaultMessage: "Hi", description: "x" }]))).toEqual([
      ["[0].defaultMessage", "Hi"],
    ]);
  });

  test("what identifies a list's item is copied, and so is a direction", () => {
    const file = compact({
      id: "id",
      dir: "ltr",
      menu: [{ id: "home", icon: "house", value: "My home", label: "home" }],
    });
    expect(JSON.parse(spliced(json, file, shouted, "de"))).toEqual({
      ...{ id: "ID", dir: "ltr" },
      menu: [{ id: "home", icon: "house", value: "MY HOME", label: "HOME" }],
    });
  });

  test("the older i18next's pairs keep their names, and are read with counts", () => {
    expect(spliced(json, compact({ n: "{{count}} cat", n_plural: "{{count}} cats" }), shouted, "de")).toBe(
      compact({ n: "{{count}}=1 CAT", n_plural: "{{count}}=5 CATS" }),
    );
  });

  test.each([
    [
      ["%d new entry", "%d new entries"],
      ["1", "5"],
    ],
    [
      ["{n} day ago", "{n} days ago"],
      ["1", "5"],
    ],
    [["%d cats", "%d dogs"], []],
    [["%d cat of %s", "%d cats of %s"], []],
  ])("the list %j is read with the counts %j", (list, counts) => {
    const parts = json.spans(Buffer.from(compact({ list })), "de").flatMap(({ text }) => text);
    expect(parts.flatMap((part) => (typeof part === "string" ? [] : (part.sample ?? [])))).toEqual(counts);
  });
});
