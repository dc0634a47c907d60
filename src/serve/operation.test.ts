import { once } from "node:events";
import { renameSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import type { Worker } from "node:worker_threads";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { scratchFolder } from "../../test/support/folders.ts";
import { OWN_MODEL } from "../../test/support/marian.ts";
import { post, relabelled, untilMetrics } from "../../test/support/server.ts";
import { describeFailure } from "./failure.ts";
import { Queue } from "./queue.ts";
import { type Server, serve } from "./serve.ts";

const KEY = "sesame";
const PRIVATE = "The dog sees Quimby.";
const SMALL = { q: PRIVATE, source: "en", target: "de", api_key: KEY };
/** Far more than is translated in the course of a test. */
const HUGE = { ...SMALL, q: new Array(40_000).fill(PRIVATE) };
const notices: string[] = [];
let server: Server;
let worker: Worker;

beforeAll(async () => {
  const started = once(process, "worker");
  server = await serve({
    ...{ models: [OWN_MODEL], port: 0, threads: 1, apiKey: KEY, cors: ["https://example.org"] },
    ...{ queueLimit: 2, batchLimit: 40_000, onNotice: (notice) => notices.push(notice) },
  });
  [worker] = await started;
}, 120_000);
afterAll(() => server.close());

const translate = (fields: object, init?: RequestInit) => post(`${server.url}/translate`, fields, init);
const until = (pattern: RegExp) => untilMetrics(server.url, pattern, `?api_key=${KEY}`);
const queueOf = (length: number) => until(new RegExp(`^dragoman_queue_length ${length}$`, "m"));

it("wants its key, as a field or a bearer token, for text and metrics alone", async () => {
  const statusWith = async (api_key, headers = {}) => (await translate({ ...SMALL, api_key }, { headers })).status;
  expect(await Promise.all([undefined, "", "sesam", [KEY], KEY].map((key) => statusWith(key)))).toEqual([
    400, 400, 403, 403, 200,
  ]);
  const codeWith = async (api_key) => (await translate({ ...SMALL, api_key })).body.code;
  expect([await codeWith(""), await codeWith("sesam")]).toEqual(["api_key_missing", "api_key_invalid"]);
  expect(await statusWith(undefined, { authorization: `Bearer ${KEY}` })).toBe(200);
  expect((await post(`${server.url}/detect`, { q: PRIVATE })).status).toBe(400);
  const open = ["/metrics", "/health", "/languages"].map(async (path) => (await fetch(server.url + path)).ok);
  expect(await Promise.all(open)).toEqual([false, true, true]);
});

it("lets the named origin read replies, refusals too, and no other", async () => {
  const allowed = ({ headers }) => headers.get("access-control-allow-origin");
  const headers = { origin: "https://example.org", "access-control-request-headers": "content-type" };
  const preflight = await fetch(`${server.url}/translate`, { method: "OPTIONS", headers });
  expect(preflight.headers.get("access-control-allow-headers")).toBe("content-type");
  const replies = [preflight, await translate(SMALL, { headers }), await translate({}, { headers })];
  expect(replies.map(allowed)).toEqual(new Array(3).fill(headers.origin));
  expect(allowed(await translate(SMALL, { headers: { origin: "https://example.com" } }))).toBe(null);
});

it("answers small requests beside a huge one, refuses the excess, and drops the work of clients that leave", async () => {
  const leaving = new AbortController();
  const huge = () => translate(HUGE, { signal: leaving.signal }).catch(({ name }) => name);
  const first = huge();
  await queueOf(1);
  expect((await translate(SMALL)).status).toBe(200);
  const second = huge();
  await queueOf(2);
  const { status, headers, body } = await translate(SMALL);
  expect([status, headers.get("retry-after"), Object.keys(body)]).toEqual([429, "1", ["error"]]);
  leaving.abort();
  expect([await first, await second]).toEqual(["AbortError", "AbortError"]);
  await until(/_count\{route="\/translate",status="499"\} 2$/m);
  await queueOf(0);
});

it("bounds the bytes of large requests, and still takes small ones", () => {
  const queue = new Queue({ queueLimit: 100, bodyLimit: 100_000, fileLimit: 100_000 });
  const large = [1, 2, 3, 4].map(() => queue.ticket());
  for (const ticket of large) for (const bytes of [50_000, 100_000]) ticket.read(bytes);
  expect(() => queue.ticket().read(100_000)).toThrow("busy");
  queue.ticket().read(4000);
  queue.ticket("fileLimit").read(100_000);
  large[0].release();
  queue.ticket().read(100_000);
});

it("fails the requests in flight when the worker dies, goes on, and logs none of their text", async () => {
  const before = await translate(SMALL);
  const huge = translate(HUGE);
  await queueOf(1);
  await worker.terminate();
  expect(await huge).toMatchObject({ status: 500, body: { error: expect.stringContaining("Try again") } });
  expect((await translate(SMALL)).body).toEqual(before.body);
  expect(notices.join()).toContain("A request failed: WorkerStopped");
  expect(notices.join()).not.toContain("Quimby");
});

it("is unhealthy for as long as a new worker cannot load the model, and recovers with no translation asked", async () => {
  const model = relabelled(scratchFolder(), "en", "de");
  const started = once(process, "worker");
  const own = await serve({ models: [model], port: 0, threads: 1 });
  onTestFinished(() => own.close());
  const health = async () => {
    const response = await fetch(`${own.url}/health`);
    return [response.status, await response.json()];
  };
  renameSync(join(model, "model.safetensors"), join(model, "away"));
  expect(await health()).toEqual([200, { status: "ok" }]);
  await (await started)[0].terminate();
  expect(await health()).toEqual([503, { error: expect.stringContaining("cannot load the models") }]);
  expect((await post(`${own.url}/translate`, SMALL)).status).toBe(500);
  expect((await health())[0]).toBe(503);
  renameSync(join(model, "away"), join(model, "model.safetensors"));
  expect(await health()).toEqual([200, { status: "ok" }]);
  expect((await post(`${own.url}/translate`, SMALL)).status).toBe(200);
});

it("leaves out of the log an error's message, and its cause's, whatever they look like", () => {
  const text = "Quimby\n    at Quimby (quimby.js:1:2)";
  const logged = describeFailure(new RangeError(text, { cause: new TypeError(text, { cause: text }) }));
  expect(logged).toMatch(/^RangeError\n {4}at .*operation\.test\.ts.*caused by TypeError/s);
  expect(logged).not.toMatch(/quimby/i);
});

it("finishes the requests in flight when it closes, and takes no more", async () => {
  const port = Number(new URL(server.url).port);
  const idle = connect(port, "127.0.0.1").on("error", () => {});
  await once(idle, "connect");
  const headers = { "content-type": "application/json", expect: "100-continue" };
  const begun = request(`${server.url}/translate`, { method: "POST", headers });
  await once(begun, "continue");
  const closed = server.close();
  await expect(once(connect(port, "127.0.0.1"), "connect")).rejects.toThrow("ECONNREFUSED");
  const [reply] = await once(begun.end(JSON.stringify(SMALL)), "response");
  expect([reply.headers.connection, await json(reply)]).toMatchObject([
    "close",
    { translatedText: expect.any(String) },
  ]);
  await closed;
});
