import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DragomanError } from "../base/errors.ts";
import { marianFilesOf, openSubwords } from "./files.ts";
import { learnSubwords } from "./learn.ts";
import { LikelihoodMerger } from "./likelihood-merger.ts";
import { PairIndex } from "./pair-index.ts";
import { bytesOf } from "./spelling.ts";
import { WordCounts } from "./word-counts.ts";
import { openWordPieces } from "./wordpiece.ts";
import { writeWordPieces } from "./wordpiece-file.ts";

const FRAGMENTS = [
  "</s>",
  "<unk>",
  "<0x41>",
  "__proto__",
  "10",
  "a",
  "é",
  "Ġ",
  "$&",
  "🎉",
  " ",
  "▁",
  "\t",
  "\n",
  "\ufeff",
];
const learn = async (sentences: string[], size: number, kind: "bpe" | "wordpiece" = "wordpiece") =>
  learnSubwords(await WordCounts.of(sentences), { kind, size });
const files = await learn(FRAGMENTS, 1000);
const subwords = openSubwords(files, "model").source;

describe("learning", () => {
  const logLikelihood = (words: [string[], number][]): number => {
    const counts = new Map<string, number>();
    for (const [parts, count] of words) for (const part of parts) counts.set(part, (counts.get(part) ?? 0) + count);
    const total = [...counts.values()].reduce((sum, count) => sum + count);
    return [...counts.values()].reduce((sum, count) => sum + count * Math.log(count / total), 0);
  };
  const merging = (words: [string[], number][], piece: string): [string[], number][] =>
    words.map(([parts, count]) => {
      const at = parts.findIndex((part, i) => part + parts[i + 1] === piece);
      return [at < 0 ? parts : parts.toSpliced(at, 2, piece), count];
    });

  test("each merge raises the likelihood as much as any other, until none does", () => {
    const alphabet = [..."abcdef"];
    const word = fc.tuple(fc.shuffledSubarray(alphabet, { minLength: 1 }), fc.integer({ min: 1, max: 50 }));
    const property = fc.property(fc.array(word, { minLength: 1, maxLength: 20, size: "max" }), (corpus) => {
      const index = new PairIndex(alphabet, 6 * corpus.length);
      for (const [parts, count] of corpus)
        index.addRun(
          parts.map((part) => alphabet.indexOf(part)),
          count,
        );
      const merger = new LikelihoodMerger(index);
      for (let words = corpus; ; ) {
        const gainOf = (piece: string) => logLikelihood(merging(words, piece)) - logLikelihood(words);
        const best = Math.max(
          0,
          ...words.flatMap(([parts]) => parts.slice(1).map((part, i) => gainOf(parts[i] + part))),
        );
        const piece = merger.mergeBest();
        expect(piece === undefined ? 0 : gainOf(piece)).toBeGreaterThan(0.999 * best - 1e-9);
        if (piece === undefined) break;
        words = merging(words, piece);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test("the size is kept, and the order of the sentences does not matter", async () => {
    const sentences = ["das Mädchen läuft", "the girl runs", "der Hund läuft", "the dog runs", "Mädchen und Hunde"];
    for (const size of [270, 285]) {
      const learned = await learn(sentences, size);
      expect(openSubwords(learned, "model").source.size).toBe(size);
      expect(await learn(sentences.toReversed(), size)).toEqual(learned);
    }
  });

  test("an empty corpus gives the bytes alone", async () => {
    expect(openSubwords(await learn([], 1000), "model").source.size).toBe(258);
  });
});

describe("encoding", () => {
  test("the longest piece comes first, even where a shorter one would give fewer", () => {
    const { encode, piece } = openWordPieces(writeWordPieces(["▁a", "▁ab", "bcd", "é"]), "tokenizer.json");
    expect(encode("abcd bcdéñ").map(piece)).toEqual(["▁ab", "c", "d", "▁", "bcd", "é", "<0xC3>", "<0xB1>"]);
  });

  test("any text comes back as it does with BPE, and never holds a special token", async () => {
    const bpe = openSubwords(await learn(FRAGMENTS, 1000, "bpe"), "model").source;
    const unit = fc.constantFrom(...FRAGMENTS, "Ж", "𠮷", "\0", "\ud83c", "\u00a0");
    const property = fc.property(fc.string({ unit }), (text) => {
      const tokens = subwords.encode(text);
      expect(subwords.decode([...tokens, subwords.endToken])).toBe(bpe.decode(bpe.encode(text)));
      expect(Math.min(...tokens)).toBeGreaterThan(subwords.endToken);
    });
    fc.assert(property, { seed: 2, numRuns: 500 });
    expect(subwords.bannedTokens).toEqual(bpe.bannedTokens);
  });

  test("a megabyte without a space", () => {
    const { encode } = openWordPieces(writeWordPieces(["a".repeat(16)]), "tokenizer.json");
    expect(encode("a".repeat(2 ** 20))).toHaveLength(1 + 2 ** 16);
  });
});

describe("the file", () => {
  const bytes = files["tokenizer.json"];
  const json = new TextDecoder().decode(bytes);

  test.for([
    ['"WordPiece"', '"BPE"', 'its "type" differs'],
    ['"Prepend"', '"Lowercase"', 'its "normalizer" differs'],
    ['"</s>": 1', '"[SEP]": 1', "lacks a special token"],
    [/".*": 258/, '"aĠb": 258', "piece 258 is malformed"],
    [/".*": 258/, '"日": 258', "piece 258 is malformed"],
    [/\}\s*$/, "", "is damaged"],
  ] as const)("is refused with %s as %s", ([from, to, cause]) => {
    expect(() => openWordPieces(bytesOf(json.replace(from, to)), "bad.json")).toThrow(
      new RegExp(`^bad\\.json.*${cause}`),
    );
  });

  test("with changed bytes is refused clearly or still spells text", () => {
    const property = fc.property(fc.integer({ min: 1, max: 1000 }), fc.nat(255), (fromEnd, byte) => {
      try {
        const survivor = openWordPieces(bytes.with(-fromEnd, byte), "changed.json");
        expect(survivor.decode(survivor.encode("a __proto__ é"))).toBe("a __proto__ é");
      } catch (error) {
        if (!(error instanceof DragomanError)) throw error;
      }
    });
    fc.assert(property, { seed: 3, numRuns: 200 });
  });

  test("cannot become Marian's", () => {
    expect(() => marianFilesOf(files)).toThrow(/word-piece.*--set subwords=bpe/);
  });
});
