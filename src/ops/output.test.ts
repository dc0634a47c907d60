import { expect, it } from "vitest";
import { expectClose, logSoftmax, normals } from "../../test/support/models.ts";
import { referenceBench } from "../../test/support/reference.ts";
import { Random } from "../base/random.ts";
import { Arena } from "./arena.ts";
import { crossEntropy, topTokens } from "./output.ts";
import { gradientOf, Pass } from "./pass.ts";

/** Three chunks of logits, of which the last is shorter. */
const ROWS = 1100;
const VOCABULARY = 5;
const WIDTH = 3;

const dot = (a: number[], b: number[]): number => a.reduce((sum, n, i) => sum + n * b[i], 0);
const transposed = (rows: number[][]): number[][] => rows[0].map((_, column) => rows.map((row) => row[column]));
const product = (a: number[][], b: number[][]): number[][] => a.map((row) => transposed(b).map((c) => dot(row, c)));

const { backend, matrix, numbersOf } = referenceBench();
const random = new Random(1);
const inputs = Array.from({ length: ROWS }, () => normals(random, WIDTH));
const embeddings = Array.from({ length: VOCABULARY }, () => normals(random, WIDTH));
const logProbabilities = product(inputs, transposed(embeddings)).map(logSoftmax);
const inputTensor = () => ({ pass: new Pass(new Arena(backend), 0), value: matrix(...inputs) });

it("gives the losses and gradients of the formula over several chunks", () => {
  const smoothing = 0.1;
  const targets = Int32Array.from(inputs, () => random.below(VOCABULARY));
  const wanted = logProbabilities.map((row, r) =>
    row.map((_, token) => smoothing / VOCABULARY + (token === targets[r] ? 1 - smoothing : 0)),
  );
  const x = inputTensor();
  const table = { value: matrix(...embeddings), gradient: matrix(...embeddings.map((row) => row.map(() => 0))) };

  const losses = crossEntropy(x, { weight: table }, targets, { smoothing, gradientScale: 1 });

  const expected = logProbabilities.flatMap((row, r) => [-dot(row, wanted[r]), -row[targets[r]]]);
  expectClose(numbersOf(losses), expected, 1e-12);
  const errors = logProbabilities.map((row, r) => row.map((logP, token) => Math.exp(logP) - wanted[r][token]));
  expectClose(numbersOf(gradientOf(x)), product(errors, embeddings).flat(), 1e-12);
  expectClose(numbersOf(table.gradient), product(transposed(errors), inputs).flat(), 1e-10);
});

it("finds each row's likeliest tokens over several chunks", () => {
  const noBans = matrix(embeddings.map(() => 0));
  const top = topTokens(inputTensor(), { weight: { value: matrix(...embeddings) } }, noBans, 2);
  const best = logProbabilities.flatMap((row) => [...row.entries()].sort((a, b) => b[1] - a[1]).slice(0, 2));
  const [tokens, expected] = transposed(best);
  expect(Array.from(top.tokens)).toEqual(tokens);
  expectClose(top.logProbabilities, expected, 1e-12);
});
