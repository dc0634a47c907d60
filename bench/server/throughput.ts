import { formatNumber } from "../../src/base/wording.ts";
import { quantile } from "../quantile.ts";
import { type Client, latencies, type Reply, textOf } from "./client.ts";
import type { Filter } from "./processes.ts";

const CLIENTS = 64;

/** Sentences, and the command line's translations of them. */
export interface Workload {
  readonly sources: readonly string[];
  readonly expected: readonly string[];
}

export async function secondsOf(work: Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work;
  return (performance.now() - started) / 1000;
}

/** Each client sends its next sentence when it has the last one's reply. */
export async function sendAll(client: Client, { sources, expected }: Workload): Promise<Reply[]> {
  const replies: Reply[] = [];
  const unsent = sources.entries();
  const oneClient = async (): Promise<void> => {
    for (const [i, source] of unsent) replies[i] = await client.translate(source);
  };
  await Promise.all(Array.from({ length: CLIENTS }, oneClient));
  const wrong = replies.findIndex((reply, i) => textOf(reply) !== expected[i]);
  if (wrong >= 0) throw new Error(`Sentence ${wrong + 1} differs from the command line's: ${replies[wrong].body}`);
  return replies;
}

/** The two take turns, so that a change in the machine's speed meets both. */
export async function throughput(
  client: Client,
  filter: Filter,
  workload: Workload,
  { tokens, rounds }: { tokens: number; rounds: number },
): Promise<void> {
  const seconds = { filter: [] as number[], server: [] as number[] };
  const [times, health]: number[][] = [[], []];
  for (let round = 0; round < rounds; round++) {
    seconds.filter.push(await secondsOf(filter.translate(workload.sources)));
    const replies = sendAll(client, workload);
    const [taken, checks] = await Promise.all([secondsOf(replies), client.healthDuring(replies)]);
    seconds.server.push(taken);
    health.push(...checks);
    for (const { milliseconds } of await replies) times.push(milliseconds);
  }
  const rate = (all: number[]): string => {
    const [fastest, median, slowest] = [0, 0.5, 1].map((share) => formatNumber(tokens / quantile(all, share)));
    return `${median} tokens/s (${slowest} to ${fastest})`;
  };
  const share = (100 * quantile(seconds.filter, 0.5)) / quantile(seconds.server, 0.5);
  console.log(`Command line: ${rate(seconds.filter)}`);
  console.log(`${CLIENTS} clients: ${rate(seconds.server)}, ${share.toFixed(0)}% of the command line's`);
  console.log(`  /translate: ${latencies(times)}\n  /health: ${latencies(health)}`);
}
