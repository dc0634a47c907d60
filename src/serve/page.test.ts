import { afterAll, beforeAll, expect, it } from "vitest";
import { OWN_MODEL } from "../../test/support/marian.ts";
import { post } from "../../test/support/server.ts";
import { ATTENTION_LIMITS, packAttention } from "./attention.ts";
import { type Server, serve } from "./serve.ts";

let server: Server;
beforeAll(async () => {
  server = await serve({ models: [OWN_MODEL], port: 0, threads: 1, apiKey: "key" });
}, 120_000);
afterAll(() => server.close());

const translate = async (fields: object) =>
  (await post(`${server.url}/translate`, { source: "en", target: "de", api_key: "key", ...fields })).body;

it("serves the page and the files that it names, without the key", async () => {
  const page = await fetch(server.url);
  expect(page.headers.get("content-security-policy")).toContain("frame-ancestors 'none'");
  const names = new Set(Array.from((await page.text()).matchAll(/ (?:src|href)="(.+?)"/g), ([, name]) => name));
  const types = await Promise.all([...names].map(async (name) => (await fetch(`${server.url}/${name}`)).headers));
  expect(types.map((headers) => headers.get("content-type")?.split(";")[0])).toEqual([
    "image/svg+xml",
    "text/css",
    "text/javascript",
  ]);
});

it("gives each sentence's attention when asked, and only for one short text", async () => {
  const q = "The dog sleeps. The cat sees the man.";
  for (const attention of [undefined, false, "false"])
    expect(await translate({ q, attention })).not.toHaveProperty("attention");
  const [, { source, target, cross }] = (await translate({ q, attention: "true" })).attention;
  expect(source.join("")).toBe("▁The▁cat▁sees▁the▁man.</s>");
  const bytes = Buffer.from(cross[0][0], "base64");
  expect(bytes.length).toBe(source.length * target.length);
  expect(bytes.subarray(0, source.length).reduce((sum, byte) => sum + byte) / 255).toBeCloseTo(1, 1);

  expect((await translate({ q: "😀".repeat(1000), attention: true })).attention).toEqual([]);
  for (const wrong of [[q], "😀".repeat(1001)]) {
    expect((await translate({ q: wrong, attention: true })).error).toMatch(/one text of at most 1000 characters/);
  }
  expect((await translate({ q, attention: "yes" })).error).toMatch(/attention must be true or false/);
});

it("packs no sentence from the one on that passes the limit", () => {
  const sized = (size: number) => ({
    source: [],
    target: [],
    encoder: [],
    decoder: [],
    cross: [[new Float32Array(size)]],
  });
  expect(packAttention([sized(3), sized(ATTENTION_LIMITS.weights), sized(1)])).toMatchObject([{ cross: [["AAAA"]] }]);
});
