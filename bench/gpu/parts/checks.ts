/** Agreement with the CPU, plainly and under NVIDIA's compute-sanitizer. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { nodeCommand } from "../../programs.ts";
import { answersIn, Miss, run } from "../child.ts";
import type { Options } from "../options.ts";
import type { CheckResult, ChecksJob } from "../programs/checks.ts";
import type { Findings } from "../table.ts";

/** Parts of the names of cuBLASLt's kernels. */
const LIBRARY_KERNELS = ["nvjet", "cutlass", "cublas", "xmma", "gemm", "gemv", "splitK"];

interface CheckRun {
  readonly results: readonly CheckResult[];
  readonly measured?: string;
  readonly miss?: Miss;
  readonly stdout: string;
}

function runChecks(label: string, wrapper: readonly string[], options: Options): CheckRun {
  const job: ChecksJob = { device: options.device, only: options.only };
  const { stdout, miss } = run(label, [...wrapper, ...nodeCommand("gpu/programs/checks")], job, options);
  const results = answersIn<CheckResult>(stdout);
  if (results.length === 0) return { results, stdout, miss: miss ?? new Miss("failed", "no check ran; see --only") };
  const failures = results.filter(({ passed }) => !passed);
  const failure = failures.length > 0 ? new Miss("failed", failures[0].name) : undefined;
  const measured = `${results.length - failures.length} of ${results.length} checks pass`;
  return { results, stdout, measured, miss: miss ?? failure };
}

const withOnly = (name: string, { only }: Options): string => (only ? `${name} (only "${only}")` : name);

export function checks(options: Options): Findings {
  const { results, measured, miss } = runChecks("Dragoman", [], options);
  return {
    rows: [{ name: withOnly("checks against the CPU", options), target: "agree", measured, met: miss ?? true }],
    notes: results.map(({ name, passed, outcome }) => `${name}: ${passed ? "" : "FAILED: "}${outcome.slice(0, 400)}`),
    details: results,
  };
}

function sanitizerCommand(tool: string): string[] {
  const folders = [process.env.CUDA_HOME, process.env.CUDA_PATH, "/usr/local/cuda"].filter(
    (root) => root !== undefined,
  );
  const program = folders.map((root) => join(root, "bin/compute-sanitizer")).find(existsSync) ?? "compute-sanitizer";
  // A product that strays is our fault, as we describe its matrices. A race inside one is not, and is slow to look for.
  const excluded = tool === "memcheck" ? [] : LIBRARY_KERNELS;
  return [
    ...[program, "--tool", tool, "--error-exitcode", "1", "--print-limit", "20", "--launch-timeout", "120"],
    // Dragoman checks every status itself, and some failures, such as running out of memory, are handled.
    ...["--report-api-errors", "no"],
    ...excluded.flatMap((part) => ["--kernel-name-exclude", `kns=${part}`]),
  ];
}

function sanitize(tool: string, options: Options): Findings {
  const { results, measured, miss, stdout } = runChecks(tool, sanitizerCommand(tool), options);
  const report = stdout.match(/(?<=^=========).*\S/gm)?.map((line) => line.trim()) ?? [];
  const summary = report.map((line) => /SUMMARY: (\d+ \w+)/.exec(line)?.[1]).findLast(Boolean);
  const first = report.find((line) => line !== "COMPUTE-SANITIZER" && !line.includes("SUMMARY"));

  let met: Miss | true = miss ?? true;
  if (/Device not supported/i.test(stdout)) met = new Miss("skipped", "compute-sanitizer does not support this device");
  else if (first && !summary?.startsWith("0 ")) met = new Miss("failed", first, miss?.output);
  else if (!miss && !summary?.startsWith("0 ")) met = new Miss("failed", "it reported no clean summary");
  const row = { name: withOnly(`sanitizer: ${tool}`, options), target: "clean", met };
  return {
    rows: [{ ...row, measured: [summary, measured].filter(Boolean).join(", ") || undefined }],
    details: { tool, report: report.slice(0, 1000), results },
  };
}

export function sanitizer(options: Options): Findings {
  const runs = options.tools.map((tool) => sanitize(tool, options));
  return { rows: runs.flatMap(({ rows }) => rows), details: runs.map(({ details }) => details) };
}
