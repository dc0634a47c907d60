import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createReferenceBackend } from "../reference/backend.ts";
import { queryAndKeyTiles, queryTiles, rowsByIndex, WorkLists } from "./work-lists.ts";

const indicesOf = (...values: number[]) => ({ values: Int32Array.from(values) });

it("cuts each span into tiles of 16", () => {
  const [first, second] = [
    [0, 16, 0, 33],
    [16, 17, 33, 1],
  ];
  const spans = indicesOf(...first, ...second);
  const listOf = (...tiles) => ({ count: tiles.length, values: Int32Array.from(tiles.flat(2)) });
  expect(queryTiles(spans)).toEqual(listOf([first, 0], [second, 0], [second, 16]));
  expect(queryAndKeyTiles(spans)).toEqual(listOf([first, 0], [first, 16], [first, 32], [second, 0], [second, 16]));
});

it("puts the tiles of long spans first", () => {
  const { values } = queryTiles(indicesOf(0, 2, 0, 2, 2, 3, 2, 100, 5, 4, 102, 4));
  expect(Array.from(values).filter((_, i) => i % 5 === 0)).toEqual([2, 0, 5]);
});

it("groups rows by their index, in order, and leaves out -1", () => {
  const property = fc.property(fc.array(fc.integer({ min: -1, max: 9 }), { minLength: 1 }), (tokens) => {
    const { count, values } = rowsByIndex(indicesOf(...tokens));
    const groups = Array.from({ length: count }, (_, group) => {
      const [token, begin, end] = values.subarray(3 * group);
      return [token, Array.from(values.subarray(begin, end))];
    });
    const present = [...new Set(tokens)].filter((token) => token >= 0).sort();
    expect(groups).toEqual(present.map((token) => [token, [...tokens.keys()].filter((row) => tokens[row] === token)]));
  });
  fc.assert(property, { seed: 1 });
});

describe("the ring of lists", () => {
  /** The reference's memory stands in for the card's: it refuses any use outside a live allocation. */
  function ring() {
    const memory = createReferenceBackend();
    const lists = new WorkLists({ ...memory, free: (address) => address && memory.free(address) }, memory, {
      flush() {},
    });
    const made = [];
    const make = (indices) => {
      const [value, length] = indices.values;
      made.push(value);
      return { count: length, values: new Int32Array(length).fill(value) };
    };
    const valuesOnCard = (indices) => {
      const { address, count } = lists.of(indices, make);
      const values = new Int32Array(count);
      memory.download(address, values);
      return [...new Set(values)];
    };
    return { lists, made, valuesOnCard };
  }

  it("makes a list once", () => {
    const { made, valuesOnCard } = ring();
    const [a, b] = [indicesOf(1, 10), indicesOf(2, 10)];
    expect([a, b, a, b].flatMap(valuesOnCard)).toEqual([1, 2, 1, 2]);
    expect(made).toEqual([1, 2]);
  });

  it("keeps apart two kinds of list for the same spans", () => {
    const { lists } = ring();
    const spans = indicesOf(0, 1, 0, 40);
    expect([queryTiles, queryAndKeyTiles, queryTiles].map((make) => lists.of(spans, make).count)).toEqual([1, 3, 1]);
  });

  it.each([
    ["come round", 400_000],
    ["grown", 1_100_000],
  ])("makes a list again when it has %s", (_, length) => {
    const { made, valuesOnCard } = ring();
    const first = indicesOf(1, 10);
    const all = [first, indicesOf(2, length), indicesOf(3, length), indicesOf(4, length), first];
    expect(all.flatMap(valuesOnCard)).toEqual([1, 2, 3, 4, 1]);
    expect(made).toEqual([1, 2, 3, 4, 1]);
  });
});
