/** The cost of one encoder layer against sentence length, for docs/paper.md. With a path, it writes the plot there. */
import { writeFileSync } from "node:fs";
import { openBackend } from "../../src/backends/devices.ts";
import { initialize } from "../../src/model/initialize.ts";
import { Layout } from "../../src/model/layout.ts";
import { Transformer } from "../../src/model/transformer.ts";
import { Arena } from "../../src/ops/arena.ts";
import { packSentences } from "../../src/ops/packing.ts";
import { Pass } from "../../src/ops/pass.ts";
import { applyPreset } from "../../src/train/recipe/presets.ts";
import { withClocks } from "../clocks.ts";
import { type Cost, plotOf } from "./plot.ts";

const LENGTHS = [16, 32, 64, 128, 256, 512, 1024, 2048];
/** In every batch, so that only the length differs. */
const TOKENS = 4096;
const ROUNDS = 5;

const config = {
  ...applyPreset("base", { encoderLayers: 1, decoderLayers: 1, maxPositions: Math.max(...LENGTHS) }),
  ...{ vocabSize: 1000, dropout: 0, attentionDropout: 0 },
};

let spent = { attention: 0, layer: 0 };
const backend = withClocks(await openBackend({ device: "cpu", threads: 1 }), (kernel, seconds) => {
  if (kernel === "attend") spent.attention += seconds;
  if (kernel !== "embed") spent.layer += seconds;
});
const layout = new Layout(config);
const weights = layout.allocate(backend);
initialize(backend, layout, weights, 1);
const model = new Transformer(backend, config, layout.tree(backend, weights));
const arena = new Arena(backend);

/** Seconds for each sentence, going forward. */
function costAt(length: number): Cost {
  const count = TOKENS / length;
  const sentence = Array.from({ length }, (_, i) => i % config.vocabSize);
  arena.reset();
  spent = { attention: 0, layer: 0 };
  model.encode(packSentences(new Pass(arena), Array(count).fill(sentence)));
  return { length, attention: spent.attention / count, layer: spent.layer / count };
}

// Each round takes every length, so that a slow spell cannot pass for a slow length.
const rounds = Array.from({ length: ROUNDS }, () => LENGTHS.map(costAt));
const costs = LENGTHS.map((_, i) => rounds.map((round) => round[i]).sort((a, b) => a.layer - b.layer)[ROUNDS >> 1]);
backend.dispose();

console.log(`One layer of base, forward, ${TOKENS} tokens a batch, median of ${ROUNDS} rounds, ${backend.description}`);
console.table(
  costs.map(({ length, attention, layer }) => ({
    length,
    "attention, µs a token": Number(((1e6 * attention) / length).toFixed(1)),
    "layer, µs a token": Number(((1e6 * layer) / length).toFixed(1)),
    "attention, % of time": Number(((100 * attention) / layer).toFixed(1)),
    // 4 n d for the two products of attention, against 8 d^2 for the projections and 4 d d_ff for the FFN.
    "% of operations": Number(((100 * length) / (length + 2 * config.dModel + config.dFF)).toFixed(1)),
  })),
);
if (process.argv[2]) writeFileSync(process.argv[2], plotOf(costs));
