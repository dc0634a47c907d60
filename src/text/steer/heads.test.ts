import { expect, it } from "vitest";
import { copy, scripted } from "../../../test/support/scripted.ts";
import { aligningHeads } from "./heads.ts";

it("keeps the heads that follow the words, each at the step where it does", async () => {
  const { subwords } = scripted(copy).model;
  const attend = async (source: readonly number[], target: readonly number[]) => {
    const keys = [...source.map(subwords.source.piece), "end"];
    const queries = [...target.map(subwords.target.piece), "end"];
    const head = (finds: (query: number, key: number) => boolean) =>
      Float32Array.from(
        queries.flatMap((_, query) => {
          const row = keys.map((_, key) => Number(finds(query, key)));
          return row.map((each) => each / (row.filter(Boolean).length || 1));
        }),
      );
    return [
      [head(() => true), head((query, key) => queries[query - 1] === keys[key])],
      [head((query, key) => queries[query] === keys[key]), head((_, key) => keys[key] === "end")],
    ];
  };
  const heads = await aligningHeads(subwords, attend, 100);
  expect(heads.filter(({ weight }) => weight > 0.1)).toEqual([
    { index: 1, delay: 1, weight: expect.closeTo(1) },
    { index: 2, delay: 0, weight: expect.closeTo(1) },
  ]);
});
