/** A wrong kernel gives no error, only nonsense. So a card is held against the CPU before its first use. */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DragomanError } from "../../base/errors.ts";
import { type Backend, read } from "../backend.ts";
import type { Elements } from "../matrix.ts";
import { createReferenceBackend } from "../reference/backend.ts";
import { relativeError } from "../relative-error.ts";
import { cacheFolder } from "../sources.ts";
import { Bench, TRIALS, type Trial } from "./trials.ts";

const PASSED = "passed";

/** Every matrix of a trial after its first run, and after its second, which on a GPU is a graph. */
function resultsOf(trial: Trial, backend: Backend): Elements[] {
  const bench = new Bench(backend);
  const calls = trial(bench, backend.kernels);
  return [1, 2].flatMap(() => {
    if (backend.asUnit) backend.asUnit(calls);
    else calls();
    return bench.matrices.map((matrix) => read(backend, matrix));
  });
}

/** By the trials' names. The matrices last as long as the backend. */
export function errorsOn(gpu: Backend): [trial: string, error: number][] {
  const reference = createReferenceBackend();
  return Object.entries(TRIALS).map(([name, trial]) => {
    const [found, wanted] = [resultsOf(trial, gpu), resultsOf(trial, reference)];
    return [name, Math.max(...found.map((numbers, i) => relativeError(numbers, wanted[i])))];
  });
}

/** Several times what rounding gives. */
export const mostErrorOn = ({ working }: Backend): number => (working === "bfloat16" ? 0.03 : 1e-4);

function verdictOn(gpu: Backend): string {
  try {
    const wrong = errorsOn(gpu).find(([, error]) => !(error <= mostErrorOn(gpu)));
    return wrong ? `wrong in ${wrong[0]}` : PASSED;
  } finally {
    gpu.dispose();
  }
}

function storedVerdict(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8") || undefined;
  } catch {
    return undefined;
  }
}

function store(path: string, verdict: string): string {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, verdict);
  } catch {
    // With no cache, the next start checks again.
  }
  return verdict;
}

/**
 * Throws, with a clause, unless the card is sound. `key` stands for the card, its libraries and this build. A call that
 * fails leaves no verdict, since its cause, such as a full card, may pass.
 */
export function selfCheck(key: string, name: string, open: () => Backend): void {
  if (process.env.DRAGOMAN_CUDA_CHECK === "0") return;
  const path = join(cacheFolder(), "cuda-checks", key);
  const verdict = storedVerdict(path) ?? store(path, verdictOn(open()));
  if (verdict === PASSED) return;
  throw new DragomanError(
    `${name} failed its check against the CPU (${verdict}); use --device cpu, or update its driver and delete ${path}`,
  );
}
