/** All work on the card is done in child processes, so that a fault or a hang costs one figure and frees the card. */
import { spawnSync } from "node:child_process";
import { codeOf } from "../../src/base/errors.ts";
import type { Options } from "./options.ts";
import { record } from "./record.ts";

const KEPT_CHARACTERS = 4000;
const SHOWN_LINES = 12;

/** Why there is no figure. Thrown or returned. */
export class Miss {
  constructor(
    readonly status: "failed" | "skipped",
    readonly reason: string,
    readonly output?: string,
  ) {}

  /** The same, saying whose it is. */
  of(name: string): Miss {
    return new Miss(this.status, `${name}: ${this.reason}`, this.output);
  }
}

export const ALONE = new Miss("skipped", "no peer with --alone");
export const OUT_OF_TIME = new Miss("skipped", "--minutes ran out");

export const secondsLeft = ({ minutes }: Options): number => 60 * minutes - process.uptime();

function reasonIn(stderr: string): string | undefined {
  const lines = stderr.trim().split("\n");
  // Node ends with its version, and Python with hints, so the last line is seldom the cause.
  return (
    lines.findLast((line) => /^\w[\w. []*(Error|Exception|OutOfMemory)\b.*: /.test(line)) ?? (lines.at(-1) || undefined)
  );
}

interface Ending {
  readonly stdout: string;
  readonly miss?: Miss;
}

/** Gives `input` to a program as JSON. What it printed is recorded and returned, even if it then failed. */
export function run(label: string, command: readonly string[], input: unknown, options: Options): Ending {
  const ending = runToEnd(label, command, input, options);
  record(options, { process: label, answers: answersIn(ending.stdout), miss: ending.miss });
  return ending;
}

function runToEnd(label: string, [program, ...words]: readonly string[], input: unknown, options: Options): Ending {
  const started = performance.now();
  const seconds = Math.min(options.timeout, secondsLeft(options), 1e6);
  if (seconds <= 0) return { stdout: "", miss: OUT_OF_TIME };
  const limits = { timeout: Math.ceil(1000 * seconds), maxBuffer: 2 ** 28 };
  const child = spawnSync(program, words, { input: JSON.stringify(input), encoding: "utf8", ...limits });
  if (codeOf(child.error) === "ENOENT") return { stdout: "", miss: new Miss("skipped", `${program} was not found`) };

  const [stdout, stderr] = [child.stdout ?? "", child.stderr ?? ""];
  console.error(`  ${label}: ${((performance.now() - started) / 1000).toFixed(0)} s`);
  const lacking = /^ModuleNotFoundError: (.*)/m.exec(stderr)?.[1];
  if (child.status !== 0 && lacking) return { stdout, miss: new Miss("skipped", lacking) };
  const shown = stderr.trimEnd().split("\n").slice(-SHOWN_LINES);
  for (const line of shown.filter(Boolean)) console.error(`    ${line.slice(0, 240)}`);
  if (child.status === 0) return { stdout };
  if (codeOf(child.error) === "ETIMEDOUT" && seconds < options.timeout) return { stdout, miss: OUT_OF_TIME };

  const ending = child.signal ? `killed by ${child.signal}` : (reasonIn(stderr) ?? `exit status ${child.status}`);
  const reason = codeOf(child.error) === "ETIMEDOUT" ? `stopped after ${seconds.toFixed(0)} s` : ending;
  const output = [stdout, stderr].map((text) => text.slice(-KEPT_CHARACTERS)).join("\n");
  return { stdout, miss: new Miss("failed", reason, output) };
}

/** The lines that hold a JSON object. Libraries print others. */
export const answersIn = <Answer>(stdout: string): Answer[] =>
  (stdout.match(/^\{".*\}$/gm) ?? []).map((line) => JSON.parse(line));

/** Runs a program that prints one answer. */
export function ask<Answer>(
  label: string,
  command: readonly string[],
  input: unknown,
  options: Options,
): Answer | Miss {
  const { stdout, miss } = run(label, command, input, options);
  return miss ?? answersIn<Answer>(stdout).at(-1) ?? new Miss("failed", "it printed no answer", stdout);
}
