import { Counter, Gauge, Histogram, Registry } from "prom-client";

const BUCKET_SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];

/** No label takes its value from a request, so the number of series is bounded. */
export function createMetrics(queue: { readonly length: number }) {
  // The library's own registry belongs to the program that calls us.
  const registry = new Registry();
  const named = (name: string, help: string) => ({ name, help, registers: [registry] });
  new Gauge({
    ...named("dragoman_queue_length", "Requests that are being translated or wait."),
    collect() {
      this.set(queue.length);
    },
  });
  new Gauge({
    ...named("process_resident_memory_bytes", "Resident memory."),
    collect() {
      this.set(process.memoryUsage.rss());
    },
  });
  new Counter({
    ...named("process_cpu_seconds_total", "User and system CPU time."),
    collect() {
      const { user, system } = process.cpuUsage();
      this.reset();
      this.inc((user + system) / 1e6);
    },
  });
  return {
    registry,
    texts: new Counter(named("dragoman_translated_texts_total", "Texts translated.")),
    characters: new Counter(named("dragoman_translated_characters_total", "Their source characters.")),
    durations: new Histogram({
      ...named("dragoman_request_duration_seconds", "Time to answer a request."),
      ...{ labelNames: ["route", "status"], buckets: BUCKET_SECONDS },
    }),
  };
}
