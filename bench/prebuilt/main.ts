/** The prebuilt kernels beside those compiled here, in one process and by turns. docs/benchmarks.md has the figures. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { loadNativeLibrary, type Origin } from "../../src/backends/cpu/native-library.ts";
import { openBackend, type Precision } from "../../src/backends/devices.ts";
import { initialize } from "../../src/model/initialize.ts";
import { Learner } from "../../src/train/step/learner.ts";
import { Translator } from "../../src/translate/translator.ts";
import { DATA_FOLDER, jobFor } from "../workloads.ts";

const { values: flags } = parseArgs({
  options: {
    model: { type: "string", default: "google-t5/t5-small" },
    threads: { type: "string", default: "2" },
    rounds: { type: "string", default: "9" },
    "instruction-set": { type: "string", multiple: true },
    /** On a busy machine, and with one thread, the processor's time says more than the clock. */
    "cpu-time": { type: "boolean", default: false },
  },
});
const [threads, rounds] = [Number(flags.threads), Number(flags.rounds)];

/** Work on the kernels that the environment names. A round gives its result, which both builds must agree on. */
type Workload = () => Promise<{ round(index: number): Promise<unknown>; dispose(): unknown }>;

const job = await jobFor("tiny", join(DATA_FOLDER, "multi30k/val"), "en-de", threads);
const sentences = readFileSync(join(DATA_FOLDER, "newstest/en-de/newstest2013.en"), "utf8").split("\n");

const training: Workload = async () => {
  const backend = await openBackend({ device: "cpu", threads });
  const learner = new Learner(backend, job.settings, { notify: console.error });
  initialize(backend, learner.layout, learner.buffers.weights, job.settings.seed);
  const batch = job.batches[0].map(([from, to]) => ({ source: Int32Array.from(from), target: Int32Array.from(to) }));
  return {
    round: async (index) => (await learner.step(batch, index + 1, job.settings.learningRate)).loss,
    dispose: () => backend.dispose(),
  };
};

const translating =
  (precision: Precision, count: number, beam: number): Workload =>
  async () => {
    const translator = await Translator.load(flags.model, { device: "cpu", precision, threads, target: "de" });
    return {
      // Other sentences each time, in case results are remembered.
      round: (index) => translator.translate(sentences.slice(index * count, (index + 1) * count), { beam }),
      dispose: () => translator.dispose(),
    };
  };

const WORKLOADS: Readonly<Record<string, Workload>> = {
  "a training step": training,
  "16 sentences, int8, beam 4": translating("int8", 16, 4),
  "1 sentence, int8, greedy": translating("int8", 1, 1),
  "8 sentences, float32, beam 4": translating("float32", 8, 4),
};

const now = (): number => (flags["cpu-time"] ? process.cpuUsage().user / 1000 : performance.now());

/** For each round, the prebuilt kernels' speed over the others', in rising order. */
async function speedsOf(workload: Workload): Promise<number[]> {
  const open = (origin: Origin): ReturnType<Workload> => {
    process.env.DRAGOMAN_KERNELS = origin;
    return workload();
  };
  const sides = [await open("prebuilt"), await open("compiled")];
  const speeds: number[] = [];
  for (let index = 0; index <= rounds; index++) {
    const [times, results]: [number[], unknown[]] = [[], []];
    for (const side of index % 2 ? [0, 1] : [1, 0]) {
      const started = now();
      results[side] = await sides[side].round(index);
      times[side] = now() - started;
    }
    if (!isDeepStrictEqual(results[0], results[1])) throw new Error("The two builds gave different results");
    if (index > 0) speeds.push(times[1] / times[0]);
  }
  for (const side of sides) await side.dispose();
  return speeds.sort((a, b) => a - b);
}

console.log(`The prebuilt kernels' speed, where those compiled here have 1: the median and range of ${rounds} rounds.`);
for (const set of flags["instruction-set"] ?? (await loadNativeLibrary()).instructionSets) {
  process.env.DRAGOMAN_INSTRUCTION_SET = set;
  for (const [name, workload] of Object.entries(WORKLOADS)) {
    const speeds = (await speedsOf(workload)).map((speed) => speed.toFixed(3));
    console.log(`${set.padEnd(9)} ${name.padEnd(30)} ${speeds[rounds >> 1]} (${speeds[0]} to ${speeds.at(-1)})`);
  }
}
