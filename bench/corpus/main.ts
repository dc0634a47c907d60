/** Preparing large corpora, and surviving kills. docs/benchmarks.md has the parts and the figures. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { DragomanError } from "../../src/base/errors.ts";
import { firstStep } from "./first-step.ts";
import { kills } from "./kills.ts";
import { limits } from "./limits.ts";
import type { Setup } from "./setup.ts";
import { subwords } from "./subwords.ts";

const PARTS: Record<string, (setup: Setup) => Promise<void>> = { "first-step": firstStep, subwords, kills, limits };

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    pair: { type: "string", default: "en-fr" },
    threads: { type: "string", default: "2" },
    "vocab-size": { type: "string", default: "32000" },
  },
});

const [part, ...stems] = positionals;
const folder = mkdtempSync(join(tmpdir(), "dragoman-bench-"));
process.env.DRAGOMAN_CACHE = join(folder, "cache");
try {
  const needsText = part === "first-step" || part === "subwords";
  if (!Object.hasOwn(PARTS, part) || (needsText && stems.length === 0)) {
    throw new DragomanError("Name a part: first-step STEM..., subwords STEM..., kills or limits.");
  }
  const sizes = { threads: Number(flags.threads), vocabSize: Number(flags["vocab-size"]) };
  await PARTS[part]({ stems, folder, pair: flags.pair, ...sizes });
} catch (error) {
  if (!(error instanceof DragomanError)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
