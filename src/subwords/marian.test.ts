import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DragomanError } from "../base/errors.ts";
import { marianFilesOf, openSubwords, type SubwordFiles } from "./files.ts";
import { idsAsJson } from "./json-vocabulary.ts";
import { learnBpe } from "./learn-bpe.ts";
import { bytesOf } from "./spelling.ts";
import { DEFAULT_SETTINGS, PieceType, writeSpm } from "./spm-file.ts";

function unigram(...texts: string[]): Uint8Array {
  const pieces = [
    { text: "<unk>", score: 0, type: PieceType.unknown },
    ...["<s>", "</s>"].map((text) => ({ text, score: 0, type: PieceType.control })),
    ...["▁", ...texts].map((text) => ({ text, score: -1, type: PieceType.normal })),
  ];
  return writeSpm({ ...DEFAULT_SETTINGS, pieces });
}

const NAMES = [
  "a",
  "▁",
  "</s>",
  "▁ab",
  "b",
  "<unk>",
  "__proto__",
  "constructor",
  ">>fra<<",
  "▁a",
  "é",
  "<s>",
  "\n",
  "<pad>",
];
const files: SubwordFiles = {
  "source.spm": unigram("a", "b", "▁ab", "lost", "__proto__", "constructor", "toString"),
  "target.spm": unigram("a", "b", "▁a", "é"),
  "vocab.json": bytesOf(idsAsJson(NAMES)),
};
const { source, target } = openSubwords(files, "model");
const idsOf = (...names: string[]): number[] => names.map((name) => NAMES.indexOf(name));
const openWith = (name: string, content: Uint8Array | string) => () =>
  openSubwords({ ...files, [name]: typeof content === "string" ? bytesOf(content) : content }, "model");

describe("Marian's files", () => {
  test("each side is split by its own model, and the ids are those of vocab.json", () => {
    expect(source.encode("ab")).toEqual(idsOf("▁ab"));
    expect(target.encode("ab")).toEqual(idsOf("▁a", "b"));
    expect(target).toMatchObject({ size: NAMES.length, endToken: 2, unknownToken: 5, languageTags: [">>fra<<"] });
  });

  test.for([
    ["lost", ["▁", "<unk>"]],
    ["__proto__constructortoString", ["▁", "__proto__", "constructor", "<unk>"]],
    ["é éé", ["▁", "é", "▁", "<unk>"]],
    ["</s>", ["▁", "<unk>"]],
    [">>fra<< ab", [">>fra<<", "▁ab"]],
    [">>deu<< ab", ["<unk>", "▁ab"]],
  ] as const)("%j is encoded as %j", ([text, names]) => {
    expect(source.encode(text)).toEqual(idsOf(...names));
  });

  test("special tokens are silent, and only padding and line breaks are banned", () => {
    expect(target.decode(idsOf("<pad>", "▁", "▁a", "<unk>", "<s>", "é", "▁ab", "▁", "</s>"))).toBe("aé ab");
    expect(target.bannedTokens).toEqual(idsOf("\n", "<pad>"));
    expect(() => target.decode([NAMES.length])).toThrow(RangeError);
  });

  test("the target side may have ids of its own", () => {
    const separate = openWith("target_vocab.json", idsAsJson(["</s>", "<unk>", "b", "▁a", "<pad>"]))();
    expect(separate.target).toMatchObject({ size: 5, endToken: 0, bannedTokens: [4] });
    expect(separate.target.encode("ab")).toEqual([3, 2]);
    expect(separate.target.decode([3, 2])).toBe("ab");
    expect(separate.source.encode("ab")).toEqual(idsOf("▁ab"));
  });

  test("vocab.json may hold any names, in any layout", () => {
    const name = fc.string({ unit: fc.constantFrom(...'"\\:,{}[] 1ñ🎉') });
    const property = fc.property(fc.uniqueArray(name), fc.constantFrom("", " ", "\r\n\t"), (others, gap) => {
      const names = [...others, ...NAMES];
      const entries = names.map((text, id) => `${JSON.stringify(text)}${gap}:${gap}${id}`).reverse();
      const opened = openWith("vocab.json", `\ufeff${gap}{${gap}${entries.join(`${gap},${gap}`)}${gap}}${gap}`)()
        .source;
      expect(names.map((_, id) => opened.piece(id))).toEqual(names);
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });
});

describe("bad Marian files", () => {
  test("a folder with none of them is told of every kind", () => {
    expect(() => openSubwords({}, "model")).toThrow(/subwords\.spm .* source\.spm or tokenizer\.json/);
  });

  test.for(Object.keys(files))("%s is named when it is missing or cut off", (name) => {
    const { [name]: bytes, ...others } = files;
    expect(() => openSubwords(others, "model")).toThrow(`model/${name} is missing`);
    for (let length = 0; length < bytes.length - 1; length++) {
      expect(openWith(name, bytes.subarray(0, length))).toThrow(`model/${name} is damaged`);
    }
  });

  test.for([
    ["[]", "not a whole JSON object"],
    ["version https://git-lfs.github.com/spec/v1", "not a whole JSON object"],
    ['{"</s>": 0, "<unk>": 1}', 'lacks the piece "<pad>"'],
    ['{"a": 0, "b": 0}', "the same id"],
    ['{"a": 0, "a": 1}', "two ids"],
    ['{"a": 0, "b": 4000000000}', 'the id of "b"'],
    ['{"a": 0.5}', 'the id of "a"'],
    ['{"a": "0", "b": "1"}', 'the id of "a"'],
    ['{"a": [0]}', 'the id of "a"'],
    [`{"${'\\"'.repeat(100_000)}}`, "JSON"],
  ])("vocab.json is refused with the cause (%#)", ([json, cause]) => {
    expect(openWith("vocab.json", json)).toThrow(new RegExp(`^model/vocab\\.json is damaged.*${cause}`));
  });

  test("changed bytes are refused clearly, or still give ids in the vocabulary", () => {
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
    const property = fc.property(fc.constantFrom(...Object.keys(files)), edits, (name, changes) => {
      const changed = files[name].slice();
      for (const [offset, byte] of changes) changed[offset % changed.length] = byte;
      try {
        for (const side of Object.values(openWith(name, changed)())) side.decode(side.encode("ab lost é 🎉"));
      } catch (error) {
        if (!(error instanceof DragomanError)) throw error;
        expect(error.message).toMatch(new RegExp(`^model/${name} .*$`));
      }
    });
    fc.assert(property, { seed: 2, numRuns: 500 });
  });
});

test("our BPE as Marian's files has the same ids, and padding as the last", async () => {
  const ours = { "subwords.spm": await learnBpe(['10 "quoted" \\ text text'], { size: 300 }) };
  const before = openSubwords(ours, "run").target;
  const after = openSubwords(marianFilesOf(ours), "exported").target;
  const text = '10 "quoted" \\ <pad> </s> <0x41> 🎉';
  expect(after.encode(text)).toEqual(before.encode(text));
  expect(after.decode(after.encode(text))).toBe(text);
  expect([after.size, after.piece(before.size), after.unknownToken]).toEqual([before.size + 1, "<pad>", undefined]);
  expect(after.bannedTokens).toEqual([...before.bannedTokens.slice(1), before.size]);
});
