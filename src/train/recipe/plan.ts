/**
 * Fits whatever the user and the preset leave open to the corpus, the device and the budget. The rules are of thumb;
 * docs/benchmarks.md has the runs behind them. Nothing here is measured or random, so a command always gets one plan.
 */
import { extrasFor, extrasForOptimizer } from "./extras.ts";
import { applyPreset, flopsPerToken, type Preset, type PresetName } from "./presets.ts";
import type { Settings } from "./settings.ts";

/** What there is to work with. */
export interface Resources {
  /** In one epoch. An estimate will do. */
  readonly targetTokens: number;
  /** The device's. */
  readonly nominalFlops: number;
}

export const DEFAULT_MAX_PAIR_TOKENS = 256;

/** With no budget given, a run aims at the usual time. For the sake of the fewest epochs it may take up to the longest. */
const USUAL_SECONDS = 1800;
const LONGEST_SECONDS = 3 * 3600;
const FEWEST_EPOCHS = 3;
const MOST_EPOCHS = 60;
/** Even a handful of pairs needs some hundreds of updates. */
const FEWEST_TOKENS = 100_000;

/** However fast a GPU is, the host packs batches and queues kernels no faster than this. */
const MOST_TOKENS_PER_SECOND = 1e6;

/** A preset learns more than the one before it only given this much text, and this many tokens of training. */
const WORTHWHILE: readonly { preset: PresetName; corpusTokens: number; budgetTokens: number }[] = [
  { preset: "base", corpusTokens: 20e6, budgetTokens: 500e6 },
  { preset: "small", corpusTokens: 1e6, budgetTokens: 25e6 },
];

const clamp = (value: number, least: number, most: number): number => Math.min(most, Math.max(least, value));
const twoDigits = (value: number): number => Number(value.toPrecision(2));
const powerOfTwo = (value: number): number => 2 ** Math.round(Math.log2(value));

/** The batch that suits a run of this many tokens: both the batch and the number of steps grow with its root. */
const batchFor = (tokens: number): number => clamp(powerOfTwo(0.55 * Math.sqrt(tokens)), 256, 32_768);

/** In multiples of 200, which tensor cores can take 8 at a time. */
const vocabularyFor = (tokens: number): number =>
  clamp(200 * Math.round(twoDigits(9 * Math.sqrt(tokens)) / 200), 1000, 32_000);

function tokensPerSecond(preset: Preset, { targetTokens, nominalFlops }: Resources): number {
  const flops = flopsPerToken(preset, preset.vocabSize ?? vocabularyFor(targetTokens));
  return Math.min(MOST_TOKENS_PER_SECOND, nominalFlops / flops);
}

/** The batch for a budget in steps, which aims at the default budget's tokens without making a short run long. */
function batchForSteps(steps: number, preset: Preset, resources: Resources): number {
  return (
    preset.batchTokens ?? clamp(powerOfTwo(steps / 2), 1024, Math.max(1024, batchFor(defaultTokens(preset, resources))))
  );
}

function defaultTokens(preset: Preset, resources: Resources): number {
  const epoch = resources.targetTokens;
  const speed = tokensPerSecond(preset, resources);
  const fewest = Math.min(FEWEST_EPOCHS * epoch, LONGEST_SECONDS * speed);
  return Math.max(FEWEST_TOKENS, clamp(USUAL_SECONDS * speed, fewest, MOST_EPOCHS * epoch));
}

/** About how many target tokens the run will train on. */
function budgetTokens(preset: Preset, resources: Resources): number {
  const { steps, minutes } = preset;
  if (steps === undefined && minutes === undefined) return defaultTokens(preset, resources);
  return Math.min(
    steps === undefined ? Infinity : steps * batchForSteps(steps, preset, resources),
    minutes === undefined ? Infinity : 60 * minutes * tokensPerSecond(preset, resources),
  );
}

