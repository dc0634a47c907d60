import { read, write } from "../../src/backends/backend.ts";
import { Random } from "../../src/base/random.ts";
import { initialize } from "../../src/model/initialize.ts";
import { viewOf } from "../../src/model/layout.ts";
import type { Learner } from "../../src/train/step/learner.ts";

/** The same weights on every backend, with noise added: biases of 0 and gains of 1 would hide mistakes. */
export function withNoisyWeights(learner: Learner, deviation: number): Learner {
  const { backend, layout, buffers } = learner;
  initialize(backend, layout, buffers.weights, 1);
  const random = new Random(2);
  for (const slot of layout.slots) {
    const view = viewOf(buffers.weights, slot);
    const noisy = Float32Array.from(read(backend, view), (weight) => weight + deviation * random.normal());
    write(backend, view, noisy);
  }
  return learner;
}
