import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { TestContext } from "vitest";
import { PYTHON } from "../../scripts/python.ts";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** Skips the test with the reason, except in `.ci/run`, which has installed everything. */
export function need(context: TestContext, present: boolean, reason: string): void {
  if (present) return;
  if (process.env.DRAGOMAN_REQUIRE_PEERS) throw new Error(reason);
  context.skip(reason);
}

/** The path of a public data file in ../shared/data. */
export function sharedData(context: TestContext, path: string): string {
  const data = join(root, "../shared/data");
  need(context, existsSync(data), "../shared/data is missing");
  return join(data, path);
}

/** Runs a script of test/peers/, which reads one JSON value from standard input and prints one. */
export function askPeer<Answer>(context: TestContext, script: string, question: unknown): Answer {
  need(context, existsSync(PYTHON), "the Python peers are not installed: run `npm run peers`");
  const options = { input: JSON.stringify(question), encoding: "utf8", maxBuffer: 2 ** 30 } as const;
  return JSON.parse(execFileSync(PYTHON, [join(root, "test/peers", script)], options));
}
