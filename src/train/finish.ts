import { DragomanError } from "../errors.ts";
import { formatNumber } from "../wording.ts";
import { type Run, stepsToAverage } from "./loop.ts";
import type { RunState } from "./state.ts";
import { isBetter, type ValidationScores } from "./validator.ts";

export interface FinalWeights {
  /** The checkpoints whose mean the model is. */
  readonly averagedSteps: readonly number[];
  readonly validation?: ValidationScores;
}

/** The average of the last checkpoints, as in the paper; the last one alone; and the best one that validation saw. */
function candidatesOf(run: Run, { step, best }: RunState): number[][] {
  // Weights from the first half of a short run would only drag the average back.
  const recent = stepsToAverage(run, step).filter((saved) => saved > step / 2);
  const others = [step, best?.step ?? step].filter((other, i, all) => all.indexOf(other) === i).map((other) => [other]);
  return recent.length > 1 ? [recent, ...others] : others;
}

/** Writes the run's model: the candidate that scores best on the validation text, or with none, the first. */
export async function publishFinalWeights(run: Run, state: RunState): Promise<FinalWeights> {
  const { checkpoints, validator, signal, notify } = run;
  let chosen: FinalWeights | undefined;
  for (const averagedSteps of candidatesOf(run, state)) {
    try {
      await checkpoints.loadAverage(averagedSteps);
    } catch (error) {
      if (!(error instanceof DragomanError)) throw error;
      notify(error.message);
      continue;
    }
    const validation = await validator?.score(signal);
    if (!chosen?.validation || (validation && isBetter(validation, chosen.validation)))
      chosen = { averagedSteps, validation };
    if (!validation) break;
  }
  if (!chosen) throw new DragomanError(`No checkpoint of ${run.folder} could be read back. Check the disk.`);
  await checkpoints.loadAverage(chosen.averagedSteps);
  await checkpoints.publish();
  notify(describe(chosen));
  return chosen;
}

function describe({ averagedSteps: steps, validation }: FinalWeights): string {
  const [first, last] = [steps[0], steps[steps.length - 1]].map(formatNumber);
  const weights =
    steps.length > 1 ? `the average of ${steps.length} checkpoints, from step ${first} to ${last}` : `step ${last}`;
  const scores = validation
    ? `: validation loss ${validation.loss.toFixed(3)}, greedy BLEU ${validation.bleu.toFixed(1)}`
    : "";
  return `The model is ${weights}${scores}.`;
}
