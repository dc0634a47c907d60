import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DragomanError } from "../base/errors.ts";
import { Random } from "../base/random.ts";
import { learnBpe, MIN_VOCABULARY_SIZE } from "./learn-bpe.ts";
import { readSubwords } from "./sentencepiece.ts";
import { PieceType, readSpm } from "./spm-file.ts";

async function learnedPieces(sentences: string[], size: number): Promise<string[]> {
  const { pieces } = readSpm(await learnBpe(sentences, { size }));
  return pieces.filter(({ type }) => type === PieceType.normal).map(({ text }) => text);
}

/** The count of every pair of neighbours in words whose pieces are set apart by spaces. */
function pairCounts(words: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const pieces of words.map((word) => word.split(" "))) {
    for (let i = 1; i < pieces.length; i++) {
      const pair = `${pieces[i - 1]} ${pieces[i]}`;
      counts.set(pair, (counts.get(pair) ?? 0) + 1);
    }
  }
  return counts;
}

describe("learning", () => {
  test("each merge is of a commonest pair, by a full recount, until none is left", async () => {
    const word = fc.string({ unit: fc.constantFrom("a", "a", "b", "c"), minLength: 1, maxLength: 15, size: "max" });
    const property = fc.asyncProperty(fc.array(word, { minLength: 1, maxLength: 30, size: "max" }), async (corpus) => {
      let words = corpus.map((text) => [..."▁", ...text].join(" "));
      for (const merge of (await learnedPieces(corpus, 2000)).filter((piece) => piece.length > 1)) {
        const counts = pairCounts(words);
        const [pair, count] = [...counts].find(([pair]) => pair.replace(" ", "") === merge) ?? [];
        expect(count).toBe(Math.max(...counts.values()));
        words = words.map((text) => text.replace(new RegExp(`(?<=^| )${pair}(?= |$)`, "g"), merge));
      }
      expect(pairCounts(words).size).toBe(0);
    });
    await fc.assert(property, { seed: 1 });
  });

  test("the order of the sentences does not change the file", async () => {
    const sentences = fc.array(fc.string({ unit: fc.constantFrom(..."abcdé. ") }), { maxLength: 30 });
    const property = fc.asyncProperty(sentences, async (corpus) => {
      expect(await learnBpe(corpus.toReversed(), { size: 290 })).toEqual(await learnBpe(corpus, { size: 290 }));
    });
    await fc.assert(property, { seed: 2 });
  });

  test.for([
    ["two words", ["▁two", "▁words"]],
    ["end.", ["▁end", "."]],
    ["(3.5km)", ["▁(3.5", "km", ")"]],
    ["abcЖук", ["▁abc", "Жук"]],
    ["東京タワーです。", ["▁東京タワーです", "。"]],
    ["cafe\u0301s", ["▁cafe\u0301s"]],
    ["</s>", ["▁</", "s", ">"]],
    ["1\t2", ["▁1", "<0x09>", "2"]],
  ] as const)("with room for every merge, %j is cut only where a piece must end", async ([text, expected]) => {
    const bytes = await learnBpe([text], { size: 1000 });
    const { pieces } = readSpm(bytes);
    const tokens = readSubwords(bytes, "model.spm").encode(text);
    expect(tokens.map((id) => pieces[id].text)).toEqual(expected);
  });

  test("a piece has at most 16 characters, astral ones included", async () => {
    const pieces = await learnedPieces(["𠮷".repeat(100)], 1000);
    expect(Math.max(...pieces.map((piece) => [...piece].length))).toBe(16);
  });
});

describe("size", () => {
  test("is met exactly when the text allows, and is smaller when not", async () => {
    const sizeOf = async (text: string, size: number) => readSubwords(await learnBpe([text], { size }), "a.spm").size;
    expect(await sizeOf("the quick brown fox jumps over the lazy dog", 300)).toBe(300);
    expect(await sizeOf("ab", 300)).toBe(MIN_VOCABULARY_SIZE + ["a", "b", "▁a", "▁ab"].length);
    expect(await sizeOf("", 300)).toBe(MIN_VOCABULARY_SIZE);
  });

  test("the least size spells any text", async () => {
    const subwords = readSubwords(await learnBpe(["some text"], { size: MIN_VOCABULARY_SIZE }), "model.spm");
    expect(subwords.size).toBe(MIN_VOCABULARY_SIZE);
    expect(subwords.decode(subwords.encode("Grüße aus 東京"))).toBe("Grüße aus 東京");
  });

  test.for([MIN_VOCABULARY_SIZE - 1, 300.5, Number.NaN])("%s is refused, naming the least", async (size) => {
    const learning = learnBpe(["text"], { size });
    await expect(learning).rejects.toThrow(DragomanError);
    await expect(learning).rejects.toThrow(`at least ${MIN_VOCABULARY_SIZE}`);
  });

  test("a large alphabet keeps its commonest characters and leaves room for merges", async () => {
    const random = new Random(1);
    const han = (rank: number) => String.fromCodePoint(0x4e00 + rank);
    const sentence = () => Array.from({ length: 20 }, () => han(Math.floor(2000 * random.next() ** 4))).join("");
    const pieces = await learnedPieces(Array.from({ length: 500 }, sentence), 258 + 300);
    expect(pieces.filter((piece) => piece.length > 1)).toHaveLength(100);
    expect(pieces).toEqual(expect.arrayContaining([0, 1, 2, 3].map(han)));
  });

  test("a very rare character gets no piece", async () => {
    const pieces = await learnedPieces([...Array(10_000).fill("öl"), "ő"], 300);
    expect(pieces).toContain("ö");
    expect(pieces).not.toContain("ő");
  });
});

describe("a signal", () => {
  test("stops an endless text from a timer", async () => {
    function* endless(): Generator<string> {
      for (;;) yield "";
    }
    const learning = learnBpe(endless(), { size: 300, signal: AbortSignal.timeout(1) });
    await expect(learning).rejects.toMatchObject({ name: "TimeoutError" });
  });

  test("that is already aborted stops even a short one", async () => {
    await expect(learnBpe(["a"], { size: 300, signal: AbortSignal.abort("enough") })).rejects.toBe("enough");
  });
});
