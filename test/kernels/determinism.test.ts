import { createHash } from "node:crypto";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { Backend } from "../../src/backends/backend.ts";
import { NO_DROPOUT } from "../../src/backends/kernels.ts";
import { type Matrix, rowsOf } from "../../src/backends/matrix.ts";
import { cpuVariants } from "../support/backends.ts";
import { tabulate } from "./cases/shapes.ts";
import { CASE_TABLE } from "./cases/table.ts";
import { runCase } from "./harness.ts";
import type { Result, Stage } from "./stage.ts";

const variants = await cpuVariants();

function digestOf(...results: Result[]): string {
  return results.reduce((hash, { numbers }) => hash.update(numbers), createHash("sha1")).digest("hex");
}

it.each(variants)("$name gives equal bits on 1, 2 and 3 threads", async ({ open }) => {
  const cases = Object.entries(CASE_TABLE).flatMap(([kernel, list]) => list.map((each) => ({ kernel, ...each })));
  async function digestsOn(threads: number) {
    const backend = await open(threads);
    try {
      return cases.map(
        (each) => `${each.kernel} ${each.name}: ${digestOf(...runCase(each, backend, "dense").values())}`,
      );
    } finally {
      backend.dispose();
    }
  }
  const onOne = await digestsOn(1);
  expect(await digestsOn(2)).toEqual(onOne);
  expect(await digestsOn(3)).toEqual(onOne);
});

/** Of the sentences in a batch. Together they are shared among threads and take the paths for large inputs. */
const LENGTHS = [1, 7, 16, 2, 33, 1, 9, 70, 4];
const SENTENCES = LENGTHS.map((count, i) => ({ count, first: LENGTHS.slice(0, i).reduce((a, b) => a + b, 0) }));
const ROWS = LENGTHS.reduce((a, b) => a + b);

/** Some neighbouring sentences, and a way to cut their rows out of any matrix. */
interface Group {
  readonly sentences: typeof SENTENCES;
  readonly first: number;
  readonly count: number;
  of(matrix: Matrix): Matrix;
}

function groupOf(sentences: typeof SENTENCES): Group {
  const { first } = sentences[0];
  const count = sentences.reduce((total, sentence) => total + sentence.count, 0);
  return { sentences, first, count, of: (matrix) => rowsOf(matrix, first, count) };
}

describe.each(variants)("on $name, a sentence has equal bits alone and in a batch", ({ open }) => {
  let backend: Backend;
  beforeAll(async () => {
    backend = await open(2);
  });
  afterAll(() => backend?.dispose());

  /** `prepare` sets out the matrices of the whole batch, and returns what computes a group's rows. */
  function expectIndependence(prepare: (stage: Stage) => (group: Group) => void) {
    const digestsWith = (groups: Group[]) => {
      const results = runCase({ run: (stage) => groups.forEach(prepare(stage)) }, backend, "strided");
      return [...results].map(([name, result]) => `${name}: ${digestOf(result)}`);
    };
    expect(digestsWith(SENTENCES.map((sentence) => groupOf([sentence])))).toEqual(digestsWith([groupOf(SENTENCES)]));
  }

  it.each([
    [19, 13],
    [128, 64],
    [70, 600],
    [600, 33],
  ])("multiply, n=%i k=%i", (n, k) => {
    for (const transposeB of [false, true]) {
      expectIndependence((stage) => {
        const a = stage.working.input("a", ROWS, k);
        const b = transposeB ? stage.working.input("b", n, k) : stage.working.input("b", k, n);
        const bias = stage.working.input("bias", 1, n);
        const out = stage.working.output("out", ROWS, n);
        return ({ of }) => stage.kernels.multiply({ a: of(a), b, transposeB, bias, out: of(out) });
      });
    }
  });

  it.each([false, true])("attend, causal=%s", (causal) => {
    expectIndependence((stage) => {
      const [queries, keys, values] = ["queries", "keys", "values"].map((name) =>
        stage.working.input(name, ROWS, 3 * 13),
      );
      const out = stage.working.output("out", ROWS, 3 * 13);
      const logSumExp = stage.real.output("logSumExp", ROWS, 3);
      return ({ of, sentences, first: start }) => {
        const spans = sentences.map(({ first, count }) => [first - start, count, first - start, count]);
        stage.kernels.attend({
          heads: 3,
          queries: of(queries),
          keys: of(keys),
          values: of(values),
          spans: stage.indices("spans", spans),
          causal,
          dropout: NO_DROPOUT,
          out: of(out),
          logSumExp: of(logSumExp),
        });
      };
    });
  });

  it("attendCache", () => {
    expectIndependence((stage) => {
      const [queries, keys, values] = ["queries", "keys", "values"].map((name) =>
        stage.working.input(name, ROWS, 3 * 13),
      );
      const out = stage.working.output("out", ROWS, 3 * 13);
      const seen = tabulate(ROWS, 19, (row, step) => (row + 7 * step) % ROWS);
      return ({ of, first, count }) => {
        const these = seen.slice(first, first + count);
        const keyRows = stage.indices(
          "keyRows",
          these.flat().map((row) => [row]),
        );
        const lists = stage.indices(
          "lists",
          these.map(({ length }, i) => [i * length, length]),
        );
        stage.kernels.attendCache({ heads: 3, queries: of(queries), keys, values, keyRows, lists, out: of(out) });
      };
    });
  });

  it("ssruScan", () => {
    expectIndependence((stage) => {
      const [x, forget] = ["x", "forget"].map((name) => stage.working.input(name, ROWS, 131));
      const bias = stage.real.input("bias", 1, 131);
      const [cells, out] = [stage.real.output("cells", ROWS, 131), stage.working.output("out", ROWS, 131)];
      return ({ of, sentences }) => {
        const counted = sentences.flatMap(({ count }) => tabulate(count, 1, (position) => position));
        const positions = stage.indices("positions", counted);
        stage.kernels.ssruScan({ x: of(x), forget: of(forget), bias, positions, cells: of(cells), out: of(out) });
      };
    });
  });

  it("addNorm", () => {
    expectIndependence((stage) => {
      const [residual, branch] = ["residual", "branch"].map((name) => stage.working.input(name, ROWS, 131));
      const [gain, bias] = ["gain", "bias"].map((name) => stage.real.input(name, 1, 131));
      const [sum, normed] = ["sum", "normed"].map((name) => stage.working.output(name, ROWS, 131));
      const statistics = stage.real.output("statistics", ROWS, 2);
      return ({ of }) =>
        stage.kernels.addNorm({
          residual: of(residual),
          branch: of(branch),
          dropout: NO_DROPOUT,
          gain,
          bias,
          epsilon: 1e-5,
          sum: of(sum),
          normed: of(normed),
          statistics: of(statistics),
        });
    });
  });

  it("crossEntropy and topTokens", () => {
    expectIndependence((stage) => {
      const logits = stage.working.input("logits", ROWS, 301);
      const bans = stage.real.input("bans", 1, 301, () => 0);
      const losses = stage.real.output("losses", ROWS, 2);
      const tokens = stage.integerOutput("tokens", ROWS, 4);
      const logProbabilities = stage.real.output("logProbabilities", ROWS, 4);
      return ({ of, first, count }) => {
        const targets = stage.indices(
          "targets",
          tabulate(count, 1, (row) => first + row),
        );
        stage.kernels.crossEntropy({ logits: of(logits), targets, smoothing: 0.1, losses: of(losses) });
        stage.kernels.topTokens({
          logits: of(logits),
          bans,
          tokens: of(tokens),
          logProbabilities: of(logProbabilities),
        });
      };
    });
  });
});
