import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { Random } from "../base/random.ts";
import { readLexicon } from "./binary.ts";
import { lexiconBytes, mozillaBytes, openShortlist, vocabularyOf } from "./file.ts";
import { Shortlist } from "./shortlist.ts";

const SEEDS = Array.from({ length: 40 }, (_, seed) => seed);

const subwordsOf = (size, stem = "piece") => ({ size, endToken: 0, piece: (id) => stem + id });
const modelOf = (source, target = source, others = {}) => ({ name: "tiny", subwords: { source, target }, ...others });

function lexiconOf(lists, others = {}) {
  let end = 0;
  const offsets = Uint32Array.from([[], ...lists], ({ length }) => (end += length));
  return { firstIds: 0, offsets, targets: Uint32Array.from(lists.flat()), ...others };
}

function randomCase(seed) {
  const random = new Random(seed);
  const size = 3 + random.below(100);
  const some = (most) => Array.from({ length: random.below(most) }, () => random.below(size));
  const [lists, model] = [Array.from({ length: size }, () => some(6)), modelOf(subwordsOf(size))];
  const scope = { vocabulary: vocabularyOf(model.subwords), before: [], after: [], forced: [] };
  const lexicon = lexiconOf(lists, { firstIds: random.below(3), ...(seed % 2 === 1 && { scope }) });
  return { random, size, some, lists, model, lexicon };
}

/** Marian's checksum, as its source states it. */
function signed(bytes) {
  const view = new DataView(bytes.buffer);
  let sum = 0n;
  for (let at = 16; at + 8 <= bytes.length; at += 8) {
    sum = BigInt.asUintN(64, sum ^ (view.getBigUint64(at, true) + 0x9e3779b9n + (sum << 6n) + (sum >> 2n)));
  }
  view.setBigUint64(8, sum, true);
  return bytes;
}

describe("candidates", () => {
  it.each([true, false])("are the first ids, the lists and, if it is shared (%s), the source", (isShared) => {
    for (const seed of SEEDS) {
      const { size, some, lists, lexicon } = randomCase(seed);
      const shortlist = new Shortlist({ ...lexicon, scope: undefined }, { targetSize: size, isShared, endToken: 1 });
      expect(shortlist.common).toEqual(shortlist.candidates([1]));
      for (const source of [some(30), some(3), some(30)]) {
        const own = isShared ? source : [];
        const expected = new Set([...Array(lexicon.firstIds).keys(), ...own, ...source.flatMap((id) => lists[id])]);
        expect(shortlist.candidates(source)).toEqual(Int32Array.from(expected).sort());
      }
    }
  });

  it("leave out the prefix, and are withheld from another direction than the one that they were learned for", () => {
    const scope = { vocabulary: "", before: [1, 2], after: [0, 3], forced: [4] };
    const shortlist = new Shortlist(lexiconOf([[5], [1], [2], [5], [5], [5]], { scope }), {
      targetSize: 6,
      isShared: false,
      endToken: 0,
    });
    expect(shortlist.candidates([1, 2, 5, 0, 3], [4])).toEqual(Int32Array.of(5));
    expect(shortlist.candidates([1, 5, 2, 0, 3], [4])).toBeUndefined();
    expect(shortlist.candidates([1, 2, 5, 0, 4], [4])).toBeUndefined();
    expect(shortlist.candidates([1, 2, 5, 0, 3], [3])).toBeUndefined();
    expect(shortlist.candidates([1, 2, 5, 0, 3])).toBeUndefined();
  });
});

describe("the file", () => {
  it("is laid out as Marian's", () => {
    const words = BigUint64Array.of(0xf11a48d5013417f5n, 0n, 1n, 2n, 3n, 3n, 0n, 2n, 3n);
    const expected = signed(Uint8Array.from([...new Uint8Array(words.buffer), 7, 0, 0, 0, 9, 0, 0, 0, 8, 0, 0, 0]));
    const scope = { vocabulary: "", before: [], after: [], forced: [] };
    expect(mozillaBytes(lexiconOf([[7, 9], [8]], { firstIds: 1, scope }))).toEqual(expected);
  });

  it("reads as it was written, gzipped or not", async () => {
    for (const seed of SEEDS) {
      const { model, lexicon } = randomCase(seed);
      const bytes = lexiconBytes(lexicon);
      expect(bytes).toEqual(signed(bytes.slice()));
      expect((await openShortlist(seed % 4 < 2 ? bytes : gzipSync(bytes), model)).lexicon).toEqual(lexicon);
    }
  });

  it("is refused when it is cut off, lengthened, or has a bit changed", () => {
    for (const seed of SEEDS) {
      const { random, lexicon } = randomCase(seed);
      const bytes = lexiconBytes(lexicon);
      expect(() => readLexicon(Uint8Array.of(...bytes, 120))).toThrow(/^its checksum|^what follows/);
      for (let i = 0; i < 20; i++) {
        expect(() => readLexicon(bytes.subarray(0, random.below(bytes.length)))).toThrow(
          /^it is (cut|empty)|^its check/,
        );
        const changed = bytes.slice();
        // Marian's checksum leaves out half a word at the end.
        changed[random.below(bytes.length - (bytes.length % 8))] ^= 1 << random.below(8);
        expect(() => readLexicon(changed)).toThrow(/^it is cut off|^its checksum|^it does not begin/);
      }
    }
  });

  it("gives only ids of the vocabulary, whatever lies under a right checksum", async () => {
    let opened = 0;
    for (const seed of SEEDS) {
      const { random, size, model, lexicon } = randomCase(seed);
      for (let i = 0; i < 20; i++) {
        const bytes = lexiconBytes(lexicon);
        bytes[16 + random.below(i % 2 ? 40 : bytes.length - 16)] = random.below(256);
        const found = await openShortlist(signed(bytes), model).catch((error) => {
          expect(error.message).toMatch(/^(it|its|what follows|The shortlist is not for tiny:) /);
        });
        const ids = found?.candidates([...Array(size).keys()]) ?? [];
        expect(ids.every((id) => id >= 0 && id < size)).toBe(true);
        if (found) opened++;
      }
    }
    expect(opened).toBeGreaterThan(0);
  });

  it("is refused by another model", async () => {
    const [model, lists] = [modelOf(subwordsOf(3)), [[0], [2], [1]]];
    const scope = { vocabulary: vocabularyOf(model.subwords), before: [], after: [], forced: [] };
    const [bare, learned] = [lexiconBytes(lexiconOf(lists)), lexiconBytes(lexiconOf(lists, { scope }))];
    const refusal = (bytes, other) => expect(openShortlist(bytes, other, "lex.bin")).rejects;
    await refusal(bare, modelOf(subwordsOf(4))).toThrow("lex.bin is not for tiny: it has lists for 3 subwords, and");
    await refusal(bare, modelOf(subwordsOf(3), subwordsOf(2))).toThrow("subwords beyond the model's 2");
    await refusal(learned, modelOf(subwordsOf(3, "other"))).toThrow("learned with other subwords");
    await refusal(bare, { ...model, steering: { by: "target-tag" } }).toThrow("which of the model's languages");
  });

  it("copies the source's ids only where they mean the same in the target", async () => {
    const bytes = lexiconBytes(lexiconOf([[0], [0], [0]]));
    const idsWith = async (target) => (await openShortlist(bytes, modelOf(subwordsOf(3), target))).candidates([2]);
    expect(await idsWith(subwordsOf(3))).toEqual(Int32Array.of(0, 2));
    expect(await idsWith(subwordsOf(3, "other"))).toEqual(Int32Array.of(0));
  });
});
