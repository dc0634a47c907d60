/** Training speed and memory beside PyTorch, on the same batches. docs/benchmarks.md has the method and the figures. */
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openBackend, type Precision } from "../src/backends/devices.ts";
import { DragomanError } from "../src/base/errors.ts";
import { formatNumber } from "../src/base/wording.ts";
import { DRAGOMAN, IN_FLOAT32, peers, race } from "./contenders.ts";
import { report } from "./report.ts";
import { DATA_FOLDER, jobFor, WORKLOADS, type WorkloadName } from "./workloads.ts";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    corpus: { type: "string", default: join(DATA_FOLDER, "multi30k/train") },
    pair: { type: "string", default: "en-de" },
    threads: { type: "string", default: "2" },
    precision: { type: "string", default: "float32" },
    rounds: { type: "string", default: "3" },
    compile: { type: "boolean", default: false },
    alone: { type: "boolean", default: false },
  },
});

try {
  const precision = flags.precision as Precision;
  // What the processor lacks is refused here, with its reason, and not by a contender's process.
  (await openBackend({ device: "cpu", precision })).dispose();
  const contenders = [
    DRAGOMAN,
    ...(precision === "float32" ? [] : [IN_FLOAT32]),
    ...(flags.alone ? [] : peers(flags.compile)),
  ];
  for (const name of positionals.length > 0 ? positionals : Object.keys(WORKLOADS)) {
    if (!Object.hasOwn(WORKLOADS, name)) throw new DragomanError(`Unknown workload "${name}". Use tiny or base.`);
    const workload = await jobFor(name as WorkloadName, flags.corpus, flags.pair, Number(flags.threads));
    const job = { ...workload, precision };
    const { vocabSize, batchTokens } = job.settings;
    console.log(
      `${name}: ${formatNumber(vocabSize)} subwords, ${formatNumber(batchTokens)} tokens a step, ${job.threads} threads, ${precision}`,
    );
    report(contenders, race(contenders, job, Number(flags.rounds)), job);
  }
} catch (error) {
  if (!(error instanceof DragomanError)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
