import { DragomanError } from "../../base/errors.ts";
import type { Settings } from "./settings.ts";

export type PresetName = NonNullable<Settings["preset"]>;

const SHARED = {
  normEpsilon: 1e-5,
  positions: "sinusoidal",
  maxPositions: 1024,
  labelSmoothing: 0.1,
  adamBeta1: 0.9,
  adamBeta2: 0.98,
  adamEpsilon: 1e-9,
} as const;

/** The paper's sections 5 and 6.1. It gives no rate for attention dropout. Its checkpoints were ten minutes apart. */
const PAPER = {
  ...SHARED,
  encoderLayers: 6,
  decoderLayers: 6,
  norm: "post",
  vocabSize: 37_000,
  batchTokens: 25_000,
  warmupSteps: 4000,
  cooldown: 0,
  clipNorm: 0,
  attentionDropout: 0.1,
} as const;

/** What these leave open, plan.ts fits to the corpus and the budget. */
const COMPACT = { ...SHARED, heads: 4, norm: "pre", cooldown: 0.5, clipNorm: 1, averageCheckpoints: 5 } as const;

const PRESETS = {
  tiny: { ...COMPACT, encoderLayers: 4, decoderLayers: 4, dModel: 128, dFF: 256 },
  small: { ...COMPACT, encoderLayers: 3, decoderLayers: 3, dModel: 256, dFF: 1024 },
  /** The smallest of Firefox's models, in the one architecture that its engine runs. */
  student: {
    ...COMPACT,
    ...{ encoderLayers: 6, decoderLayers: 2, dModel: 256, dFF: 1536, heads: 8, vocabSize: 32_000 },
    ...{ ssru: true, norm: "post", normEpsilon: 1e-6, positions: "sinusoidal-tensor2tensor" },
    optimizer: "muon",
  },
  base: {
    ...PAPER,
    dModel: 512,
    dFF: 2048,
    heads: 8,
    dropout: 0.1,
    steps: 100_000,
    checkpointEvery: 1500,
    averageCheckpoints: 5,
  },
  big: {
    ...PAPER,
    dModel: 1024,
    dFF: 4096,
    heads: 16,
    dropout: 0.3,
    steps: 300_000,
    checkpointEvery: 600,
    averageCheckpoints: 20,
  },
} as const satisfies Record<PresetName, Partial<Settings>>;

/** The settings that a preset always fixes, and any others that it or the user did. */
export type Preset = Partial<Settings> &
  Pick<Settings, "preset" | keyof typeof COMPACT | "encoderLayers" | "decoderLayers" | "dModel" | "dFF" | "dK" | "dV">;

/** A preset with the user's settings on top. */
export function applyPreset(preset: PresetName, explicit: Partial<Settings>): Preset {
  const { steps, ...fixed }: Omit<Preset, "preset" | "dK" | "dV"> = PRESETS[preset];
  const merged = { ...fixed, ...(explicit.minutes === undefined && steps ? { steps } : {}), ...explicit, preset };
  const { dModel, heads, dK = dModel / heads, dV = dModel / heads } = merged;
  if (!Number.isInteger(dK) || !Number.isInteger(dV)) {
    throw new DragomanError(
      `d_model (${dModel}) is not divisible by the number of heads (${heads}). Change dModel or heads, or set dK and dV.`,
    );
  }
  return { ...merged, dK, dV };
}

/** Of training, for a target token and a source token: 2 for each weight going forward, and 4 going back. */
export function flopsPerToken(shape: Preset, vocabSize: number): number {
  const { dModel, dFF, heads, dK, dV, encoderLayers, decoderLayers, ssru } = shape;
  const attention = 2 * dModel * heads * (dK + dV);
  const feedForward = 2 * dModel * dFF;
  const decoderLayer = (ssru ? 2 * dModel * dModel : attention) + attention + feedForward;
  return 6 * (encoderLayers * (attention + feedForward) + decoderLayers * decoderLayer + vocabSize * dModel);
}
