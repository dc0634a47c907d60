/** Prometheus's text format. No label takes its value from a request, so the number of series is bounded. */

export const METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8";

const BUCKET_SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, Infinity];

interface Durations {
  /** How many took at most each bucket's time. */
  readonly counts: number[];
  sum: number;
}

const family = (name: string, type: string, help: string, samples: readonly string[]): string =>
  `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${samples.map((sample) => `${name}${sample}\n`).join("")}`;

export class Metrics {
  private readonly durations = new Map<string, Durations>();
  private texts = 0;
  private characters = 0;

  countRequest(route: string, status: number, seconds: number): void {
    const labels = `route="${route}",status="${status}"`;
    const durations = this.durations.get(labels) ?? { counts: BUCKET_SECONDS.map(() => 0), sum: 0 };
    this.durations.set(labels, durations);
    durations.sum += seconds;
    for (const [i, most] of BUCKET_SECONDS.entries()) if (seconds <= most) durations.counts[i]++;
  }

  countTranslated(texts: readonly string[]): void {
    this.texts += texts.length;
    for (const { length } of texts) this.characters += length;
  }

  text(queueLength: number): string {
    const durations = [...this.durations].flatMap(([labels, { counts, sum }]) => [
      ...BUCKET_SECONDS.map((most, i) => `_bucket{${labels},le="${most === Infinity ? "+Inf" : most}"} ${counts[i]}`),
      `_sum{${labels}} ${sum}`,
      `_count{${labels}} ${counts.at(-1)}`,
    ]);
    const { user, system } = process.cpuUsage();
    return [
      family("dragoman_request_duration_seconds", "histogram", "Time to answer a request.", durations),
      family("dragoman_translated_texts_total", "counter", "Texts translated.", [` ${this.texts}`]),
      family("dragoman_translated_characters_total", "counter", "Their source characters.", [` ${this.characters}`]),
      family("dragoman_queue_length", "gauge", "Requests that are being translated or wait.", [` ${queueLength}`]),
      family("process_resident_memory_bytes", "gauge", "Resident memory.", [` ${process.memoryUsage.rss()}`]),
      family("process_cpu_seconds_total", "counter", "User and system CPU time.", [` ${(user + system) / 1e6}`]),
    ].join("");
  }
}
