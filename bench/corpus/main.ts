/** Preparing large corpora, and surviving kills. docs/benchmarks.md has the parts and the figures. */
import { join } from "node:path";
import { parseArgs } from "node:util";
import { DragomanError } from "../../src/base/errors.ts";
import { inScratchFolder } from "../scratch.ts";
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
await inScratchFolder(async (folder) => {
  process.env.DRAGOMAN_CACHE = join(folder, "cache");
  const needsText = part === "first-step" || part === "subwords";
  if (!Object.hasOwn(PARTS, part) || (needsText && stems.length === 0)) {
    throw new DragomanError("Name a part: first-step STEM..., subwords STEM..., kills or limits.");
  }
  const sizes = { threads: Number(flags.threads), vocabSize: Number(flags["vocab-size"]) };
  await PARTS[part]({ stems, folder, pair: flags.pair, ...sizes });
});