function pickPreset(explicit: Partial<Settings>, resources: Resources): PresetName {
  const { steps, minutes, batchTokens, vocabSize } = explicit;
  const suits = WORTHWHILE.find(({ preset, corpusTokens, budgetTokens: needed }) => {
    const candidate = { ...applyPreset(preset, {}), steps, minutes, batchTokens, vocabSize };
    // Steps say nothing of time, so they alone never call for a model that would take days on this device.
    const inReach = minutes !== undefined || needed <= LONGEST_SECONDS * tokensPerSecond(candidate, resources);
    return inReach && resources.targetTokens >= corpusTokens && budgetTokens(candidate, resources) >= needed;
  });
  return suits?.preset ?? "tiny";
}

/** The first half of the plan: what must be known before subwords are learned. */
export function planModel(explicit: Partial<Settings>, resources: Resources): Preset & { vocabSize: number } {
  const named = applyPreset(explicit.preset ?? pickPreset(explicit, resources), explicit);
  // The paper's length of run and its dropout suit the paper's corpus, so a preset that was only picked goes without.
  const { steps: _steps, dropout: _dropout, ...fitted } = named;
  const preset = explicit.preset ? named : { ...fitted, ...explicit };
  const tokensSeen = Math.min(resources.targetTokens, budgetTokens(preset, resources) / 8);
  return { vocabSize: vocabularyFor(tokensSeen), ...preset };
}

/** About how many steps the budget allows. */
export function expectedStepsOf(settings: Settings, resources: Resources): number {
  return budgetTokens(settings, resources) / settings.batchTokens;
}

/** The more often the model sees each pair, the more it must be kept from learning them by heart. */
function dropoutFor(epochs: number): number {
  if (epochs < 3) return 0;
  if (epochs < 15) return 0.1;
  return epochs < 80 ? 0.2 : 0.3;
}

/** The peak rate of a fitted preset. Muon bears a higher one than Adam, with either norm. */
export function compactRate(
  { norm, dModel, optimizer }: Pick<Preset, "norm" | "dModel" | "optimizer">,
  batchTokens = 1024,
): number {
  const rate = (optimizer === "muon" ? 1.6 : norm === "pre" ? 0.64 : 0.25) / dModel;
  return twoDigits(rate * Math.min(1, Math.sqrt(batchTokens / 1024)));
}

/** The second half, given the corpus's real number of tokens. */
export function planTraining(model: Preset & { vocabSize: number }, resources: Resources): Settings {
  const tokens = budgetTokens(model, resources);
  // Muon's update costs as much as some 700 tokens, so its batches are twice as large.
  const usesMuon = model.optimizer === "muon";
  const batchTokens =
    model.steps === undefined
      ? (model.batchTokens ?? batchFor(usesMuon ? 4 * tokens : tokens))
      : batchForSteps(model.steps, model, resources);
  const expectedSteps = Math.max(1, Math.round(tokens / batchTokens));
  const epochs = tokens / resources.targetTokens;
  const tenEpochs = Math.round(twoDigits((10 * resources.targetTokens) / batchTokens));
  const everyShare = (share: number): number => Math.max(1, Math.round(twoDigits(expectedSteps * share)));
  const { dModel, warmupSteps = Math.min(4000, everyShare(usesMuon ? 0.1 : 0.2)) } = model;
  const papersRate = dModel ** -0.5 * warmupSteps ** -0.5; // equation 3, at its peak
  const isPapers = model.preset === "base" || model.preset === "big";
  return {
    seed: 1,
    steps: model.minutes === undefined ? Math.ceil(twoDigits(expectedSteps)) : undefined,
    batchTokens,
    maxPairTokens: DEFAULT_MAX_PAIR_TOKENS,
    dropout: dropoutFor(epochs),
    attentionDropout: 0,
    learningRate: isPapers ? papersRate : compactRate(model, batchTokens),
    warmupSteps,
    extras: true,
    ...extrasForOptimizer(model),
    ...(!isPapers && model.extras !== false && extrasFor(epochs, expectedSteps)),
    validation: true,
    validateEvery: isPapers ? 1500 : Math.max(100, Math.min(tenEpochs, everyShare(0.1))),
    patience: 5,
    checkpointEvery: Math.max(50, everyShare(0.025)),
    ...model,
  };
}
