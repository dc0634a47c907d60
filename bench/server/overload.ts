import { setTimeout as sleep } from "node:timers/promises";
import { formatNumber } from "../../src/base/wording.ts";
import { quantile } from "../quantile.ts";
import { type Client, latencies, type Reply, textOf } from "./client.ts";
import { secondsOf, sendAll, type Workload } from "./throughput.ts";

/** Every tenth client gives up, within this time. */
const IMPATIENCE_MILLISECONDS = 200;
/** A reply that takes longer counts as lost. */
const PATIENCE_MILLISECONDS = 120_000;

function outcomeOf(reply: Reply, expected: string): "right" | "refused" | "wrong" {
  if (reply.status === 200 && textOf(reply) === expected) return "right";
  return reply.status === 429 && Number(reply.retryAfter) > 0 && JSON.parse(reply.body).error ? "refused" : "wrong";
}

/** Requests come at twice the rate that the server has just shown, whatever becomes of them. */
export async function overload(client: Client, workload: Workload, minutes: number): Promise<void> {
  const { sources, expected } = workload;
  const capacity = sources.length / (await secondsOf(sendAll(client, workload)));
  const counts = { right: 0, refused: 0, "hung up": 0, wrong: 0, lost: 0 };
  const times: number[] = [];
  const open = new Set<Promise<void>>();

  async function sendOne(n: number): Promise<void> {
    const [i, impatient] = [n % sources.length, n % 10 === 9];
    const leaving = new AbortController();
    const wait = impatient ? (n * 7) % IMPATIENCE_MILLISECONDS : PATIENCE_MILLISECONDS;
    const timer = setTimeout(() => leaving.abort(), wait);
    const reply = await client.translate(sources[i], leaving.signal).catch(() => undefined);
    clearTimeout(timer);
    if (reply?.status === 200) times.push(reply.milliseconds);
    if (reply) counts[outcomeOf(reply, expected[i])]++;
    else counts[impatient && leaving.signal.aborted ? "hung up" : "lost"]++;
  }

  async function sendFor(milliseconds: number): Promise<number> {
    let sent = 0;
    for (let elapsed = 0; elapsed < milliseconds; ) {
      const started = performance.now();
      while (sent < (2 * capacity * elapsed) / 1000) {
        const request: Promise<void> = sendOne(sent++).then(() => void open.delete(request));
        open.add(request);
      }
      await sleep(2);
      elapsed += Math.min(performance.now() - started, 1000); // time in which the machine stood still is not made up
    }
    await Promise.all(open);
    return sent;
  }

  async function memoryDuring(work: Promise<unknown>): Promise<number[]> {
    const over = work.then(() => true);
    const samples: number[] = [];
    while (!(await Promise.race([over, sleep(1000)])))
      samples.push(await client.metric("process_resident_memory_bytes"));
    return samples;
  }

  const sending = sendFor(minutes * 60_000);
  const [sent, health, memory] = await Promise.all([sending, client.healthDuring(sending), memoryDuring(sending)]);
  const tenths = Array.from({ length: 10 }, (_, i) =>
    memory.slice((i * memory.length) / 10, ((i + 1) * memory.length) / 10),
  );
  const outcomes = Object.entries(counts).map(([outcome, count]) => `${formatNumber(count)} ${outcome}`);
  console.log(`${minutes} minutes at twice ${formatNumber(capacity)} requests/s: ${formatNumber(sent)} sent`);
  console.log(`  ${outcomes.join(", ")}; ${await client.metric("dragoman_queue_length")} left in the queue`);
  console.log(`  /translate: ${latencies(times)}\n  /health: ${latencies(health)}`);
  console.log(`  MiB, by tenths: ${tenths.map((part) => formatNumber(quantile(part, 0.5) / 2 ** 20)).join(" ")}`);
  if (counts.wrong + counts.lost > 0) process.exitCode = 1;
}
