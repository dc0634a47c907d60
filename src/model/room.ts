/** Whether a model fits. A system hands out memory that it does not have, and then kills the process that uses it. */
import { DragomanError } from "../base/errors.ts";
import { formatNumber } from "../base/wording.ts";
import type { ModelConfig } from "./config.ts";
import { Layout } from "./layout.ts";

/** Bytes for each parameter. Training holds the weights, their gradients and Adam's two moments. */
const USES = {
  int8: {
    bytes: 1,
    doing: "to translate, even in int8",
    remedy: "Use a smaller model, or a machine with more memory.",
  },
  float32: { bytes: 4, doing: "to translate in float32", remedy: "Use the precision int8, or a smaller model." },
  training: { bytes: 16, doing: "to train", remedy: "Use a smaller model, or a machine with more memory." },
} as const;

const inGigabytes = (bytes: number): string => `${Number((bytes / 1e9).toPrecision(3))} GB`;

export function checkRoom(
  config: ModelConfig,
  use: keyof typeof USES,
  memoryBytes = Infinity,
  name = "This model",
): void {
  const { bytes, doing, remedy } = USES[use];
  const count = new Layout(config).parameterCount;
  if (count * bytes <= memoryBytes) return;
  throw new DragomanError(
    `${name} is too large for the memory here: its ${formatNumber(count)} parameters take ` +
      `${inGigabytes(count * bytes)} ${doing}, and there is ${inGigabytes(memoryBytes)}. ${remedy}`,
  );
}
