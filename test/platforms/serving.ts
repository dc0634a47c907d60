import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";

/** Starts a server that ends with the test, and gives the port of the first address that it prints. */
export function portOf([command, ...words]: readonly string[], cwd: string, env: NodeJS.ProcessEnv): Promise<number> {
  const server = spawn(command, words, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  const ended = once(server, "exit");
  onTestFinished(async () => {
    server.kill();
    await ended;
  });
  return new Promise((resolve, reject) => {
    let printed = "";
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => {
        printed += chunk;
        const port = /http:\/\/[\w.]+:(\d+)/.exec(printed)?.[1];
        if (port) resolve(Number(port));
      });
    }
    ended.then(() => reject(new Error(printed)), reject);
  });
}
