/** Who takes part in the CPU benchmark, and how they are timed. */
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { PYTHON } from "../scripts/python.ts";
import { DragomanError } from "../src/base/errors.ts";
import type { Job, Timing } from "./job.ts";
import { nodeCommand, pythonCommand } from "./programs.ts";

export interface Contender {
  readonly name: string;
  readonly command: readonly string[];
  readonly environment?: Readonly<Record<string, string>>;
  /** In place of the job's. */
  readonly precision?: Job["precision"];
}

/** Keeps glibc from handing freed tensors back to the system, which PyTorch would then have to fault in again. */
const KEEP_MEMORY = {
  MALLOC_MMAP_THRESHOLD_: "4000000000",
  MALLOC_TRIM_THRESHOLD_: "16000000000",
  MALLOC_TOP_PAD_: "268435456",
  GLIBC_TUNABLES: "glibc.malloc.hugetlb=1", // huge pages, which Dragoman asks for too
};

export const DRAGOMAN: Contender = { name: "Dragoman", command: nodeCommand("train-steps") };

export const IN_FLOAT32: Contender = { ...DRAGOMAN, name: "Dragoman in float32", precision: "float32" };

export function peers(compile: boolean): Contender[] {
  if (!existsSync(PYTHON)) throw new DragomanError("PyTorch is not installed. Run `npm run peers`, or pass --alone.");
  const torch = pythonCommand("torch_steps");
  const compiled = { name: "PyTorch, compiled", command: [...torch, "--compile"], environment: KEEP_MEMORY };
  return [
    { name: "PyTorch, tuned malloc", command: torch, environment: KEEP_MEMORY },
    {
      name: "PyTorch, tuned malloc, fused attention",
      command: [...torch, "--fused-attention"],
      environment: KEEP_MEMORY,
    },
    { name: "PyTorch, default malloc", command: torch },
    ...(compile ? [compiled] : []),
  ];
}

function time({ command: [program, ...words], environment, precision }: Contender, given: Job): Timing {
  const job = { ...given, precision: precision ?? given.precision };
  const env = { ...process.env, ...environment };
  return JSON.parse(execFileSync(program, words, { input: JSON.stringify(job), encoding: "utf8", env }));
}

/** The contenders take turns, so that a slow spell of the machine falls on all of them. Each one's rounds, fastest first. */
export function race(contenders: readonly Contender[], job: Job, count: number): Timing[][] {
  const rounds = Array.from({ length: count }, () => contenders.map((each) => time(each, job)));
  return contenders.map((_, i) => rounds.map((round) => round[i]).sort((a, b) => a.seconds - b.seconds));
}
