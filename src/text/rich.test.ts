import { expect, test } from "vitest";
import { reverse, scripted } from "../../test/support/scripted.ts";
import type { Code } from "./rich.ts";

const open: Code = { kind: "open", written: "**", element: 1 };
const close: Code = { kind: "close", written: "**", element: 1 };
const who: Code = { kind: "name", written: "`who`" };

test("codes go with their words, and a mark in the text is no code", async () => {
  const { parts, text } = await scripted(reverse).translate({
    text: ["Tell ", who, " of the ", open, "red", close, " car \ufffc"],
  });
  expect(parts).toEqual(["car ", open, "red", close, " the of ", who, " Tell \ufffc"]);
  expect(text).toBe("car **red** the of `who` Tell \ufffc");
});

test("a spelling comes back where it was copied, and inside an address", async () => {
  const and: Code = { kind: "spelling", written: "&amp;", reads: "&" };
  const wrap: Code = { kind: "spelling", written: "\n> ", reads: " " };
  const { parts } = await scripted(reverse).translate({
    text: ["One", wrap, "two.", wrap, "See http://a.org/?b", and, "c"],
  });
  expect(parts).toEqual(["two One.", wrap, "http://a.org/?b", and, "c See"]);
});

test("the model reads a count's sample", async () => {
  const model = scripted(reverse);
  await model.translate({ text: ["I have ", { kind: "number", written: "#", sample: "5" }, " files."] });
  expect(model.shown).toEqual(["I have 5 files."]);
});
