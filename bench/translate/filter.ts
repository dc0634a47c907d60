/** A translator as a process that is fed sentences and prints lines. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Contender } from "../contenders.ts";
import { median } from "../quantile.ts";

export interface Filter extends Contender {
  /** What to write to it for these sentences. */
  request(sentences: readonly string[]): string;
}

export interface Measures {
  /** From the start of the process to the first translation. */
  readonly firstSeconds: number;
  /** The median, one sentence at a time. */
  readonly latencySeconds: number;
  /** For all the sentences at once. */
  readonly bulkSeconds: number;
  readonly peakBytes: number;
  readonly translations: readonly string[];
}

const peakBytesOf = (pid: number | undefined): number =>
  1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);

export async function measure(filter: Filter, singles: readonly string[], bulk: readonly string[]): Promise<Measures> {
  const [program, ...words] = filter.command;
  let since = performance.now();
  const child = spawn(program, words, {
    env: { ...process.env, ...filter.environment },
    stdio: ["pipe", "pipe", "pipe"],
  });
  let complaints = "";
  child.stderr.on("data", (text: Buffer) => {
    complaints = (complaints + text).slice(-2000);
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  async function ask(sentences: readonly string[]): Promise<{ seconds: number; translations: string[] }> {
    if (sentences.length > 0) child.stdin.write(filter.request(sentences));
    const translations: string[] = [];
    while (translations.length < sentences.length) {
      const { done, value } = await lines.next();
      if (done) throw new Error(`${filter.name} ended early:\n${complaints}`);
      translations.push(value);
    }
    const seconds = (performance.now() - since) / 1000;
    since = performance.now();
    return { seconds, translations };
  }

  const latencies: number[] = [];
  for (const sentence of singles) latencies.push((await ask([sentence])).seconds);
  const [firstSeconds, ...later] = latencies;
  const { seconds: bulkSeconds, translations } = await ask(bulk);
  const peakBytes = peakBytesOf(child.pid);
  child.stdin.end();
  await once(child, "close");
  const latencySeconds = median(later);
  return { firstSeconds, latencySeconds, bulkSeconds, peakBytes, translations };
}
