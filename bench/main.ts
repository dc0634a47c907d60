/** Training speed and memory beside PyTorch, on the same batches. docs/benchmarks.md has the method and the figures. */
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { PYTHON } from "../scripts/python.ts";
import { DragomanError } from "../src/errors.ts";
import { formatNumber } from "../src/wording.ts";
import type { Job, Timing } from "./job.ts";
import { jobFor, WORKLOADS, type WorkloadName } from "./workloads.ts";

const beside = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    corpus: { type: "string", default: beside("../../shared/data/multi30k/train") },
    pair: { type: "string", default: "en-de" },
    threads: { type: "string", default: "2" },
    rounds: { type: "string", default: "3" },
    compile: { type: "boolean", default: false },
    alone: { type: "boolean", default: false },
  },
});

interface Contender {
  readonly name: string;
  readonly command: readonly string[];
  readonly environment?: Readonly<Record<string, string>>;
}

/** Keeps glibc from handing freed tensors back to the system, which PyTorch would then have to fault in again. */
const KEEP_MEMORY = {
  MALLOC_MMAP_THRESHOLD_: "4000000000",
  MALLOC_TRIM_THRESHOLD_: "16000000000",
  MALLOC_TOP_PAD_: "268435456",
  GLIBC_TUNABLES: "glibc.malloc.hugetlb=1", // huge pages, which Dragoman asks for too
};

const DRAGOMAN: Contender = {
  name: "Dragoman",
  command: [process.execPath, "--import", "tsx", beside("train-steps.ts")],
};

function peers(): Contender[] {
  if (flags.alone) return [];
  if (!existsSync(PYTHON)) throw new DragomanError("PyTorch is not installed. Run `npm run peers`, or pass --alone.");
  const torch = [PYTHON, beside("peers/torch_steps.py")];
  const compiled = { name: "PyTorch, compiled", command: [...torch, "--compile"], environment: KEEP_MEMORY };
  return [
    { name: "PyTorch, tuned malloc", command: torch, environment: KEEP_MEMORY },
    {
      name: "PyTorch, tuned malloc, fused attention",
      command: [...torch, "--fused-attention"],
      environment: KEEP_MEMORY,
    },
    { name: "PyTorch, default malloc", command: torch },
    ...(flags.compile ? [compiled] : []),
  ];
}

function time({ command: [program, ...words], environment }: Contender, job: Job): Timing {
  const env = { ...process.env, ...environment };
  return JSON.parse(execFileSync(program, words, { input: JSON.stringify(job), encoding: "utf8", env }));
}

/** The contenders take turns, so that a slow spell of the machine falls on all of them. Each one's rounds, fastest first. */
function race(contenders: readonly Contender[], job: Job): Timing[][] {
  const rounds = Array.from({ length: Number(flags.rounds) }, () => contenders.map((each) => time(each, job)));
  return contenders.map((_, i) => rounds.map((round) => round[i]).sort((a, b) => a.seconds - b.seconds));
}

function report(contenders: readonly Contender[], results: readonly Timing[][], job: Job): void {
  const tokens = job.batches
    .slice(job.warmUp)
    .flat()
    .reduce((sum, [, target]) => sum + target.length, 0);
  const rate = (seconds: number): string => formatNumber(tokens / seconds);
  const medians = results.map((rounds) => rounds[Math.floor(rounds.length / 2)]);
  const [ours, ...theirs] = medians;
  for (const [i, { seconds, peakBytes, lastLoss, version }] of medians.entries()) {
    const range = `(${rate(results[i][results[i].length - 1].seconds)} to ${rate(results[i][0].seconds)})`;
    const figures = `${rate(seconds).padStart(7)} tokens/s ${range.padEnd(19)} ${formatNumber(peakBytes / 2 ** 20).padStart(6)} MiB`;
    console.log(`  ${contenders[i].name.padEnd(39)}${figures}  loss ${lastLoss.toFixed(2)}  ${version}`);
  }
  const kernels = Object.entries(ours.kernelSeconds ?? {}).sort(([, a], [, b]) => b - a);
  console.log(
    `  ${"Dragoman's matrix products alone".padEnd(39)}${rate(ours.kernelSeconds?.multiply ?? 0).padStart(7)} tokens/s`,
  );
  const outside = kernels.reduce((left, [, seconds]) => left - seconds, ours.seconds);
  const shares = [...kernels, ["outside kernels", outside] as const].map(
    ([name, seconds]) => `${name} ${((100 * seconds) / ours.seconds).toFixed(1)}%`,
  );
  console.log(`  Time: ${shares.join(", ")}`);
  if (theirs.length === 0) {
    console.log("  PyTorch was skipped.");
    return;
  }
  const speed = Math.min(...theirs.map(({ seconds }) => seconds)) / ours.seconds;
  const memory = ours.peakBytes / Math.min(...theirs.map(({ peakBytes }) => peakBytes));
  console.log(`  Speed: ${speed.toFixed(2)}x PyTorch's fastest. Peak memory: ${memory.toFixed(2)}x PyTorch's least.`);
}

try {
  const contenders = [DRAGOMAN, ...peers()];
  for (const name of positionals.length > 0 ? positionals : Object.keys(WORKLOADS)) {
    if (!Object.hasOwn(WORKLOADS, name)) throw new DragomanError(`Unknown workload "${name}". Use tiny or base.`);
    const job = await jobFor(name as WorkloadName, flags.corpus, flags.pair, Number(flags.threads));
    const { vocabSize, batchTokens } = job.settings;
    console.log(
      `${name}: ${formatNumber(vocabSize)} subwords, ${formatNumber(batchTokens)} tokens a step, ${job.threads} threads`,
    );
    report(contenders, race(contenders, job), job);
  }
} catch (error) {
  if (!(error instanceof DragomanError)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
