/** A short run in float32, alone or as one of mpirun's ranks. A launcher gives standard input to one rank only. */
import { generatePairs } from "../../../demo/grammar.ts";
import type { Device } from "../../../src/backends/devices.ts";
import { train } from "../../../src/train/train.ts";

const [out, device, steps] = process.argv.slice(2);
const losses: number[] = [];
await train({
  ...{ corpus: generatePairs(300, 1), out, device: device as Device, precision: "float32", threads: 1 },
  ...{ preset: "tiny", layers: 1, dModel: 32, heads: 1, vocabSize: 400, steps: Number(steps), batchTokens: 128 },
  ...{ dropout: 0, validation: false, learningRate: 0.003, warmupSteps: 10 },
  onProgress: ({ loss }) => losses.push(loss),
});
if (losses.length > 0) console.log(JSON.stringify({ losses }));
