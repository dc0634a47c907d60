import { describe, expect, it } from "vitest";
import { expectClose, normals, slopeOf } from "../../test/support/models.ts";
import { read, write } from "../backends/backend.ts";
import { CURVES } from "../backends/kernels.ts";
import type { Matrix } from "../backends/matrix.ts";
import { createReferenceBackend } from "../backends/reference/backend.ts";
import { Random } from "../base/random.ts";
import { gate, scaled } from "./activation.ts";
import { Arena } from "./arena.ts";
import { attention, keyValueWidth } from "./attention.ts";
import { embed, ZERO_TOKEN } from "./embedding.ts";
import { linear } from "./linear.ts";
import { addAndNorm } from "./norm.ts";
import { crossEntropy } from "./output.ts";
import { packSentences, spansOf } from "./packing.ts";
import { gradientOf, Pass, type Tensor } from "./pass.ts";

const backend = createReferenceBackend();
const arena = new Arena(backend);
const RATE = 0.3;

/** One training pass over random inputs, which are the same each time but for the nudged element. */
class Trial {
  readonly pass = new Pass(arena, 7);
  readonly inputs: Tensor[] = [];
  private readonly random = new Random(1);
  private elements = 0;

  constructor(
    private readonly nudged = -1,
    private readonly offset = 0,
  ) {
    arena.reset();
  }

  tensor(rows: number, columns: number): Tensor {
    const tensor = this.pass.tensor(rows, columns);
    const numbers = normals(this.random, rows * columns);
    const nudge = (n: number): number => (this.elements++ === this.nudged ? n + this.offset : n);
    write(backend, tensor.value, numbers.map(nudge));
    this.inputs.push(tensor);
    return tensor;
  }

  parameter(rows: number, columns: number): Tensor {
    const gradient = arena.matrix(rows, columns);
    backend.kernels.fill(gradient, 0);
    return Object.assign(this.tensor(rows, columns), { gradient });
  }

  linear(inputs: number, outputs: number) {
    return { weight: this.parameter(outputs, inputs), bias: this.parameter(1, outputs) };
  }

  norm(width: number) {
    return { gain: this.parameter(1, width), bias: this.parameter(1, width), epsilon: 0.01 };
  }

  /** A loss that weighs each element of an output at random. Those weights are the output's gradient. */
  weigh(output: Tensor): number {
    const values = numbersOf(output.value);
    const weights = normals(this.random, values.length);
    output.gradient = arena.matrix(output.value.rows, output.value.columns);
    write(backend, output.gradient, weights);
    return values.reduce((sum, value, i) => sum + value * weights[i], 0);
  }

  rows(...lengths: number[]) {
    const lists = lengths.map((length) => new Int32Array(length));
    return packSentences(this.pass, lists).sentences;
  }
}

const numbersOf = (matrix: Matrix): number[] => Array.from(read(backend, matrix));

const shape = { heads: 2, dK: 2, dV: 3 };
const queryWidth = shape.heads * shape.dK;

function selfAttentionLoss(t: Trial, causal: boolean, scoring = shape): number {
  const qkv = t.tensor(8, queryWidth + keyValueWidth(shape));
  const rows = t.rows(3, 1, 4);
  return t.weigh(attention(qkv, qkv, scoring, { spans: spansOf(t.pass, rows, rows), causal }, RATE));
}

