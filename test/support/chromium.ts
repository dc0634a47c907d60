import type { Browser } from "playwright-core";
import { afterAll, expect, type TestContext } from "vitest";
import { CHROMIUM, launchChromium } from "../../bench/browser/chromium.ts";
import { need } from "./peers.ts";

/** One Chromium for all the tests of a file, started by the first that asks for it. */
export function suiteBrowser(): (context: TestContext) => Promise<Browser> {
  let browser: Browser | undefined;
  afterAll(() => browser?.close());
  return async (context) => {
    need(context, CHROMIUM !== undefined, "chromium is not on the PATH");
    browser ??= await launchChromium();
    return browser;
  };
}

/** What to expect of another engine, whose `Math.exp` may differ in the last bit. */
export const inAnyEngine = (results: unknown): unknown =>
  JSON.parse(JSON.stringify(results), (key, value) => (key === "confidence" ? expect.closeTo(value, 12) : value));
