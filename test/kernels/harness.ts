import type { Backend } from "../../src/backends/backend.ts";
import { type Layout, type Result, Stage } from "./stage.ts";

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

export function runCase({ run }: Pick<Case, "run">, backend: Backend, layout: Layout): Map<string, Result> {
  const stage = new Stage(backend, layout);
  try {
    run(stage);
    return stage.results();
  } finally {
    stage.release();
  }
}

/** Throws at the first element that is too far from the reference's. NaN agrees with nothing. */
export function assertAgreement(results: Map<string, Result>, reference: Map<string, Result>): void {
  for (const [name, { numbers: expected, columns, tolerance = TOLERANCE, scale = 1 }] of reference) {
    const actual = results.get(name)?.numbers ?? [];
    for (let i = 0; i < expected.length; i++) {
      const allowed = Number.isFinite(expected[i]) ? tolerance * (Math.abs(expected[i]) + scale) : 0;
      if (actual[i] === expected[i] || Math.abs(actual[i] - expected[i]) <= allowed) continue;
      const place = `${name}[${Math.floor(i / columns)}, ${i % columns}]`;
      throw new Error(`${place} is ${actual[i]}, not within ${allowed.toPrecision(2)} of ${expected[i]}`);
    }
  }
}
