/** The built command line, as a server and as a filter. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";

/** Lets the benchmark kill the server's worker, with a signal. */
const KILL_SWITCH = `data:text/javascript,let w; process.on("worker", (x) => w = x); process.on("SIGUSR2", () => w.terminate())`;

function dragoman(words: readonly string[]): ChildProcessWithoutNullStreams {
  const child = spawn(process.execPath, ["--import", KILL_SWITCH, join(PACKAGE_FOLDER, "dist/cli/main.js"), ...words]);
  process.on("exit", () => child.kill());
  return child;
}

export interface ServerProcess {
  readonly url: string;
  killWorker(): void;
  stop(): Promise<void>;
}

export async function startServer(flags: readonly string[]): Promise<ServerProcess> {
  const child = dragoman(["serve", "--port", "0", ...flags]);
  const ended = once(child, "close");
  let printed = "";
  const url = await new Promise<string>((resolve, reject) => {
    child.stderr.on("data", (text) => {
      printed += text;
      const found = /Listening on (\S+)\n/.exec(printed);
      if (found) resolve(found[1]);
    });
    child.on("close", () => reject(new Error(`The server did not start:\n${printed}`)));
  });
  console.log(/Device: .*/.exec(printed)?.[0]);
  return {
    url,
    killWorker: () => child.kill("SIGUSR2"),
    async stop() {
      child.kill();
      const [status] = await ended;
      if (status !== 0) throw new Error(`The server ended with status ${status}:\n${printed}`);
    },
  };
}

export interface Filter {
  translate(lines: readonly string[]): Promise<string[]>;
  stop(): void;
}

/** One `dragoman translate` for all rounds, so that its start-up is not timed. */
export function startFilter(flags: readonly string[]): Filter {
  const child = dragoman(["translate", ...flags]);
  child.stderr.resume();
  const output = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async translate(lines) {
      child.stdin.write(lines.map((line) => `${line}\n`).join(""));
      const translations: string[] = [];
      while (translations.length < lines.length) {
        const { done, value } = await output.next();
        if (done) throw new Error("The command line ended early");
        translations.push(value);
      }
      return translations;
    },
    stop: () => child.stdin.end(),
  };
}
