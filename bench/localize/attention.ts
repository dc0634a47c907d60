/** The peak memory of `translate --json --attention`, beyond that for a short text. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { generatePairs } from "../../demo/grammar.ts";
import { DragomanError } from "../../src/base/errors.ts";
import { formatSize } from "../../src/base/wording.ts";
import { MAIN, type Setup } from "./setup.ts";

/** Long enough for the heaps and the batches to reach their working size. */
const SHORT_BYTES = 20_000;
const REPORT_PEAK = "data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))";

async function peakFor({ folder, model, target, threads }: Setup, bytes: number, between: string) {
  const path = join(folder, "text.txt");
  const sentences = generatePairs(500, 1)
    .map(([source]) => source + between)
    .join("");
  writeFileSync(path, sentences.repeat(Math.ceil(bytes / sentences.length)).slice(0, bytes));
  const flags = ["--json", "--attention", "--beam", "1", "--target", target, "--threads", threads];
  const child = spawn(process.execPath, [
    "--import",
    REPORT_PEAK,
    MAIN,
    "translate",
    path,
    ...flags,
    ...(model ? ["--model", model] : []),
  ]);
  let printed = 0;
  child.stdout.on("data", (chunk: Buffer) => {
    printed += chunk.length;
  });
  const [said, [status]] = await Promise.all([text(child.stderr), once(child, "close")]);
  if (status !== 0) throw new DragomanError(`The command failed:\n${said.slice(-1000)}`);
  return { printed, peak: 1024 * Math.max(...Array.from(said.matchAll(/^peak (\d+)/gm), ([, size]) => Number(size))) };
}

export async function attention(setup: Setup): Promise<void> {
  const bytes = Math.round(setup.megabytes * 1e6);
  for (const [label, between] of Object.entries({ "A sentence a line": "\n", "All on one line": " " })) {
    const [short, long] = [await peakFor(setup, SHORT_BYTES, between), await peakFor(setup, bytes, between)];
    console.log(
      `${label}: ${formatSize(bytes)} gave ${formatSize(long.printed)} of JSON, with a peak of ${formatSize(long.peak)}. ` +
        `${formatSize(SHORT_BYTES)} took ${formatSize(short.peak)}.`,
    );
  }
}
