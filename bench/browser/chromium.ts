import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, type BrowserContext, chromium } from "playwright-core";

export const onPath = (program: string): string | undefined =>
  process.env.PATH?.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);

export const CHROMIUM = onPath("chromium");

/** Playwright itself turns off Chromium's background networking. */
const FLAGS = ["--disable-gpu", "--disable-quic"];

export const launchChromium = (): Promise<Browser> => chromium.launch({ executablePath: CHROMIUM, args: FLAGS });

/** An extension needs a profile, so it gets a temporary one. */
export const launchWithExtension = (folder: string): Promise<BrowserContext> =>
  chromium.launchPersistentContext("", {
    executablePath: CHROMIUM,
    args: [...FLAGS, `--load-extension=${folder}`],
    ignoreDefaultArgs: ["--disable-extensions"],
  });
