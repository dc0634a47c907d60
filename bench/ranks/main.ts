/** Ranks of one thread against one process of one thread, and a projection to many GPUs. See docs/benchmarks.md. */

import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs, promisify } from "node:util";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import { formatNumber } from "../../src/base/wording.ts";
import { median } from "../quantile.ts";
import { DATA_FOLDER } from "../workloads.ts";
import { printProjection } from "./projection.ts";

const { values: flags } = parseArgs({
  options: {
    launcher: { type: "string", default: "mpirun" },
    ranks: { type: "string", default: "2" },
    rounds: { type: "string", default: "3" },
    /** Of `base` with 25,000 tokens on one GPU, as `npm run bench:gpu` measures it. */
    "step-ms": { type: "string" },
  },
});

const [WARM_UP, STEPS] = [15, 50];
const RUN = `--pair en-de --preset tiny --vocab-size 8000 --batch-tokens 4096 --steps ${STEPS} --device cpu --threads 1`;
const SETTINGS = ["validation=false", "extras=false", "dropout=0.1", "attentionDropout=0.1"];

async function tokensPerSecond(launcher: readonly string[]): Promise<number> {
  const out = mkdtempSync(join(tmpdir(), "dragoman-bench-"));
  try {
    const train = [
      process.execPath,
      join(PACKAGE_FOLDER, "dist/cli/main.js"),
      "train",
      join(DATA_FOLDER, "multi30k/train"),
    ];
    const [program, ...words] = [
      ...launcher,
      ...train,
      "--out",
      out,
      ...RUN.split(" "),
      ...SETTINGS.flatMap((one) => ["--set", one]),
    ];
    await promisify(execFile)(program, words);
    const log = readFileSync(join(out, "log.jsonl"), "utf8").trim().split("\n");
    const [first, last] = [WARM_UP, STEPS].map((step): { targetTokens: number; seconds: number } =>
      JSON.parse(log[step - 1]),
    );
    return (last.targetTokens - first.targetTokens) / (last.seconds - first.seconds);
  } finally {
    rmSync(out, { recursive: true, force: true });
  }
}

const launcher = [...flags.launcher.split(" "), "-n", flags.ranks];
const ratios: number[] = [];
for (let round = 0; round < Number(flags.rounds); round++) {
  const [alone, together] = [await tokensPerSecond([]), await tokensPerSecond(launcher)];
  // Cores that share a cache or a clock slow one another, so this is the most that ranks could reach.
  const apart = await Promise.all(Array.from({ length: Number(flags.ranks) }, () => tokensPerSecond([])));
  const [ratio, ceiling] = [together / alone, (apart.length * Math.min(...apart)) / alone];
  console.log(
    `One process ${formatNumber(alone)} tokens/s; ${flags.ranks} ranks ${ratio.toFixed(2)}x; as many processes that do not talk ${ceiling.toFixed(2)}x`,
  );
  ratios.push(ratio);
}
if (ratios.length > 0) console.log(`Median: ${median(ratios).toFixed(2)}x`);
if (flags["step-ms"]) printProjection(Number(flags["step-ms"]));
