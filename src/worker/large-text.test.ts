import { expect, it } from "vitest";
import { WorkerClient } from "./client.ts";
import { LONGEST_PIECE, sentencesInParts } from "./large-text.ts";

/** As a worker would answer whose model writes capitals, doubts each "Odd" sentence, and has one alternative. */
function translated(input: string, alternatives = 0) {
  const text = input.replace(/^>>\w+<< ?/, "");
  const sentences = Array.from(text.matchAll(/[A-Z][^.\n]*\./g), ({ 0: source, index: start }) => {
    const isOdd = source.startsWith("Odd");
    const warnings = isOdd
      ? [{ kind: "doubtful", line: text.slice(0, start).split("\n").length, message: source }]
      : [];
    const own = { text: source.toUpperCase(), score: -1, confidence: isOdd ? 0.25 : 0.75, warnings };
    const other = { ...own, text: source, score: -1 - source.length };
    return { source, start, ...own, alternatives: isOdd && alternatives > 0 ? [other] : [] };
  });
  const whole = {
    ...{ text: text.toUpperCase(), score: -sentences.length, warnings: sentences.flatMap(({ warnings }) => warnings) },
    confidence: sentences.reduce((least, { confidence }) => Math.min(least, confidence), 1),
  };
  const others = sentences
    .filter((sentence) => sentence.alternatives.length > 0)
    .map(({ source, text }) => ({
      ...whole,
      text: whole.text.replace(text, source),
      score: whole.score - source.length,
    }))
    .sort((a, b) => b.score - a.score);
  return { ...whole, sentences, alternatives: others.slice(0, alternatives) };
}

async function clientOf(translate = translated) {
  const sent: string[] = [];
  const loaded = { models: [{ name: "tagged", languageTags: [">>fra<<", ">>spa<<"] }] };
  const client = await WorkerClient.load(
    (onMessage) => {
      function postMessage({ id, kind, texts = [], options }) {
        sent.push(...texts);
        const answer = kind === "load" ? loaded : texts.map((text) => translate(text, options.alternatives));
        onMessage({ id, kind: "answer", answer });
      }
      return { port: { postMessage }, hold() {}, async stop() {} };
    },
    [undefined],
    {},
  );
  return { sent, translate: (texts: string[], options = {}) => client.translate(0, texts, options) };
}

const FILLER = `Some ${"more ".repeat(40)}sentences.`;

it.each([" ", "\n", "\r\n"])(
  "a text in pieces gets the result of the whole, with %j between sentences",
  async (gap) => {
    const { sent, translate } = await clientOf();
    const text = ["Odd the first.", "Odd two.", "Odd third."]
      .map((odd) => `${FILLER}${gap}`.repeat(130) + odd)
      .join(gap);
    const texts = ["Before.", text, "After."];
    const progress: number[] = [];
    const results = await translate(texts, { alternatives: 2, onProgress: ({ done }) => progress.push(done) });
    expect(results).toEqual(texts.map((each) => translated(each, 2)));
    expect(JSON.parse(JSON.stringify(results[1])).sentences).toHaveLength(393);
    expect([sent.length, progress]).toEqual([5, [1, 2, 3]]);
    expect(Math.max(...sent.map(({ length }) => length))).toBeLessThanOrEqual(LONGEST_PIECE);
  },
);

it.each([
  ["a paragraph", "One\nline.\r\n\r\n", /\r\n\r\n$/],
  ["a line, with both halves of its break", `${"a".repeat(LONGEST_PIECE - 1)}\r\n`, /\r\n$/],
  ["a sentence, and not an abbreviation", "We met Dr. Smith and Mrs. Jones yesterday. ", /yesterday\. $/],
  ["an ICU message", "Ann has {n, plural,\n  one {a cat}\n\n  other {# cats}\n} now.\n", /\} now\.\n$/],
  ["a Chinese sentence", "我饿了。", /。$/],
  ["a word", "without end ", / $/],
  ["a character", "ae\u0301\u0301😀b", /[ab😀]$/u],
])("a piece ends with %s", async (_, unit, end) => {
  const { sent, translate } = await clientOf((text) => ({ ...translated(""), text }));
  const text = unit.repeat(Math.ceil((1.5 * LONGEST_PIECE) / unit.length));
  expect((await translate([text]))[0].text === text).toBe(true);
  expect(sent[0].slice(-20)).toMatch(end);
});

it("gives each piece the text's tag, and parts sentences that had no space between them", async () => {
  const { sent, translate } = await clientOf(() => translated("Hungry."));
  const [{ text, sentences }] = await translate([`>>fra<< ${"我饿了。".repeat(0.3 * LONGEST_PIECE)}`]);
  expect(sent.map((piece) => piece.slice(0, 9))).toEqual([">>fra<< 我", ">>fra<< 我"]);
  expect(text).toBe("HUNGRY. HUNGRY.");
  expect(sentences[1]).toMatchObject({ source: "Hungry.", start: 8, text: "HUNGRY." });
});

it.each([{ format: "html" }, { split: false }])("sends a text whole with %j", async (options) => {
  const { sent, translate } = await clientOf();
  await translate(["a ".repeat(LONGEST_PIECE)], options);
  expect(sent).toHaveLength(1);
});

it("gives a large text's sentences in parts, without holding them all", async () => {
  const text = `${FILLER}\n`.repeat(Math.ceil((2.5 * LONGEST_PIECE) / FILLER.length));
  const [translation] = await (await clientOf()).translate([text]);
  const parts = [...sentencesInParts(translation)];
  expect([parts.length, parts.flat()]).toEqual([3, translated(text).sentences]);
  expect(translation.sentences).toEqual([...sentencesInParts(translation)].flat());
});
