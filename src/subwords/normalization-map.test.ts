import fc from "fast-check";
import { expect, test } from "vitest";
import { NormalizationMap } from "./normalization-map.ts";
import { bytesOf } from "./spelling.ts";

/** A double array in which each node's children have a block of 256 units to themselves. */
function compile(rules: Record<string, string>): Uint8Array {
  const block = () => new Array(256).fill(2 ** 31);
  const units = [...block(), ...block()];
  units[0] = 256 << 10;
  let replacements = "";
  for (const [from, to] of Object.entries(rules)) {
    let node = 0;
    for (const byte of bytesOf(from)) {
      node ^= (units[node] >>> 10) ^ byte;
      if (units[node] < 2 ** 31) continue;
      units[node] = ((node ^ units.length) << 10) | byte;
      units.push(...block());
    }
    units[node] |= 0x100;
    units[node ^ (units[node] >>> 10)] += bytesOf(replacements).length;
    replacements += `${to}\0`;
  }
  return new Uint8Array([
    ...new Uint8Array(Uint32Array.of(4 * units.length, ...units).buffer),
    ...bytesOf(replacements),
  ]);
}

const bytes = compile({ e: "E", "e\u0301": "é", ﬁ: "fi", "\u{1d400}": "A", "\x01": "", abc: "x" });
const apply = (map: Uint8Array, text: string): string => new NormalizationMap(map).apply(text, () => 0);

test("the longest rule applies, once, to characters of every size", () => {
  expect(apply(bytes, "ee\u0301ﬁ\u{1d400}\u{1d401}\x01ababc\0")).toBe("EéfiA\u{1d401}abx\0");
});

test("what is to be kept is not replaced", () => {
  const keptLength = (text: string, start: number) => (text.startsWith("ﬁe", start) ? 2 : 0);
  expect(new NormalizationMap(bytes).apply("ﬁﬁee", keptLength)).toBe("fiﬁeE");
});

test("a trie with a loop still takes linear time", () => {
  const looped = compile({ ab: "" });
  new DataView(looped.buffer).setUint32(4 + 4 * (256 + 0x61), (0x61 << 10) | 0x61, true);
  expect(apply(looped, "a".repeat(100_000))).toHaveLength(100_000);
});

test("a cut-off map and an outsize replacement are refused", () => {
  for (const length of [0, 3, 4, 1000, bytes.length - 4, bytes.length - 1]) {
    expect(() => apply(bytes.subarray(0, length), "")).toThrow("normalisation map");
  }
  expect(() => apply(compile({ a: "b".repeat(65) }), "")).toThrow("normalisation map");
});

test("a map with changed bytes is refused at once, or works on any text", () => {
  const used = [...bytes.keys()].filter((i) => bytes[i] !== 0 && bytes[i] !== 0x80);
  const edit = fc.tuple(fc.constantFrom(...used), fc.nat(3), fc.nat(255));
  const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
    const changed = bytes.slice();
    for (const [offset, shift, byte] of edits) changed[offset + shift] = byte;
    let map: NormalizationMap;
    try {
      map = new NormalizationMap(changed);
    } catch {
      return;
    }
    expect(map.apply("ee\u0301ﬁ\u{1d400}\x01abc\0z", () => 0)).not.toMatch(/\ufffd|\p{Surrogate}/u);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
