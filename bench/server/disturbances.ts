import { setTimeout as sleep } from "node:timers/promises";
import { formatNumber } from "../../src/base/wording.ts";
import { quantile } from "../quantile.ts";
import { type Client, latencies, textOf } from "./client.ts";
import type { ServerProcess } from "./processes.ts";
import type { Workload } from "./throughput.ts";

const DEATHS = 5;

/** All the sentences in one request, as paragraphs of ten lines. */
function paragraphsOf(lines: readonly string[]): string[] {
  return Array.from({ length: Math.ceil(lines.length / 10) }, (_, i) => lines.slice(10 * i, 10 * i + 10).join("\n"));
}

async function timeOne(client: Client, { sources, expected }: Workload, n: number): Promise<number> {
  const i = n % sources.length;
  const reply = await client.translate(sources[i]);
  if (textOf(reply) !== expected[i]) throw new Error(`Sentence ${i + 1} got ${reply.body}`);
  return reply.milliseconds;
}

export async function hugeBesideSmall(client: Client, workload: Workload): Promise<void> {
  const [alone, beside]: number[][] = [[], []];
  while (alone.length < 50) alone.push(await timeOne(client, workload, alone.length));
  let over = false;
  const huge = client.translate(paragraphsOf(workload.sources)).finally(() => {
    over = true;
  });
  while (!over) beside.push(await timeOne(client, workload, beside.length));
  const reply = await huge;
  if (String(textOf(reply)) !== String(paragraphsOf(workload.expected))) throw new Error("The huge reply is wrong");
  const words = formatNumber(workload.sources.join(" ").split(" ").length);
  const slowdowns = beside.slice(0, alone.length).map((milliseconds, i) => milliseconds / alone[i]);
  const [median, most] = [0.5, 1].map((share) => quantile(slowdowns, share).toFixed(1));
  console.log(`One client alone: ${latencies(alone)}`);
  console.log(`  Beside a request of ${words} words and ${formatNumber(reply.milliseconds)} ms: ${latencies(beside)}`);
  console.log(`  A sentence takes ${median}x its time alone at the median, and ${most}x at most.`);
}

export async function workerDeaths(client: Client, server: ServerProcess, workload: Workload): Promise<void> {
  console.log("A worker that is killed in the middle of a request:");
  for (let death = 0; death < DEATHS; death++) {
    const inFlight = client.translate(paragraphsOf(workload.sources));
    while ((await client.metric("dragoman_queue_length")) === 0) await sleep(5);
    server.killWorker();
    const { status } = await inFlight;
    const milliseconds = formatNumber(await timeOne(client, workload, death));
    const memory = formatNumber((await client.metric("process_resident_memory_bytes")) / 2 ** 20);
    console.log(`  status ${status}; the next request is right after ${milliseconds} ms; ${memory} MiB`);
  }
}
