/** Measures the built server over loopback. Every reply is checked against the command line's translation. */
import { Command, Option } from "commander";
import { counted } from "../../src/base/wording.ts";
import { type DeviceFlags, modelOption, number, withDeviceFlags } from "../../src/cli/flags.ts";
import { readAllPairs } from "../../src/corpus/corpus.ts";
import { openModel } from "../../src/store/open.ts";
import { Client } from "./client.ts";
import { hugeBesideSmall, workerDeaths } from "./disturbances.ts";
import { overload } from "./overload.ts";
import { startFilter, startServer } from "./processes.ts";
import { sendAll, throughput } from "./throughput.ts";

const PARTS = ["throughput", "huge", "overload", "death"] as const;

interface Flags extends DeviceFlags {
  readonly model?: string;
  readonly target?: string;
  readonly only: readonly (typeof PARTS)[number][];
  readonly sentences: number;
  readonly rounds: number;
  readonly minutes: number;
}

async function measure(corpus: string, { only, sentences, rounds, minutes, ...shared }: Flags): Promise<void> {
  const { languages: own, subwords } = await openModel(shared.model);
  const languages = shared.target ? { source: "en", target: shared.target } : own;
  if (!languages) throw new Error("The model names no direction, so give --target");
  const pairs = await readAllPairs(corpus, { languages });
  const sources = pairs
    .slice(0, sentences)
    .map(([source]) => source)
    .filter(Boolean);

  const flags = Object.entries(shared).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const [filter, server] = [startFilter(flags), await startServer(flags)];
  const client = new Client(server.url, languages);
  const workload = { sources, expected: await filter.translate(sources) };
  await sendAll(client, workload); // both are now warm
  const tokens = workload.expected.reduce((sum, text) => sum + subwords.target.encode(text).length + 1, 0);
  console.log(`${counted(sources.length, "sentence")}, ${counted(tokens, "output token")}`);

  if (only.includes("throughput")) await throughput(client, filter, workload, { tokens, rounds });
  filter.stop();
  if (only.includes("huge")) await hugeBesideSmall(client, workload);
  if (only.includes("overload")) await overload(client, workload, minutes);
  if (only.includes("death")) await workerDeaths(client, server, workload);
  await server.stop();
}

await withDeviceFlags(new Command("bench:server"))
  .argument("<corpus>", "its source side is translated")
  .addOption(modelOption())
  .option("--target <language>", "for a model that translates English into several")
  .addOption(new Option("--only <parts...>", "what to measure").choices(PARTS).default(PARTS))
  .option("--sentences <n>", "the most to take from the corpus", number, 3000)
  .option("--rounds <n>", "of the throughput", number, 5)
  .option("--minutes <n>", "of the overload", number, 10)
  .action(measure)
  .parseAsync();
