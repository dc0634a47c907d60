/**
 * Decides which weights are a run's model, and which checkpoints must be kept for that. While a new run trains, the
 * model is its newest checkpoint. At the end it is the best of a few candidates. If the run is then extended, that model
 * stays until validation finds a better one.
 */
import { DragomanError } from "../base/errors.ts";
import { formatNumber } from "../base/wording.ts";
import type { Settings } from "./recipe/settings.ts";
import { type Checkpoints, savedSteps } from "./run/checkpoints.ts";
import { type FinalWeights, readFinished, saveFinished } from "./run/finished.ts";
import type { RunState } from "./run/state.ts";
import { describeScores, type ValidationScores, type Validator } from "./validator.ts";

const isBetter = (a: ValidationScores, b: ValidationScores): boolean =>
  a.bleu > b.bleu || (a.bleu === b.bleu && a.loss < b.loss);

/** On a thousand sentences, less than a point of BLEU may be chance, and the loss is the steadier guide. */
const isPreferable = (a: ValidationScores, b: ValidationScores): boolean =>
  Math.abs(a.bleu - b.bleu) < 1 ? a.loss < b.loss : a.bleu > b.bleu;

/** The best validation so far, given that of the state's step. */
export const bestAfter = ({ step, best }: RunState, scores: ValidationScores): RunState["best"] =>
  !best || isBetter(scores, best) ? { step, ...scores } : best;

interface Candidate extends FinalWeights {
  load(): Promise<void>;
}

interface RunParts {
  readonly folder: string;
  readonly settings: Pick<Settings, "checkpointEvery" | "averageCheckpoints">;
  readonly checkpoints: Checkpoints;
  readonly validator?: Validator;
  readonly signal?: AbortSignal;
  readonly notify: (message: string) => void;
}

export class ModelSelector {
  private constructor(
    private readonly run: RunParts,
    /** The model of a run that has ended before. */
    private finished?: FinalWeights,
  ) {}

  static async open(run: RunParts): Promise<ModelSelector> {
    return new ModelSelector(run, await readFinished(run.folder));
  }

  get hasFinishedModel(): boolean {
    return this.finished !== undefined;
  }

  /** Whether these weights are a candidate, and so need a checkpoint even if none is due. */
  wantsCheckpoint({ step, best }: RunState): boolean {
    return step === best?.step;
  }

  /** `state` has just been saved, and `previous` is the checkpoint before it. */
  async afterCheckpoint(state: RunState, previous: RunState): Promise<void> {
    if (this.becomesModel(state)) await this.publish(state);
    // What the checkpoint before would need is kept too, in case this one is ever found damaged.
    const wanted = [state, previous].flatMap(({ step, best }) => [...this.stepsToAverage(step), best?.step ?? 0]);
    await this.run.checkpoints.prune(state.step, previous.step, wanted);
  }

  /** Takes back the newest checkpoint, and its weights if they are the model. Returns the step before, or 0. */
  async withdraw(newest: RunState): Promise<number> {
    const { folder, checkpoints, notify } = this.run;
    const isModel = this.becomesModel(newest);
    if (isModel) await checkpoints.unpublish();
    await checkpoints.remove(newest.step);
    if (savedSteps(folder).length === 0) return 0;
    const before = await checkpoints.restore(notify);
    if (isModel) await checkpoints.publish();
    return before.step;
  }

  /** Writes the run's model: the candidate that scores best on the validation text, or with none, the first. */
  async finish(state: RunState): Promise<FinalWeights> {
    const { folder, checkpoints, validator, signal, notify } = this.run;
    let chosen: Candidate | undefined;
    for (const candidate of this.candidates(state)) {
      try {
        await candidate.load();
      } catch (error) {
        if (!(error instanceof DragomanError)) throw error;
        notify(error.message);
        continue;
      }
      const validation = await validator?.score(signal);
      if (!chosen?.validation || (validation && isPreferable(validation, chosen.validation)))
        chosen = { ...candidate, validation };
      if (!validation) break;
    }
    if (!chosen) throw new DragomanError(`No checkpoint of ${folder} could be read back. Check the disk.`);
    const { load, ...weights } = chosen;
    await load();
    await checkpoints.publish();
    await saveFinished(folder, weights);
    notify(describe(weights));
    if (state.before && weights.validation) notify(compare(state.before, weights.validation));
    return weights;
  }

  /**
   * The average of the last checkpoints, as in the paper; the last one alone; the best one that validation saw; and the
   * model that the run ended with before it was extended.
   */
  private candidates({ step, best }: RunState): Candidate[] {
    const { finished } = this;
    const { checkpoints } = this.run;
    // Weights from the first half of a short run would only drag the average back.
    const recent = this.stepsToAverage(step).filter((saved) => saved > step / 2);
    const single = [...new Set([step, best?.step ?? step])].map((one) => [one]);
    const candidates = (recent.length > 1 ? [recent, ...single] : single).map((averagedSteps) => ({
      averagedSteps,
      load: () => checkpoints.loadAverage(averagedSteps),
    }));
    return finished ? [...candidates, { ...finished, load: () => checkpoints.loadPublished() }] : candidates;
  }

  /** The checkpoints whose weights are averaged if the run ends at `step`. Those saved on an interruption never count. */
  private stepsToAverage(step: number): number[] {
    const { folder, settings } = this.run;
    const regular = savedSteps(folder).filter((saved) => saved < step && saved % settings.checkpointEvery === 0);
    return [...regular, step].slice(-settings.averageCheckpoints);
  }

  private becomesModel({ step, best }: RunState): boolean {
    const { finished } = this;
    return !finished || (step === best?.step && !!finished.validation && isPreferable(best, finished.validation));
  }

  /** Weights that replace a finished model are the ones to beat from then on, and a candidate at the end. */
  private async publish({ step, best }: RunState): Promise<void> {
    await this.run.checkpoints.publish();
    if (!this.finished || !best) return;
    const { step: _, ...validation } = best;
    this.finished = { averagedSteps: [step], validation };
    await saveFinished(this.run.folder, this.finished);
  }
}

function describe({ averagedSteps: steps, validation }: FinalWeights): string {
  const [first, last] = [steps[0], steps[steps.length - 1]].map(formatNumber);
  const weights =
    steps.length > 1 ? `the average of ${steps.length} checkpoints, from step ${first} to ${last}` : `step ${last}`;
  return `The model is ${weights}${validation ? `: ${describeScores(validation)}` : ""}.`;
}

function compare(before: ValidationScores, after: ValidationScores): string {
  const change = `Greedy BLEU on the validation text: ${before.bleu.toFixed(1)} before fine-tuning, ${after.bleu.toFixed(1)} after.`;
  return isBetter(before, after)
    ? `${change} The model is worse than the one it started from. Keep that one, or try more text or a lower learningRate.`
    : change;
}
