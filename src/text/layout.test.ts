import fc from "fast-check";
import { expect, it } from "vitest";
import { filledWith, layoutOf } from "./layout.ts";

const upTo = (most: number) => (piece: string) => piece.length <= most;

it("keeps line breaks, indentation and empty lines out of the pieces", () => {
  expect(layoutOf("  One two.\r\n\n\tThree ", upTo(99))).toEqual({
    pieces: ["One two.", "Three"],
    gaps: ["  ", "\r\n\n\t", " "],
  });
});

it("cuts after a sentence rather than a clause, and after a clause rather than a word", () => {
  expect(layoutOf("We came home. Then, at last, we ate.", upTo(25)).pieces[0]).toBe("We came home.");
  expect(layoutOf("We came home, and then we ate it", upTo(25)).pieces[0]).toBe("We came home,");
});

it("gives short pieces of whole characters, which rebuild the text with their gaps", () => {
  const unit = fc.constantFrom(
    "a",
    "word",
    " ",
    "   ",
    "\n",
    "\r",
    "\t",
    "\0",
    ". ",
    ", ",
    "。",
    "🎉",
    "\u2028",
    "\u00a0",
  );
  const property = fc.property(
    fc.string({ unit, maxLength: 80, size: "max" }),
    fc.integer({ min: 2, max: 30 }),
    (text, most) => {
      const layout = layoutOf(text, upTo(most));
      expect(filledWith(layout, layout.pieces)).toBe(text);
      expect(layout.gaps.join("")).toMatch(/^[\s\p{Cc}]*$/u);
      for (const piece of layout.pieces) {
        expect(piece.length).toBeLessThanOrEqual(most);
        expect(piece).toMatch(/[^\s\p{Cc}]/u);
        expect(piece).not.toMatch(/[\n\p{Cs}]/u);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it.each([
  ["x", 2 ** 20],
  ["я", 2 ** 23],
])("looks at each character of a huge run of %s only a few times", (letter, length) => {
  let looked = 0;
  const { pieces } = layoutOf(letter.repeat(length), (piece) => {
    looked += piece.length;
    return piece.length <= length / 64;
  });
  expect(pieces.join("").length).toBe(length);
  expect(looked).toBeLessThan(8 * length);
});
