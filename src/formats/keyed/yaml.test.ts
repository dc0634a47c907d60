import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { bytesOf, HOSTILE, shouted, spliced, testFormat, textOf } from "../../../test/support/format-suite.ts";
import { shouting } from "../../../test/support/shouting.ts";
import { translateFile } from "../translate-file.ts";
import { yaml } from "./yaml.ts";

const FILE = `# A note
---
en:
  plain: Some words # why
  wrapped: Words that
    run on
  single: 'It''s here'
  "double": "Line\\nbreak"
  literal: |
    One line.
    Another.

  folded: >- # kept
    Folded
    words.
  flow: { a: First, b: [Second, Third] }
  list:
    - name: Ann
      role: Cook
    -
    - Last
  files:
    one: One file
    other: "%{count} files"
`;

testFormat(yaml, {
  file: FILE,
  malformed: [
    ["a: 1\nb: c: d\n", 2, 4],
    ["a: x\n---\nb: y\n", 2, 1],
    ["en:\n  a: x\nde:\n  a: y\n", 3, 1],
    ["only words", 1, 1],
  ],
});

test("YAML 1.1 reads any text as that string, in each style", () => {
  const property = fc.property(
    fc.oneof(HOSTILE, fc.constantFrom("on", "y", "1:30", "2001-01-01", "e5", "0o7")),
    (text) => {
      const { de } = parse(
        spliced(yaml, FILE, () => text, "de"),
        { version: "1.1" },
      );
      expect([de.plain, de.single, de.double, de.literal, de.folded, de.flow.a, de.list[2]]).toEqual(
        Array(7).fill(text),
      );
    },
  );
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("Norwegian's root is quoted, and so are values that would be something else", () => {
  const output = spliced(
    yaml,
    "en:\n  a: Nope\n  b: Empty\n",
    (_, key) => (key === "a" ? "No" : "Achtung: leer"),
    "no",
  );
  expect(output).toBe('"no":\n  a: "No"\n  b: "Achtung: leer"\n');
});

test("an anchor is translated once, and symbols, patterns and settings not at all", () => {
  const file =
    'a: &ok Saved\nb: *ok\norder: [:day]\nshort: "%b %d"\ndate:\n  order:\n  - year\nround_mode: default\nn: 3\n';
  expect(spliced(yaml, file, shouted, "de")).toBe(file.replace("Saved", "SAVED"));
  expect(spliced(yaml, "a: &ok Saved\nb: *ok\nc: Gone\n", () => undefined, "de")).toBe("a: &ok Saved\nb: *ok\n");
});

test("a bare yes, no, on or off is a setting, unless it is spelt as a label", () => {
  const settings = "a: yes\nb: [no, on]\nc: off\n";
  expect(spliced(yaml, `${settings}d: "yes"\ne: On\noff: off\n`, shouted, "de")).toBe(
    `${settings}d: "YES"\ne: "ON"\noff: "OFF"\n`,
  );
});

test.each(["nav", "app", "ui", "my", "id", "new", "id:\n  b: 1\nmy"])("a root named %j is no language", (root) => {
  expect(spliced(yaml, `${root}:\n  a: x\n`, shouted, "de")).toBe(`${root}:\n  a: X\n`);
});

test("such a root is a language in a file that is translated from it", async () => {
  const { bytes } = await translateFile(shouting(), bytesOf("id:\n  a: x\n"), {
    format: "yaml",
    source: "id-ID",
    target: "de",
  });
  expect(textOf(bytes)).toBe("de:\n  a: X\n");
});

test("plural forms come and go in the file's layout", () => {
  const file = "en:\n  n:\n    one: a file # note\n    other: '%{count} files'\n  z: end\n";
  expect(spliced(yaml, file, shouted, "ru")).toBe(
    "ru:\n  n:\n    one: \"%{count}=1 FILE\" # note\n    few: '%{count}=3 FILES'\n    many: '%{count}=5 FILES'\n    other: '%{count}=1.5 FILES'\n  z: END\n",
  );
  expect(spliced(yaml, file, shouted, "ja")).toMatch(/^ja:\n {2}n:\n {4}other: '%\{count\}=\d FILES'\n {2}z: END\n$/);
});

test("a block stays a block", () => {
  expect(spliced(yaml, "a: |\n  One.\n\n  Two.\nb: >-\n  Three\n  four\n", shouted)).toBe(
    "a: |\n  ONE.\n\n  TWO.\nb: >-\n  THREE FOUR\n",
  );
});

test("a string marked with a bare ! is words, and one with a tag of its own is not", () => {
  expect(spliced(yaml, "a: ! '%{n} new'\nb: !ruby/regexp /new/\n", shouted)).toBe(
    "a: ! '%{N} NEW'\nb: !ruby/regexp /new/\n",
  );
});

test("reads the strings of an ordered map, and no binary data", () => {
  const file = bytesOf("a: !!omap\n  - b: Hello\nc: !!binary aGk=\nd: !!str Bye\n");
  expect(yaml.spans(file).map(({ key, text }) => [key, text])).toEqual([
    ["a[0].b", ["Hello"]],
    ["d", ["Bye"]],
  ]);
});
