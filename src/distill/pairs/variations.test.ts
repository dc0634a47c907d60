import { expect, it } from "vitest";
import { Variations } from "./variations.ts";

const SEEDS = [...Array(120).keys()];
const variationsOf = (pair, target = "de", share = 1) =>
  SEEDS.flatMap((seed) => new Variations({ source: "en", target }, share, seed).of(pair));

it("puts the same new name and number on both sides, and changes nothing else", () => {
  const all = variationsOf(["In August we sent Ann Lee 45 letters.", "Im August gingen 45 Briefe an Ann Lee."]);
  const swapped = all.filter(([source]) => source.includes("we sent"));
  for (const [source, target] of swapped) {
    const [, name, number] = /^In August we sent (.+) (\S+) letters\.$/.exec(source);
    expect(target).toBe(`Im August gingen ${number} Briefe an ${name}.`);
  }
  const sources = swapped.map(([source]) => source).join("\n");
  for (const kind of [/sent Tom /, / 100 letters/, /sent [{%]/, /\{count\}|%d/]) expect(sources).toMatch(kind);
  expect(new Set(sources.split("\n")).size).toBeGreaterThan(70);
  expect(all.filter((pair) => !swapped.includes(pair)).map((pair) => pair.join(" | "))).toSatisfy(
    (others) =>
      others.includes("IN AUGUST WE SENT ANN LEE 45 LETTERS. | IM AUGUST GINGEN 45 BRIEFE AN ANN LEE.") &&
      others.includes("In August We Sent Ann Lee 45 Letters. | Im August gingen 45 Briefe an Ann Lee."),
  );
});

it("keeps a number's plural form, in the target's language too", () => {
  const numbers = variationsOf(["He is 21 years old.", "Ему 21 год."], "ru").map(([, target]) => target.split(" ")[1]);
  expect(new Set(numbers).size).toBeGreaterThan(3);
  for (const number of numbers) expect(number).toMatch(/^[2-9]1$/);
});

it("keeps a year a year", () => {
  const years = variationsOf(["It was in 1858.", "Es war 1858."]).map(([, target]) => target.split(" ")[2]);
  expect(new Set(years).size).toBeGreaterThan(20);
  for (const year of years) expect(year).toMatch(/^18\d\d\.$/);
});

it("takes no word for a name because it starts a sentence, nor a part of a number for one", () => {
  const pair = ["Man paid 1,500 for 2.5 kg.", "Man zahlte 1 500 für 2,5 kg."];
  for (const [source] of variationsOf(pair)) expect(source.toLowerCase()).toBe(pair[0].toLowerCase());
});

it("always adds a pair as a translator would show it: with stand-ins, and dressed as a sentence", () => {
  const shown = variationsOf(["send {count} files to {name}...", "{count} Dateien an {name} senden…"], "de", 1e-9);
  expect(shown).toHaveLength(SEEDS.length);
  expect(shown).toContainEqual(["Send 100 files to Tom.", "100 Dateien an Tom senden."]);
  expect(shown.join()).not.toMatch(/[{}]/);
  expect(variationsOf(["Hello, {name}", "Hallo, {name}"], "de", 0)).toEqual([]);
});

it.each([
  ["It was on 25 February.", "Es war am 25. Februar."],
  ["It was on February 25.", "Es war am 25. Februar."],
])("keeps a day a day in %j", (...pair) => {
  const days = variationsOf(pair).map(([, target]) => Number(target.split(" ")[3]));
  expect(new Set(days).size).toBeGreaterThan(15);
  expect(Math.max(...days)).toBeLessThanOrEqual(28);
});

it.each([
  ["We need 25 800 beds.", "Wir brauchen 25 800 Betten."],
  ["We meet at 11 a.m.", "Wir treffen uns um 11.00 Uhr."],
  ["It is Klaus's dog.", "Es ist Klaus’ Hund."],
])("replaces nothing that is bound to its neighbours in %j", (...pair) => {
  for (const [source] of variationsOf(pair)) expect(source.toLowerCase()).toBe(pair[0].toLowerCase());
});

it.each([
  ["%1 characters at the end", "%1 Zeichen am Ende", /^(\d+) characters at the end\. \1 Zeichen am Ende\.$/],
  ["Files in use", "benutzte Dateien", /^Files in use\. Benutzte Dateien\.$/],
  ["app for phones", "iPhone-App", /^App for phones\. iPhone-App\.$/],
])("shows %j as a translator does", (source, target, shown) => {
  expect(variationsOf([source, target], "de", 1e-9)[0].join(" ")).toMatch(shown);
});
