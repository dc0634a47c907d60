import { expect, test } from "vitest";
import { ARCHITECTURES } from "../../test/support/architectures.ts";
import { NORMS, randomSentence, TOY, toyLearner } from "../../test/support/models.ts";
import { read } from "../backends/backend.ts";
import { rowsOf } from "../backends/matrix.ts";
import { Random } from "../base/random.ts";
import { attentionMaps } from "./attention-maps.ts";

const random = new Random(1);
const example = { source: randomSentence(random, 7), target: randomSentence(random, 5) };

test.for([...NORMS.map((norm) => ({ norm })), ARCHITECTURES.t5])(
  "with $norm norm and $positions positions, each map times its values is the kernel's output",
  (changes) => {
    const { model, backend } = toyLearner({ ...changes, attentionDropout: 0.5 });
    const rows = (matrix) => Array.from({ length: matrix.rows }, (_, i) => [...read(backend, rowsOf(matrix, i, 1))]);
    const calls: { values: number[][]; out: number[][] }[] = [];
    const { attend } = backend.kernels;
    backend.kernels.attend = (attention) => {
      attend(attention);
      calls.push({ values: rows(attention.values), out: rows(attention.out) });
    };

    const { encoder, decoder, cross } = attentionMaps(model, example);
    const lengths = (layers) => layers.map((heads) => heads.map((map) => map.length));
    expect(lengths(encoder)).toEqual(Array(TOY.encoderLayers).fill([7 * 7, 7 * 7]));
    expect(lengths(decoder)).toEqual(Array(TOY.decoderLayers).fill([5 * 5, 5 * 5]));
    expect(lengths(cross)).toEqual(Array(TOY.decoderLayers).fill([5 * 7, 5 * 7]));

    const inOrder = [...encoder, ...decoder.flatMap((heads, layer) => [heads, cross[layer]])];
    expect(calls).toHaveLength(inOrder.length);
    for (const [call, { values, out }] of calls.entries()) {
      const mixed = (query: number, column: number): number => {
        const map = inOrder[call][Math.floor(column / TOY.dV)];
        return values.reduce((sum, value, key) => sum + map[query * values.length + key] * value[column], 0);
      };
      expect(out).toEqual(out.map((row, query) => row.map((_, column) => expect.closeTo(mixed(query, column), 5))));
    }
  },
);

test("an SSRU has one map of cross-attention for each layer, and none of self-attention", () => {
  const { encoder, decoder, cross } = attentionMaps(toyLearner({ ssru: true, decoderLayers: 3 }).model, example);
  expect(encoder).toHaveLength(TOY.encoderLayers);
  expect(decoder).toEqual([]);
  expect(cross.map((heads) => heads.map((map) => map.length))).toEqual(Array(3).fill([5 * 7, 5 * 7]));
});

test("the decoder is fed the target one step late, and sees nothing ahead", () => {
  const { model } = toyLearner();
  const { decoder, cross } = attentionMaps(model, example);
  for (const map of decoder.flat())
    expect([...map].map((weight) => weight > 0)).toEqual([...map].map((_, i) => i % 5 <= i / 5));
  const changed = attentionMaps(model, { ...example, target: example.target.with(2, (example.target[2] % 12) + 1) });
  expect(changed.cross[0][0].subarray(0, 3 * 7)).toEqual(cross[0][0].subarray(0, 3 * 7));
  expect(changed.cross[0][0].subarray(3 * 7, 4 * 7)).not.toEqual(cross[0][0].subarray(3 * 7, 4 * 7));
});
