import { Agent, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Languages } from "../../src/languages/language.ts";
import { quantile } from "../quantile.ts";

export interface Reply {
  readonly status?: number;
  readonly retryAfter?: string;
  readonly body: string;
  readonly milliseconds: number;
}

/** It shares the cores with the server, so it uses node:http, which costs less than fetch. */
export class Client {
  private readonly agent = new Agent({ keepAlive: true, maxFreeSockets: 1024, timeout: 30_000 });

  constructor(
    private readonly url: string,
    private readonly languages: Languages,
  ) {}

  translate(q: string | readonly string[], signal?: AbortSignal): Promise<Reply> {
    return this.send("/translate", JSON.stringify({ q, ...this.languages }), signal);
  }

  async metric(name: string): Promise<number> {
    return Number(new RegExp(`^${name} (.*)$`, "m").exec((await this.send("/metrics")).body)?.[1]);
  }

  /** The time that /health takes, twenty times a second, until the work ends. */
  async healthDuring(work: Promise<unknown>): Promise<number[]> {
    const over = work.then(() => true);
    const times: number[] = [];
    while (!(await Promise.race([over, sleep(50)]))) times.push((await this.send("/health")).milliseconds);
    return times;
  }

  private send(path: string, json?: string, signal?: AbortSignal): Promise<Reply> {
    const started = performance.now();
    const post = json === undefined ? {} : { method: "POST", headers: { "content-type": "application/json" } };
    return new Promise((resolve, reject) => {
      request(this.url + path, { ...post, agent: this.agent, signal }, (response) => {
        let body = "";
        response.setEncoding("utf8").on("data", (text) => {
          body += text;
        });
        response.on("error", reject).on("end", () => {
          const { statusCode: status, headers } = response;
          resolve({ status, retryAfter: headers["retry-after"], body, milliseconds: performance.now() - started });
        });
      })
        .on("error", reject)
        .end(json);
    });
  }
}

export const textOf = ({ body }: Reply): unknown => JSON.parse(body).translatedText;

export function latencies(times: readonly number[]): string {
  const [p50, p99, most] = [0.5, 0.99, 1].map((share) => quantile(times, share).toFixed(1));
  return `p50 ${p50} ms, p99 ${p99} ms, most ${most} ms (${times.length} requests)`;
}
