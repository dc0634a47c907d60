import { cpSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { start } from "./cli.ts";
import { OWN_MODEL } from "./marian.ts";
import { changeJson } from "./runs.ts";

/** A copy of the small model that claims other languages. */
export function relabelled(folder: string, source: string, target: string): string {
  const copy = join(folder, `${source}-${target}`);
  cpSync(OWN_MODEL, copy, { recursive: true });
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
  const started = start(OWN_MODEL, "serve --model . --port 0 --threads 1", { DRAGOMAN_API_KEY: key });
  let printed = "";
  started.child.stderr.on("data", (text) => {
    printed += text;
  });
  onTestFinished(() => void started.child.kill("SIGKILL"));
  await started.until("stderr", /Listening on \S+\n/);
  return { ...started, url: printed.split("Listening on ")[1].trim() };
}
