import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DragomanError } from "../base/errors.ts";
import { learnBpe } from "./learn-bpe.ts";
import { readSubwords } from "./sentencepiece.ts";
import { BYTE_PIECES, ModelType, type Piece, PieceType, readSpm, type SpmFile, writeSpm } from "./spm-file.ts";

const FRAGMENTS = [
  ...["</s>", "<unk>", "<0x41>", "__proto__", "constructor", "10", "a", "b", "é", "e\u0301", "ﬁ", "🎉", "𠮷", " ", " "],
  ...["\t", "\n", "\r", "\0", "\x1b", "\f", "\u00a0", "\u0085", "\u2028", "\ufeff", "\ufffd", "\ufeff".repeat(12)],
];
const awkwardText = fc.string({ unit: fc.oneof(fc.constantFrom(...FRAGMENTS), fc.constantFrom("Ж", "₫", "😀")) });

const bytes = await learnBpe(FRAGMENTS, { size: 1000 });
const file = readSpm(bytes);
const subwords = readSubwords(bytes, "model.spm");

const idOf = (name: string): number => file.pieces.findIndex(({ text }) => text === name);
const byteTokens = (...values: number[]): number[] => values.map((byte) => idOf(BYTE_PIECES[byte]));
const normal = (text: string, score = 0): Piece => ({ text, score, type: PieceType.normal });
const fixedPieces = file.pieces.filter(({ type }) => type !== PieceType.normal);

