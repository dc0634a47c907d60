import { expect, it } from "vitest";
import { copy, reverse, scripted } from "../../../test/support/scripted.ts";

const [RED, BOLD, RESET] = ["\x1b[38;5;196m", "\x1b[1m", "\x1b[0m"];

it.each([
  `The dog is ${RED}${BOLD}very hungry${RESET} today.`,
  `${RED}The dog is ${BOLD}very hungry today.\x1b(B\x1b[m`,
  `\x1b[2K\x1b[1GThe dog is \x1b[01;31m\x1b[Kvery\x1b[m\x1b[K hungry today.`,
  `The \x1b]8;;https://example.com/\x1b\\dog\x1b]8;;\x1b\\ is very hungry today.`,
])("keeps a terminal's codes, and shows the model none of them: %j", async (text) => {
  const model = scripted(copy);
  expect(await model.textOf(text)).toBe(text);
  expect(model.shown.at(0)).toBe("The dog is very hungry today.");
});

it("moves a colour with its word", async () => {
  expect(await scripted(reverse).textOf(`We see ${RED}dogs${RESET} here.`)).toBe(`here ${RED}dogs${RESET} see We.`);
});
