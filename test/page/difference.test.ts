import { expect, test } from "vitest";
import { differenceOf } from "../../web/result/difference.ts";

test.each([
  ["Der Hund schläft.", "Der Hase schläft.", ["Der ", "Hund", " schläft."]],
  ["Die Hunde da", "Die Hund da", ["Die ", "Hunde", " da"]],
  ["Er geht.", "Er geht heim.", ["Er geht", "", "."]],
  ["a\nb c\nd", "a\nb x\nd", ["b ", "c", ""]],
  ["我喜欢猫。", "我喜欢狗。", ["我喜欢", "猫", "。"]],
  ["a 😀", "a 😁", ["a ", "😀", ""]],
])("%j differs from %j in whole words", (text, other, expected) => {
  expect(differenceOf(text, other)).toEqual(expected);
});

test("a long line is cut round the change", () => {
  const side = "word ".repeat(100);
  const [before, changed, after] = differenceOf(`${side}new ${side}`, `${side}old ${side}`);
  expect([before, changed, after]).toEqual([`…${"word ".repeat(12)}`, "new", `${" word".repeat(12)}…`]);
});
