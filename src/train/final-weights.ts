import { DragomanError } from "../errors.ts";
import { formatNumber } from "../wording.ts";
import { type Run, stepsToAverage } from "./loop.ts";
import { type FinalWeights, saveFinished } from "./run/finished.ts";
import type { RunState } from "./run/state.ts";
import { describeScores, isBetter, isPreferable, type ValidationScores } from "./validator.ts";

interface Candidate extends FinalWeights {
  load(): Promise<void>;
}

/**
 * The average of the last checkpoints, as in the paper; the last one alone; the best one that validation saw; and the
 * model that the run ended with before it was extended.
 */
function candidatesOf(run: Run, { step, best }: RunState): Candidate[] {
  const { checkpoints, finished } = run;
  // Weights from the first half of a short run would only drag the average back.
  const recent = stepsToAverage(run, step).filter((saved) => saved > step / 2);
  const single = [...new Set([step, best?.step ?? step])].map((one) => [one]);
  const candidates = (recent.length > 1 ? [recent, ...single] : single).map((averagedSteps) => ({
    averagedSteps,
    load: () => checkpoints.loadAverage(averagedSteps),
  }));
  return finished ? [...candidates, { ...finished, load: () => checkpoints.loadPublished() }] : candidates;
}

/** Writes the run's model: the candidate that scores best on the validation text, or with none, the first. */
export async function publishFinalWeights(run: Run, state: RunState): Promise<FinalWeights> {
  const { folder, checkpoints, validator, signal, notify } = run;
  let chosen: Candidate | undefined;
  for (const candidate of candidatesOf(run, state)) {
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
