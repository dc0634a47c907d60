import { read } from "../backends/backend.ts";
import { rowsOf } from "../backends/matrix.ts";
import type { Arena } from "../ops/arena.ts";
import { meanLogits, mostLogitRows } from "../ops/mean-logits.ts";
import { packSentences } from "../ops/packing.ts";
import { ForgetfulPass } from "../ops/pass.ts";
import { type Example, shiftRight } from "./loss.ts";
import type { Transformer } from "./transformer.ts";

/** The log-probability of each target token, example after example, by one model or by the mean of several. */
export function targetLogProbabilities(
  models: readonly Transformer[],
  examples: readonly Example[],
  arena: Arena,
): number[] {
  const { backend } = arena;
  const sources = examples.map(({ source }) => source);
  const opinions = models.map((model) => {
    const inputs = examples.map(({ target }) => shiftRight(target, model.startToken));
    const [encoding, decoding] = [new ForgetfulPass(arena), new ForgetfulPass(arena)];
    const top = model.forward(packSentences(encoding, sources), packSentences(decoding, inputs));
    return { x: top.value, layer: model.weights.output };
  });
  const targets = Int32Array.from(examples.flatMap(({ target }) => Array.from(target)));
  const losses = arena.reals(targets.length, 2);
  const chunkRows = Math.min(backend.sizes.logitRows, mostLogitRows(backend, models[0].config.vocabSize));
  for (let first = 0; first < targets.length; first += chunkRows) {
    const rows = Math.min(chunkRows, targets.length - first);
    const these = opinions.map(({ x, layer }) => ({ x: rowsOf(x, first, rows), layer }));
    const wanted = arena.indices(targets.subarray(first, first + rows));
    const logits = meanLogits(arena, these, backend.working);
    backend.kernels.crossEntropy({ logits, targets: wanted, smoothing: 0, losses: rowsOf(losses, first, rows) });
    arena.release({ ...logits, columns: logits.stride });
  }
  const both = read(backend, losses);
  return Array.from(targets, (_, row) => -both[2 * row + 1]);
}