describe("encoding", () => {
  test("any text comes back but for its extra spaces, and never holds a special token", () => {
    const property = fc.property(awkwardText, (text) => {
      const tokens = subwords.encode(text);
      expect(subwords.decode(tokens)).toBe(text.split(" ").filter(Boolean).join(" "));
      expect(tokens).not.toContain(subwords.endToken);
      expect(tokens).not.toContain(idOf("<unk>"));
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  test.for([
    ["a▁b", "a b"],
    ["a ▁ b", "a   b"],
    ["▁a▁ ▁", "a"],
    ["a\ud83cb\udf89", "a\ufffdb\ufffd"],
  ])("%j comes back as %j", ([text, expected]) => {
    expect(subwords.decode(subwords.encode(text))).toBe(expected);
  });

  test("the merge with the highest score comes first, and the leftmost among equals", () => {
    const merge = fc.tuple(fc.stringMatching(/^▁?[ab]{1,4}$/), fc.integer({ min: -3, max: 0 }));
    const merges = fc.array(merge, { maxLength: 30, size: "max" });
    const property = fc.property(merges, fc.stringMatching(/^[ab]{1,60}$/, { size: "max" }), (entries, word) => {
      const scores = new Map([["▁", 0], ["a", 0], ["b", 0], ...entries]);
      const parts = [..."▁", ...word];
      for (;;) {
        const offers = parts.slice(1).map((part, i) => scores.get(parts[i] + part) ?? -Infinity);
        const best = offers.indexOf(Math.max(...offers));
        if (!Number.isFinite(offers[best])) break;
        parts.splice(best, 2, parts[best] + parts[best + 1]);
      }
      const pieces = [...fixedPieces, ...[...scores].map(([text, score]) => normal(text, score))];
      const tokens = readSubwords(writeSpm({ ...file, pieces }), "model.spm").encode(word);
      expect(tokens.map((id) => pieces[id].text)).toEqual(parts);
    });
    fc.assert(property, { seed: 2, numRuns: 200 });
  });

  test("a megabyte without a space is learned from, encoded and decoded", async () => {
    const text = "a".repeat(2 ** 20);
    const long = readSubwords(await learnBpe([text], { size: 300 }), "model.spm");
    const tokens = long.encode(text);
    expect(tokens).toHaveLength(1 + text.length / 16);
    expect(long.decode(tokens) === text).toBe(true);
  });

  test("without byte fallback, a run of unknown characters is one unknown token", () => {
    const pieces = [...fixedPieces.slice(0, 2), normal("▁"), normal("a")];
    const plain = readSubwords(writeSpm({ ...file, pieces, byteFallback: false }), "model.spm");
    expect(plain.encode("xyaz z")).toEqual([2, 0, 3, 0, 2, 0]);
  });
});

describe("decoding", () => {
  test.for([
    { values: [0xe2, 0x82], expected: "\ufffd\ufffd" },
    { values: [0xf0, 0x9f, 0x41, 0xc3, 0xa9], expected: "\ufffd\ufffdAé" },
    { values: [0xed, 0xa0, 0x80], expected: "\ufffd\ufffd\ufffd" },
    { values: [0xef, 0xbf, 0xbd, 0xff], expected: "\ufffd\ufffd" },
    { values: [0xef, 0xbb, 0xbf], expected: "\ufeff" },
  ])("each bad byte is one U+FFFD, and good ones are kept: $values", ({ values, expected }) => {
    expect(subwords.decode(byteTokens(...values))).toBe(expected);
  });

  test("the end token is silent, and an id outside the vocabulary throws", () => {
    expect(subwords.decode([...subwords.encode("a"), subwords.endToken])).toBe("a");
    expect(() => subwords.decode([subwords.size])).toThrow(RangeError);
  });

  test("the unknown token and control bytes are banned, and nothing else that is learned", () => {
    const controls = [...Array(0x20).keys(), 0x7f].filter((byte) => byte !== 0x09);
    expect(subwords.bannedTokens).toEqual([idOf("<unk>"), ...byteTokens(...controls)]);
  });

  test("other models' special tokens and pieces with line breaks are banned too", () => {
    const extra = [{ text: "<s>", score: 0, type: PieceType.control }, normal(".\r"), normal("\u2028")];
    const other = readSubwords(writeSpm({ ...file, pieces: [...file.pieces, ...extra] }), "model.spm");
    expect(other.bannedTokens).toEqual([...subwords.bannedTokens, ...extra.map((_, i) => subwords.size + i)]);
  });
});

describe("a bad file", () => {
  const adding = (piece: Piece): Partial<SpmFile> => ({ pieces: [...file.pieces, piece] });
  const without = (name: string): Partial<SpmFile> => ({ pieces: file.pieces.toSpliced(idOf(name), 1) });

  test.for<[string, Partial<SpmFile>]>([
    ["model type word", { modelType: ModelType.word }],
    ["normalisation map", { normalizationMap: Uint8Array.of(1) }],
    ["denormalisation map", { denormalizationMap: Uint8Array.of(1) }],
    ["rules for spaces", { marksFirstWord: false }],
    ["rules for spaces", { dropsExtraSpaces: false }],
    ["rules for spaces", { marksSpaces: false }],
    ["rules for spaces", { marksWordEnds: true }],
    ["unused", adding({ text: "zz", score: 0, type: PieceType.unused })],
    ["over 512 characters", adding(normal("z".repeat(513)))],
    ["several words", adding(normal("▁a▁b"))],
    ["one character", adding({ text: "¶", score: 0, type: PieceType.control })],
    ["repeats", adding(normal("a"))],
    ["malformed", adding(normal("zz", Number.NaN))],
    ["stray byte", { byteFallback: false }],
    ["unknown token", without("<unk>")],
    ["</s>", without("</s>")],
    ["<0x7F>", without("<0x7F>")],
    ["▁", without("▁")],
  ])("is refused with its name and the cause: %s", ([cause, change]) => {
    const read = () => readSubwords(writeSpm({ ...file, ...change }), "bad.spm");
    expect(read).toThrow(DragomanError);
    expect(read).toThrow(new RegExp(`^bad\\.spm .*${cause}`));
  });

  test("is noticed wherever it was cut", () => {
    for (let length = 0; length < bytes.length; length += length < bytes.length - 200 ? 13 : 1) {
      expect(() => readSubwords(bytes.subarray(0, length), "cut.spm")).toThrow(/^cut\.spm is damaged/);
    }
  });

  test("with changed bytes is refused clearly or still spells text", () => {
    const changes = fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { minLength: 1, maxLength: 3 });
    const property = fc.property(changes, (edits) => {
      const changed = bytes.slice();
      for (const [offset, byte] of edits) changed[offset] = byte;
      try {
        const survivor = readSubwords(changed, "changed.spm");
        expect(survivor.decode(survivor.encode("a constructor é"))).toBe("a constructor é");
      } catch (error) {
        if (!(error instanceof DragomanError)) throw error;
      }
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
  });
});
