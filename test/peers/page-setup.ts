import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import type { Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { generatePairs } from "../../demo/grammar.ts";
import { trainSmall } from "../support/runs.ts";

/** Two layers of two heads, trained until it writes sentences that end. */
export async function trainPageModel(folder: string): Promise<string> {
  const out = join(folder, "run");
  const size = { layers: 2, dModel: 32, dFF: 64, steps: 250, batchTokens: 256, dropout: 0, attentionDropout: 0 };
  await trainSmall(out, { corpus: generatePairs(2000, 1), ...size, checkpointEvery: 250, validation: false });
  return out;
}

/** A static host that has the folder under a sub-path. Returns the page's address. */
export async function hostFolder(root: string, headers: Record<string, string> = {}): Promise<string> {
  const app = new Hono().use("/some/where/*", serveStatic({ root, rewriteRequestPath: (path) => path.slice(11) }));
  const answer = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => answer(request, response.setHeaders(new Headers(headers))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/some/where/`;
}

/** Waits until the one element that is found has this text. */
export const shows = (page: Page, selector: string, text: string | RegExp) =>
  expect
    .poll(() => page.locator(selector).textContent())
    .toEqual(typeof text === "string" ? text : expect.stringMatching(text));

export async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}
