import { cpSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { start } from "./cli.ts";
import { changeJson } from "./runs.ts";

/** A small model from English to German. */
export const MODEL = fileURLToPath(new URL("../fixtures/format-1/run", import.meta.url));

/** A copy of it that claims other languages. */
export function relabelled(folder: string, source: string, target: string): string {
  const copy = join(folder, `${source}-${target}`);
  cpSync(MODEL, copy, { recursive: true });
  changeJson(join(copy, "config.json"), { languages: { source, target } });
  return copy;
}

/** Posts JSON. */
export async function post(url: string, fields: unknown, init: RequestInit = {}) {
  const headers = { "content-type": "application/json", ...init.headers };
  const response = await fetch(url, { method: "POST", body: JSON.stringify(fields), ...init, headers });
  return { status: response.status, headers: response.headers, body: await response.json() };
}

/** Waits until the server's metrics show something. */
export async function untilMetrics(url: string, pattern: RegExp, query = ""): Promise<void> {
  while (!pattern.test(await (await fetch(`${url}/metrics${query}`)).text())) {
    await new Promise((resume) => setTimeout(resume, 10));
  }
}

/** Starts the built command line's server for the model, on a free port. */
export async function startServe(key: string) {
  const started = start(MODEL, "serve --model . --port 0 --threads 1", { DRAGOMAN_API_KEY: key });
  let printed = "";
  started.child.stderr.on("data", (text) => {
    printed += text;
  });
  onTestFinished(() => void started.child.kill("SIGKILL"));
  await started.until("stderr", /Listening on \S+\n/);
  return { ...started, url: printed.split("Listening on ")[1].trim() };
}