const LOSSES: Record<string, (t: Trial) => number> = {
  linear: (t) => t.weigh(linear(t.tensor(3, 4), t.linear(4, 5))),
  "linear with ReLU": (t) => t.weigh(linear(t.tensor(3, 4), t.linear(4, 5), "relu")),
  "linear with no bias": (t) => t.weigh(linear(t.tensor(3, 4), { weight: t.parameter(5, 4) })),
  ...Object.fromEntries(
    CURVES.flatMap((curve) => [
      [`linear, then ${curve}`, (t: Trial) => t.weigh(linear(t.tensor(3, 4), t.linear(4, 5), curve))],
      [`a gate with ${curve}`, (t: Trial) => t.weigh(gate(t.tensor(3, 8), curve))],
    ]),
  ),
  scaled: (t) => t.weigh(scaled(t.tensor(3, 4), 0.3)),
  "embed with no positions": (t) =>
    t.weigh(embed(packSentences(t.pass, [[1, 2]]), { tokens: t.parameter(3, 4) }, 1, RATE)),
  "RMS norm": (t) => {
    const norm = { gain: t.parameter(1, 5), epsilon: 0.01, rms: true };
    return t.weigh(addAndNorm(t.tensor(3, 5), t.tensor(3, 5), norm, RATE).normed);
  },
  "unscaled attention with relative positions, in two layers": (t) => {
    const relative = { table: t.parameter(4, shape.heads), buckets: arena.indices(Int32Array.of(1, 1, 0, 2, 3), 5) };
    const scoring = { ...shape, scale: 1, relative };
    return selfAttentionLoss(t, false, scoring) + selfAttentionLoss(t, true, scoring);
  },
  "linear, with its input and weights used twice": (t) => {
    const [x, w] = [t.tensor(3, 4), t.linear(4, 5)];
    return t.weigh(linear(x, w)) + t.weigh(linear(x, w, "relu"));
  },
  "embed, with repeated tokens and the zero token": (t) => {
    const tokens = packSentences(t.pass, [[ZERO_TOKEN, 2, 2], [4], [2, 0]]);
    return t.weigh(embed(tokens, { tokens: t.parameter(5, 4), positions: t.parameter(3, 4) }, 1.5, RATE));
  },
  addAndNorm: (t) => t.weigh(addAndNorm(t.tensor(3, 5), t.tensor(3, 5), t.norm(5), RATE).normed),
  "addAndNorm, with both results used": (t) => {
    const { sum, normed } = addAndNorm(t.tensor(3, 5), t.tensor(3, 5), t.norm(5), RATE);
    return t.weigh(sum) + t.weigh(normed);
  },
  "addAndNorm with no branch": (t) => {
    const { sum, normed } = addAndNorm(t.tensor(3, 5), undefined, t.norm(5), 0);
    return t.weigh(sum) + t.weigh(normed);
  },
  "self-attention": (t) => selfAttentionLoss(t, false),
  "causal self-attention": (t) => selfAttentionLoss(t, true),
  "cross-attention, twice over the same keys and values": (t) => {
    const memory = t.tensor(7, keyValueWidth(shape));
    const visibility = { spans: spansOf(t.pass, t.rows(1, 3, 2), t.rows(4, 1, 2)), causal: false };
    const loss = (): number => t.weigh(attention(t.tensor(6, queryWidth), memory, shape, visibility, RATE));
    return loss() + loss();
  },
  crossEntropy: (t) => {
    const options = { smoothing: 0.1, gradientScale: 0.25 };
    const losses = numbersOf(
      crossEntropy(t.tensor(3, 4), { weight: t.parameter(6, 4) }, Int32Array.of(5, 0, 5), options),
    );
    return options.gradientScale * (losses[0] + losses[2] + losses[4]);
  },
};

describe("the backward step agrees with finite differences", () => {
  it.each(Object.entries(LOSSES))("%s", (_, lossOf) => {
    const trial = new Trial();
    lossOf(trial);
    trial.pass.backward();
    const gradients = trial.inputs.flatMap((input) => numbersOf(gradientOf(input)));
    const slopes = gradients.map((_, element) => slopeOf((offset) => lossOf(new Trial(element, offset))));
    expectClose(gradients, slopes, 1e-7);
  });
});

it("gives each use of dropout in each pass a mask of its own", () => {
  const passes = [new Pass(arena, 0), new Pass(arena, 1)];
  const masks = passes.flatMap((pass) => [pass.dropout(RATE), pass.dropout(RATE)]);
  expect(new Set(masks.map(({ key }) => key)).size).toBe(masks.length);
  expect(masks.map(({ rate }) => rate)).toEqual([RATE, RATE, RATE, RATE]);
});
