import type { Backend } from "../../src/backends/backend.ts";
import { errorsOn, mostErrorOn } from "../../src/backends/cuda/self-check.ts";
import { failuresOf } from "../kernels/agreement.ts";
import { CASE_TABLE } from "../kernels/cases/table.ts";
import { type Case, runCase } from "../kernels/harness.ts";

const MOST_SHOWN = 20;

/** The kernels in which the order of blocks could show: several add to one result, or read what others write. */
const SUMMING = ["addColumnSums", "sumOfSquares", "multiply", "embedBackward", "addNormBackward", "attendBackward"];

const casesFor = (kernels: readonly string[]): Case[] =>
  kernels.flatMap((kernel) => {
    const cases: readonly Case[] | undefined = Object.entries(CASE_TABLE).find(([name]) => name === kernel)?.[1];
    if (!cases?.length) throw new Error(`The table has no cases for ${kernel}`);
    return cases.map(({ name, run }) => ({ name: `${kernel} ${name}`, run }));
  });

function summary(cases: readonly Case[], failures: readonly string[]): string {
  if (failures.length === 0) return `${cases.length} cases`;
  throw new Error(
    [`${failures.length} failures in ${cases.length} cases`, ...failures.slice(0, MOST_SHOWN)].join("\n"),
  );
}

export function checkSelf(gpu: Backend): string {
  const errors = errorsOn(gpu);
  const wrong = errors.filter(([, error]) => !(error <= mostErrorOn(gpu)));
  if (wrong.length > 0) throw new Error(wrong.map(([name, error]) => `${name} is off by ${error}`).join("; "));
  return `largest relative error ${Math.max(...errors.map(([, error]) => error)).toExponential(0)}`;
}

export function checkCaseTable(gpu: Backend): string {
  const cases = casesFor(Object.keys(CASE_TABLE));
  return summary(cases, failuresOf(cases, gpu, ["dense", "strided", "padded"]));
}

export function checkEqualBits(gpu: Backend): string {
  const bitsOf = (each: Case): Buffer => {
    const results = runCase(each, gpu, "dense").values();
    return Buffer.concat(Array.from(results, ({ numbers }) => new Uint8Array(numbers.buffer)));
  };
  const cases = casesFor(SUMMING);
  const first = cases.map(bitsOf);
  return summary(
    cases,
    cases.filter((each, i) => !bitsOf(each).equals(first[i])).map(({ name }) => name),
  );
}
