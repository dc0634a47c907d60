/** Keeping a project in step, and the memory of `translate --attention`. docs/benchmarks.md has the parts and the figures. */
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { DragomanError } from "../../src/base/errors.ts";
import { inScratchFolder } from "../scratch.ts";
import { attention } from "./attention.ts";
import { edits } from "./edits.ts";
import { kills } from "./kills.ts";
import { reruns } from "./reruns.ts";
import type { Setup } from "./setup.ts";

const PARTS: Record<string, (setup: Setup) => Promise<void>> = { reruns, edits, kills, attention };

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: "string" },
    target: { type: "string", default: "de" },
    threads: { type: "string", default: "2" },
    megabytes: { type: "string", default: "1" },
  },
});

const [part, ...files] = positionals;
await inScratchFolder(async (folder) => {
  // The parts that load no model need nothing from the usual cache.
  if (part !== "attention" && part !== "kills") process.env.DRAGOMAN_CACHE = join(folder, "cache");
  if (!Object.hasOwn(PARTS, part) || (part !== "attention" && files.length === 0)) {
    throw new DragomanError("Name a part: reruns FILE..., edits FILE..., kills FILE... or attention.");
  }
  await PARTS[part]({
    ...flags,
    folder,
    files: files.map((file) => resolve(file)),
    megabytes: Number(flags.megabytes),
  });
});
