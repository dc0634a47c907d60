import { expect, it } from "vitest";
import { drawMix, faultsOf, TERMS } from "../../bench/text/mixes.ts";
import { PAIRS } from "../../test/support/runs.ts";
import { copy, reverse, scripted } from "../../test/support/scripted.ts";
import { Random } from "../base/random.ts";

const SENTENCES = PAIRS.map(([source]) => source);
const RUNS = Number(process.env.MIXES ?? 90);
const random = new Random(2);
const BABBLE = [
  ...["{name}", "{{", "}}", "{", "%", "%s", "$", "s", "https://example.org/a?b=1", "x@example.org", "🎉"],
  ...["<b>", "</p>", "<script", "<!--", "&lt;", "&", "<", ">", "\n", "\ufffc", "Tom", "Toms", "Mary", "100", "15"],
  ...["wort", "Wort", ".", "/", "-", "@", "(", " ", " ", " ", " "],
];
const babble = (most: number) => Array.from({ length: random.next() * most }, () => random.pick(BABBLE)).join("");

it.each([
  ["copies", copy],
  ["reverses", reverse],
  ["drops every other word", (text) => text.replace(/\S+ (\S+)/g, "$1")],
  ["doubles", (text) => `${text} ${reverse(text)}`],
  ["loops", (text) => `${text.split(" ")[0]} `.repeat(300)],
  ["says one word", () => "Ja"],
  ["says nothing", () => " "],
  ["writes no spaces", (text) => text.replaceAll(" ", "")],
  ["babbles markup and placeholders", () => babble(30)],
  [
    "puts markup and placeholders round each word",
    (text) => text.replace(/\w+/g, (word) => babble(3) + word + babble(3)),
  ],
])("loses and doubles nothing with a model that %s", async (name, script) => {
  const draws = new Random(name.length);
  const models = [undefined, "random", "NaN"].map((attention) => scripted(script, { attention }));
  for (let run = 0; run < RUNS; run++) {
    const mix = drawMix(draws, SENTENCES);
    const translation = await models[run % 3].textOf(mix.text, { format: mix.format, ...TERMS });
    expect(faultsOf(mix, translation), `${mix.text}\n${translation}`).toEqual([]);
  }
});

it("keeps the guarantees in alternatives", async () => {
  const model = scripted((text) => [
    reverse(text),
    babble(9),
    text.replace(/\w+/, ""),
    `${text} ${text}`,
    `So ${text}`,
  ]);
  let seen = 0;
  for (let run = 0; run < RUNS / 3; run++) {
    const mix = drawMix(random, SENTENCES);
    const { alternatives } = await model.translate(mix.text, { format: mix.format, alternatives: 4, ...TERMS });
    for (const { text } of alternatives) expect(faultsOf(mix, text), `${mix.text}\n${text}`).toEqual([]);
    seen += alternatives.length;
  }
  expect(seen).toBeGreaterThan(RUNS / 3);
});
