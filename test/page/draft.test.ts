import fc from "fast-check";
import { expect, test } from "vitest";
import { draftOf, isSentence, textOf, withPick } from "../../web/text/draft.ts";
import { piecesOf } from "../../web/text/pieces.ts";
import { Results } from "../../web/text/results.ts";
import { scripted } from "../support/scripted.ts";

const PAIR = { source: "en", target: "de" };

/** It marks the start of all that it is given, so a cut in another place would show. */
const marking = (pair = "en-de", known?: RegExp) =>
  scripted((sentence) => [`so ${sentence}`, `well ${sentence}`, `now ${sentence}`], { pair, known });

async function drafted(model, text: string, picks = {}, pair = PAIR) {
  const pieces = piecesOf(text, pair.source);
  const results = new Map();
  for (const { text } of pieces) results.set(text, await model.translate(text, { alternatives: 2 }));
  return draftOf({ text, ...pair }, pieces, (piece) => results.get(piece), picks);
}

test.each([
  ["It rains. Tom sleeps!  Why?\n\n  He is tired", ["It rains.", "Tom sleeps!", "Why?", "He is tired"]],
  ["Dr. Weber met J. A. Smith. It cost $20. Fine.", ["Dr. Weber met J. A. Smith.", "It cost $20.", "Fine."]],
  ['"Stop. Now." He left. "Why?"', ['"Stop. Now."', "He left.", '"Why?"']],
  ["Run `a. B` now. Then {x. Y} ends.", ["Run `a. B` now.", "Then {x. Y} ends."]],
  ["{n, plural,\n one {A dog. It barks.}\n other {Dogs.}}", ["{n, plural,\n one {A dog. It barks.}\n other {Dogs.}}"]],
  [">>fra<< It rains.\nTom sleeps.", [">>fra<< It rains.\nTom sleeps."]],
])("%j is cut into %j", (text, expected) => {
  expect(piecesOf(text, "en").map((piece) => piece.text)).toEqual(expected);
});

const FRAGMENTS = [
  ...[
    "The dog sleeps.",
    "It rains!",
    "Why not?",
    "Tom is here",
    "we go home.",
    "Dr. Weber left.",
    "See No. 5.",
    "etc.",
  ],
  ...[
    "It costs $20.",
    "He came on March 3.",
    "I thought...",
    "Note: it works.",
    "THE END.",
    "A Good Day.",
    "U.S.",
    "B.",
  ],
  ...['"Where?"', '"Stop.', 'Now."', "“Go.”", "she asked.", "(It is old.", "Very old.)", "[1]", "[Read it. Now](a.md)"],
  ...[
    "1.",
    "a)",
    "- ",
    "#",
    "|",
    "—",
    "😀",
    ":)",
    "{name}",
    "%s.",
    "`x.",
    "Y`",
    "<b>",
    "</b>",
    "https://a.org/b.",
    "```",
  ],
  ...["notes.txt.", "Ctrl+S.", "&File", "\\n", "中文。", "{n, plural, one {A dog.} other {Dogs.}}"],
];
const texts = fc
  .array(fc.tuple(fc.constantFrom(...FRAGMENTS), fc.constantFrom(" ", " ", " ", " ", "  ", "", "\n", "\n\n ", "\t")), {
    size: "+1",
    maxLength: 9,
  })
  .map((parts) => parts.flat().join(""));

test("the pieces' translations add up to the whole text's", async () => {
  const model = marking();
  await fc.assert(
    fc.asyncProperty(texts, async (text) => {
      expect(textOf(await drafted(model, text))).toBe(await model.textOf(text));
    }),
    { seed: 1, numRuns: Number(process.env.RUNS ?? 400) },
  );
});

test("sentences with no space between them get one where their translations need it", async () => {
  const model = scripted(() => "it rains.", { pair: "zh-en", known: /^/ });
  const [text, pair] = ["下雨了。我们回家。", { source: "zh", target: "en" }];
  expect(piecesOf(text, "zh")).toHaveLength(2);
  expect(textOf(await drafted(model, text, {}, pair))).toBe(await model.textOf(text));
});

test("a pick follows its sentence, and leaves the same sentence elsewhere alone", async () => {
  const model = marking();
  const [, second] = (await drafted(model, "it rains.\nit rains.")).filter(isSentence);
  const draft = await drafted(model, "we go.\nit rains.\n\nit rains.", withPick({}, second, 2));
  expect(textOf(draft).toLowerCase()).toBe("so we go.\nso it rains.\n\nnow it rains.");
  expect(draft.filter(isSentence).at(-1)).toMatchObject({ source: "it rains.", start: 18, line: 4 });
});

test("a warning about what was copied is shown with its piece", async () => {
  const [sentence] = (await drafted(marking(), "x".repeat(300))).filter(isSentence);
  expect(sentence.wordings).toMatchObject([{ warnings: [{ kind: "untranslated" }] }]);
});

test("each text is asked for once, in batches that the server takes", async () => {
  const batches: string[][] = [];
  const translate = async (batch) => batches.push(batch) && batch.map((text) => ({ text }));
  const results = new Results({ batchLimit: 2, translate });
  const complete = (list: string[], pair = PAIR) =>
    results.complete(list, pair, new AbortController().signal, () => {});
  await complete(["a", "b", "a", "c"]);
  await complete(["a", "d", "c"]);
  await complete(["b"]);
  await complete(["b"], { source: "en", target: "fr" });
  expect(batches).toEqual([["a", "b"], ["c"], ["d"], ["b"]]);
});
