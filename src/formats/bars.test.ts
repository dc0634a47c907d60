import fc from "fast-check";
import { expect, test } from "vitest";
import { shouted } from "../../test/support/format-suite.ts";
import { writeRich } from "../text/rich.ts";
import { withBars } from "./bars.ts";

test.each([
  ["Vue", "pl", "no cats | one cat | {n} cats", "NO CATS | ONE CAT | {n}=5 CATS"],
  ["Vue", "pl", "{0} Posts|{0} Post|{0} Posts", "{0}=0 POSTS|{0}=1 POST|{0}=5 POSTS"],
  ["Laravel", "ru", "One cat|:count cats", ":count=1 CAT|:count=3 CATS|:count=5 CATS"],
  ["Symfony", "ja", "%count% cat|%count% cats", "%count%=5 CATS"],
  ["Polyglot", "de", "%{smart_count} cat |||| %{smart_count} cats", "%{smart_count}=1 CAT |||| %{smart_count}=5 CATS"],
  ["ranges", "pl", "{0} no cats|{1} a cat|]1,Inf[ cats", "{0} NO CATS|{1} A CAT|]1,Inf[ CATS"],
  ["a title", "pl", "Home | %site% blog", "HOME | %SITE% BLOG"],
])("%s into %s: %s", (_, target, text, expected) => {
  expect(writeRich(shouted(withBars(text, target)))).toBe(expected);
});

test("each form is a sentence of its own, but a bar inside markup parts nothing", () => {
  expect(withBars("cat | cats")).toEqual(["cat", { kind: "spelling", written: " | ", reads: "\n" }, "cats"]);
  expect(withBars("Hi {{ name | upper }}")).toEqual(["Hi {{ name | upper }}"]);
});

test("without a target, no character is lost", () => {
  const pieces = fc.constantFrom("|", " | ", "||||", "{0}", "[2,*]", "]1,Inf[", " ", "cat", ":count", "{", "(");
  const property = fc.property(fc.array(pieces), (all) => writeRich(withBars(all.join(""))) === all.join(""));
  fc.assert(property, { seed: 1, numRuns: 500 });
});
