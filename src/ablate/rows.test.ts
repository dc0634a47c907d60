import { expect, test } from "vitest";
import { Layout } from "../model/layout.ts";
import { applyPreset } from "../train/recipe/presets.ts";
import { changeOf, chosenRows } from "./rows.ts";
import type { Base } from "./table3.ts";

const baseOf = (preset, more = {}) =>
  ({ vocabSize: 8000, dropout: 0.1, steps: 100, ...applyPreset(preset, more), learningRate: 0.01 }) as Base;
const changes = (choice, base) =>
  Object.fromEntries(chosenRows(choice, "rows").map((row) => [row.name, changeOf(row, base)]));
const layers = (n) => ({ encoderLayers: n, decoderLayers: n });

test("on the base preset, the rows are those of the paper", () => {
  const rate = (factor) => expect.closeTo(0.01 * factor ** -0.5, 12);
  expect(changes(undefined, baseOf("base"))).toEqual({
    base: {},
    ...{ A1: { heads: 1, dK: 512, dV: 512 }, A2: { heads: 4, dK: 128, dV: 128 } },
    ...{ A3: { heads: 16, dK: 32, dV: 32 }, A4: { heads: 32, dK: 16, dV: 16 } },
    ...{ B1: { dK: 16 }, B2: { dK: 32 }, C1: layers(2), C2: layers(4), C3: layers(8) },
    C4: { dModel: 256, dK: 32, dV: 32, learningRate: rate(1 / 2) },
    C5: { dModel: 1024, dK: 128, dV: 128, learningRate: rate(2) },
    ...{ C6: { dFF: 1024 }, C7: { dFF: 4096 }, D1: { dropout: 0 }, D2: { dropout: 0.2 } },
    ...{ D3: { labelSmoothing: 0 }, D4: { labelSmoothing: 0.2 }, E: { positions: "learned" } },
    big: { dModel: 1024, dFF: 4096, heads: 16, dropout: 0.3, steps: 300_000, learningRate: rate(2) },
  });
});

test("their sizes are within 7% of the paper's parameter counts", () => {
  const millions = { base: 65, B1: 58, B2: 60, C1: 36, C2: 50, C3: 80, C4: 28, C5: 168, C6: 53, C7: 90, big: 213 };
  const base = baseOf("base");
  const all = changes(undefined, base);
  for (const [name, count] of Object.entries(millions)) {
    const ratio = new Layout({ ...base, ...all[name] }).parameterCount / 1e6 / count;
    expect(Math.abs(ratio - 1), name).toBeLessThan(0.07);
  }
});

test("groups and rows are chosen in any case and order, and scaled to the base", () => {
  expect(Object.entries(changes(["c1", " B", "A1", "B2"], baseOf("tiny")))).toEqual([
    ["base", {}],
    ["A1", { heads: 1, dK: 128, dV: 128 }],
    ["B1", { dK: 8 }],
    ["B2", { dK: 16 }],
    ["C1", layers(1)],
  ]);
});

test("in one's own rows the heads share d_model, unless their widths were set apart", () => {
  const rows = { two: { heads: 2 }, keys: { heads: 2, dK: 4 }, deep: { layers: 6, dropout: 0.1 } };
  expect(changes(rows, baseOf("tiny"))).toEqual({
    base: {},
    two: { heads: 2, dK: 64, dV: 64 },
    keys: { heads: 2, dK: 4, dV: 64 },
    deep: layers(6),
  });
  expect(changes(rows, baseOf("tiny", { dK: 10 })).two).toEqual({ heads: 2, dV: 64 });
});

test.for([
  [["F"], 'Table 3 has no row "F"'],
  [[], "list rows of Table 3"],
  ["A", "list rows of Table 3"],
  [{ "../up": {} }, "name it with"],
  [{ Base: {} }, "that name is taken"],
  [{ a: {}, A: {} }, "that name is taken"],
  [{ a: { head: 2 } }, 'row "a": unknown key "head". Did you mean "heads"?'],
  [{ a: 2 }, "expected keys with values"],
  [{ a: { seed: 2 } }, '"seed" is the same for every row'],
  [{ a: { heads: 3 } }, "3 heads cannot share a dModel of 128"],
])("%j is refused", ([choice, message]) => {
  expect(() => changes(choice, baseOf("tiny"))).toThrow(message);
});
