import type { Embedding } from "../../../src/backends/kernels.ts";
import { casesOf, crossed } from "../harness.ts";
import type { Stage } from "../stage.ts";
import { dropoutAt, LARGE, SHAPES, type Shape, tabulate } from "./shapes.ts";

const VOCABULARY = 11;
const POSITIONS = 7;
const SCALE = 2.5;

/** It has the tables' first and last rows, the zero vector and repeats, and leaves some rows unused. */
const TOKENS = [VOCABULARY - 1, -1, 3, 3, 0, 7, -1, 3];

interface Options extends Shape {
  readonly dropout?: number;
  readonly noPositions?: boolean;
  /** By default, `TOKENS` over and over. */
  readonly tokenOf?: (row: number) => number;
  readonly tokens?: string;
}

const VARIANTS: Options[] = [
  ...crossed(SHAPES, [{}, { dropout: 0.3 }]),
  { ...LARGE, dropout: 0.9 },
  // As in text, one token has half of the rows, the next a quarter, and so on.
  { rows: 1023, columns: 72, dropout: 0.1, tokens: "skewed", tokenOf: (row) => Math.clz32(row + 1) - 22 },
  // The first step of decoding.
  { rows: 3, columns: 16, tokens: "none", tokenOf: () => -1 },
];

const WITHOUT_POSITIONS: Options[] = crossed(
  [{ rows: 9, columns: 19 }, { rows: 9, columns: 72 }, LARGE],
  [{ noPositions: true, dropout: 0.1 }],
);

function embeddingOf(stage: Stage, { rows, dropout, tokenOf }: Options): Embedding {
  const tokens = tabulate(rows, 1, tokenOf ?? ((row) => TOKENS[row % TOKENS.length]));
  const positions = tabulate(rows, 1, (row) => (row + POSITIONS - 1) % POSITIONS);
  return {
    tokens: stage.indices("tokens", tokens),
    positions: stage.indices("positions", positions),
    scale: SCALE,
    dropout: dropoutAt(dropout),
  };
}

export const embed = casesOf([...VARIANTS, ...WITHOUT_POSITIONS], (stage, options) => {
  const { rows, columns } = options;
  stage.kernels.embed(
    embeddingOf(stage, options),
    stage.real.input("table", VOCABULARY, columns),
    options.noPositions ? undefined : stage.real.input("positionTable", POSITIONS, columns),
    stage.working.output("out", rows, columns, { scale: SCALE }),
  );
});

export const embedBackward = casesOf([...VARIANTS, ...WITHOUT_POSITIONS], (stage, options) => {
  const { rows, columns, noPositions, dropout = 0 } = options;
  const scale = SCALE * Math.sqrt(rows / (1 - dropout));
  stage.kernels.embedBackward(
    embeddingOf(stage, options),
    stage.working.input("outGradient", rows, columns),
    stage.real.updated("tableGradient", VOCABULARY, columns, { scale }),
    noPositions ? undefined : stage.real.updated("positionGradient", POSITIONS, columns, { scale }),
  );
});
