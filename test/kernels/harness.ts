import type { Backend } from "../../src/backends/backend.ts";
import { type Layout, type Narrowing, type Result, roundedToBfloat16, Stage } from "./stage.ts";

/** Sets out matrices and calls a kernel. It says nothing of the right answer, which the reference gives. */
export interface Case {
  readonly name: string;
  run(stage: Stage): void;
}

/** About eight times the spacing of float32 numbers near 1. */
const TOLERANCE = 1e-6;

export const EXACT = { tolerance: 0 };

/** One case for each set of options, named after them. */
export function casesOf<Options extends object>(
  variants: readonly Options[],
  run: (stage: Stage, options: Options) => void,
): Case[] {
  return variants.map((options) => ({
    name: Object.entries(options)
      .filter(([, value]) => typeof value !== "function" && value !== false)
      .map(([key, value]) => (value === true ? key : `${key}=${value}`))
      .join(" "),
    run: (stage) => run(stage, options),
  }));
}

/** Every one of the first options with every one of the second. */
export function crossed<A extends object, B extends object>(first: readonly A[], second: readonly B[]): (A & B)[] {
  return first.flatMap((a) => second.map((b) => ({ ...a, ...b })));
}

export function runCase(
  { run }: Pick<Case, "run">,
  backend: Backend,
  layout: Layout,
  narrowing?: Narrowing,
): Map<string, Result> {
  const stage = new Stage(backend, layout, narrowing);
  try {
    run(stage);
    return stage.results();
  } finally {
    stage.release();
  }
}

/** One end of each element's range. A bfloat16 result must be the rounding of some number that float32 is allowed. */
function boundsOf({ numbers, narrow, tolerance = TOLERANCE, scale = 1 }: Result, side: 1 | -1): ArrayLike<number> {
  const bounds = new Float64Array(numbers);
  for (let i = 0; i < bounds.length; i++) {
    if (Number.isFinite(bounds[i])) bounds[i] += side * tolerance * (Math.abs(bounds[i]) + scale);
  }
  return narrow ? roundedToBfloat16(bounds) : bounds;
}

/** Throws at the first element that is too far from the reference's. NaN agrees with nothing. */
export function assertAgreement(results: Map<string, Result>, reference: Map<string, Result>): void {
  for (const [name, expected] of reference) {
    const actual = results.get(name)?.numbers ?? [];
    const [lowest, highest] = [boundsOf(expected, -1), boundsOf(expected, 1)];
    for (let i = 0; i < lowest.length; i++) {
      if (actual[i] >= lowest[i] && actual[i] <= highest[i]) continue;
      const place = `${name}[${Math.floor(i / expected.columns)}, ${i % expected.columns}]`;
      throw new Error(`${place} is ${actual[i]}, not within [${lowest[i]}, ${highest[i]}]`);
    }
  }
}
