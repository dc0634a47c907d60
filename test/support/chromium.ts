import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { afterAll, type TestContext } from "vitest";
import { need } from "./peers.ts";

const executablePath = process.env.PATH?.split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);

/** One Chromium for all the tests of a file, started by the first that asks for it. */
export function suiteBrowser(): (context: TestContext) => Promise<Browser> {
  let browser: Browser | undefined;
  afterAll(() => browser?.close());
  return async (context) => {
    need(context, executablePath !== undefined, "chromium is not on the PATH");
    // Playwright itself turns off Chromium's background networking.
    browser ??= await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
    return browser;
  };
}
