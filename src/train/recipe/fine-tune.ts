/** What a run takes from the model that it starts from, and its recipe, which must not wipe out what that has learned. */

import { DragomanError } from "../../base/errors.ts";
import { type Languages, languagesOf } from "../../corpus/corpus.ts";
import { mayBeSame } from "../../languages/language.ts";
import { pairFlag } from "../../languages/pair.ts";
import type { ModelConfig } from "../../model/config.ts";
import type { StoredModel } from "../../store/stored-model.ts";
import type { TextRequest } from "../data/text.ts";
import { SHAPE_KEYS } from "../run/record.ts";
import { extrasForOptimizer } from "./extras.ts";
import { expectedStepsOf, planTraining, type Resources } from "./plan.ts";
import { applyPreset, flopsPerToken } from "./presets.ts";
import type { Settings } from "./settings.ts";

/** With no budget given: a few epochs, within the time, and at least enough steps for Adam to settle. */
const EPOCHS = 5;
const MOST_SECONDS = 1800;
const FEWEST_STEPS = 50;
/** Of the peak rate that a new model of this shape would get. */
const RATE_SHARE = 0.1;
/** T5's weights are several times the usual size, so it needs the whole rate. It never learned smoothed labels. */
const T5 = { rateShare: 1, labelSmoothing: 0 };
/** Validating a token takes about as long as training on one, and must not take most of a slow model's time. */
const TRAINING_PER_VALIDATION = 8;

export function checkSameShape({ name, config }: StoredModel, explicit: Partial<Settings>): void {
  const own: Partial<Settings> = config;
  // The weights soon adapt to another epsilon, which an export may need.
  const key = (["preset", "subwords", ...SHAPE_KEYS] as const).find(
    (each) => each !== "normEpsilon" && each in explicit && explicit[each] !== own[each],
  );
  if (key === undefined) return;
  const has = own[key] === undefined ? "" : `, and it has ${key} ${own[key]}`;
  throw new DragomanError(
    `Fine-tuning keeps the shape and the subwords of ${name}${has}. Leave out ${key} ${explicit[key]}, or train a new model without --from.`,
  );
}

/** A file's own order of languages may be merely alphabetical. */
function towards(target: string | undefined, stated: Languages | undefined): Languages | undefined {
  const isBackwards = target && stated && mayBeSame(stated.source, target);
  return isBackwards ? { source: stated.target, target: stated.source } : stated;
}

/** The languages that the corpus is read for. */
export async function tunedLanguages(
  { name, languages: own, steering, subwords }: StoredModel,
  {
    languages: given,
    corpora,
    corpusOptions,
    notify,
    target,
  }: Pick<TextRequest, "corpora" | "corpusOptions" | "notify"> & {
    readonly languages?: Languages;
    readonly target?: string;
  },
): Promise<Languages | undefined> {
  // A model with several targets names a group of languages, which no corpus does.
  const hasOneTarget = !steering && !subwords.source.languageTags?.length;
  const ofText =
    given ?? (hasOneTarget ? own : undefined) ?? towards(target, await languagesOf(corpora[0], corpusOptions));
  if (hasOneTarget && own && given && pairFlag(own) !== pairFlag(given)) {
    notify(
      `${name} translates ${pairFlag(own)}, not ${pairFlag(given)}. Other languages take far more text and steps.`,
    );
  }
  if (ofText || !steering || steering.by === "target-tag") return ofText;
  return target === undefined ? own : { source: own?.source ?? "en", target };
}

export function planFineTuning(
  config: ModelConfig,
  explicit: Partial<Settings>,
  resources: Resources,
  validationTokens = 0,
): Settings {
  // The model's own dropout suited its own corpus, and may be none.
  const model = { ...applyPreset("tiny", { ...config, dropout: 0.1, ...explicit }), vocabSize: config.vocabSize };
  const affordable = (MOST_SECONDS * resources.nominalFlops) / flopsPerToken(model, config.vocabSize);
  const tokens = Math.min(EPOCHS * resources.targetTokens, affordable);
  const batchTokens = explicit.batchTokens ?? (tokens < 100_000 ? 512 : tokens < 10e6 ? 1024 : 4096);
  const budget =
    explicit.steps || explicit.minutes ? {} : { steps: Math.max(FEWEST_STEPS, Math.round(tokens / batchTokens)) };
  // The other extras were tried on new models only.
  const plan = planTraining({ ...model, ...budget, batchTokens, extras: false }, resources);
  const everyShare = (share: number): number => Math.ceil(share * expectedStepsOf(plan, resources));
  const isShortOfTime = explicit.minutes !== undefined || tokens === affordable;
  const isT5 = config.positions === "relative";
  // Text that is seen only once cannot be learned by heart, and dropout would only slow the learning.
  const seesTextOnce = everyShare(1) * batchTokens <= resources.targetTokens;
  return {
    ...plan,
    ...extrasForOptimizer(explicit),
    ...(isT5 && { labelSmoothing: T5.labelSmoothing }),
    ...(seesTextOnce && { dropout: 0, attentionDropout: 0 }),
    preset: undefined,
    learningRate: Number(((isT5 ? T5.rateShare : RATE_SHARE) * plan.learningRate).toPrecision(2)),
    warmupSteps: Math.min(1000, everyShare(0.1)),
    // A small corpus is soon learned by heart, so the best weights may come early.
    validateEvery: Math.max(
      Math.min(plan.validateEvery, Math.max(10, everyShare(0.2))),
      isShortOfTime ? Math.ceil((TRAINING_PER_VALIDATION * validationTokens) / batchTokens) : 0,
    ),
    ...explicit,
  };
}
