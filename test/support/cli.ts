import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** Starts the built command line. `line` is split at spaces. */
export function start(cwd: string, line: string, env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [MAIN, ...line.split(" ")], { cwd, env: { ...process.env, ...env } });
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      printed[name] += text;
    });
  }
  child.stdin.on("error", () => {}); // a command may end without reading all its input
  const ended = once(child, "close").then(([status]) => ({ status, ...printed }));

  async function until(name: keyof typeof printed, pattern: RegExp): Promise<void> {
    while (!pattern.test(printed[name])) {
      const over = await Promise.race([once(child[name], "data").then(() => false), ended]);
      if (over) throw new Error(`The command ended without printing ${pattern}:\n${printed.stderr}`);
    }
  }
  return { child, ended, until };
}

export function run(cwd: string, line: string, input = "", env: Record<string, string> = {}) {
  const { child, ended } = start(cwd, line, env);
  child.stdin.end(input);
  return ended;
}
