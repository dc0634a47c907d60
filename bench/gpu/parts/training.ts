/** Training speed and memory beside PyTorch. */
import { formatNumber } from "../../../src/base/wording.ts";
import { type AheadTiming, type Job, timedTokens } from "../../job.ts";
import { nodeCommand, pythonCommand } from "../../programs.ts";
import { ALONE, ask, Miss } from "../child.ts";
import { describeKernels } from "../notes.ts";
import type { Options } from "../options.ts";
import type { Findings, Row } from "../table.ts";
import { staticJob, TRAINING, type TrainingName, trainingJob } from "../workloads.ts";

interface Result extends AheadTiming {
  readonly name: string;
  readonly msPerStep: number;
  readonly targetTokensPerSecond: number;
}

const stepsOf = ({ batches, warmUp }: Job): number => batches.length - warmUp;
const gib = (bytes: number): string => `${(bytes / 2 ** 30).toFixed(2)} GiB`;
export const rateOf = ({ targetTokensPerSecond }: Result): string => `${formatNumber(targetTokensPerSecond)} tokens/s`;

/** The means of a step. */
const workOf = (job: Job): Record<string, number> => ({
  sentences: job.batches.slice(job.warmUp).flat().length / stepsOf(job),
  sourceTokens: timedTokens(job, "source") / stepsOf(job),
  targetTokens: timedTokens(job, "target") / stepsOf(job),
  vocabSize: job.settings.vocabSize,
});

export function timeTraining(name: string, command: readonly string[], job: Job, options: Options): Result | Miss {
  const timing = ask<AheadTiming>(name, command, job, options);
  if (timing instanceof Miss) return timing;
  if (!Number.isFinite(timing.lastLoss)) return new Miss("failed", "the loss is not finite", JSON.stringify(timing));
  const msPerStep = (1000 * timing.seconds) / stepsOf(job);
  const result = { name, msPerStep, targetTokensPerSecond: timedTokens(job, "target") / timing.seconds, ...timing };
  console.error(`    ${msPerStep.toFixed(2)} ms a step, ${rateOf(result)}, ${gib(timing.peakBytes)}`);
  return result;
}

function torchCommand(mode: string): string[] {
  const [runner, attention] = mode.split("-");
  const flags = [
    ...(runner === "eager" ? [] : [`--${runner}`]),
    ...(attention === "fused" ? ["--fused-attention"] : []),
  ];
  return [...pythonCommand("torch_steps"), ...flags];
}

function rowsOf(name: TrainingName, ours: Result | Miss, peers: readonly (Result | Miss)[]): Row[] {
  const { ratio } = TRAINING[name];
  const speed = { name: `${name}: training`, target: `${ratio}x or more` };
  const memory = { name: `${name}: memory`, target: "below the peer" };
  if (ours instanceof Miss) return [speed, memory].map((row) => ({ ...row, met: ours }));

  const timed = peers.filter((peer): peer is Result => !(peer instanceof Miss));
  const fastest = timed.toSorted((a, b) => b.targetTokensPerSecond - a.targetTokensPerSecond).at(0);
  const leanest = timed.toSorted((a, b) => a.peakBytes - b.peakBytes).at(0);
  const tensors = leanest?.tensorBytes ? `, ${gib(leanest.tensorBytes)} of it tensors` : "";
  // A mode that did not run may be PyTorch's best, so beating the others settles nothing.
  const missed = peers.find((peer) => peer instanceof Miss) ?? (peers.length === 0 ? ALONE : undefined);
  const settle = (beaten: boolean): boolean | Miss => beaten && (missed ?? true);
  const times = fastest && ours.targetTokensPerSecond / fastest.targetTokensPerSecond;
  return [
    {
      ...speed,
      peer: fastest && `${rateOf(fastest)} (${fastest.name})`,
      measured: rateOf(ours) + (times ? `, ${times.toFixed(2)}x` : ""),
      met: settle(!times || times >= ratio),
    },
    {
      ...memory,
      peer: leanest && `${gib(leanest.peakBytes)} (${leanest.name}${tensors})`,
      measured: gib(ours.peakBytes),
      met: settle(!leanest || ours.peakBytes < leanest.peakBytes),
    },
  ];
}

export function notesOf(name: string, ours: Result | Miss): string[] {
  if (ours instanceof Miss || !ours.step) return [];
  const { hostMs, driverCalls, kernels } = ours.step;
  const calls = formatNumber(kernels.reduce((sum, kernel) => sum + kernel.calls, 0));
  const graphs = (driverCalls.cuGraphLaunch ?? 0).toFixed(2);
  const queueing = `The host queues its ${calls} kernels in ${hostMs.toFixed(2)} ms, with ${graphs} graphs a step`;
  return [
    `${name}: a step takes ${ours.msPerStep.toFixed(2)} ms. ${queueing}.`,
    `${name}: ms a step, waiting for each kernel: ${describeKernels(kernels)}.`,
  ];
}

export async function training(name: TrainingName, options: Options): Promise<Findings> {
  const job = await trainingJob(name, options);
  const peerJob = staticJob(job, options);
  const ours = timeTraining("Dragoman", nodeCommand("train-steps"), job, options);
  const modes = options.alone || ours instanceof Miss ? [] : options.modes; // they take minutes of the card's time
  const peers = modes.map((mode) => {
    const result = timeTraining(mode, torchCommand(mode), peerJob, options);
    return result instanceof Miss ? result.of(mode) : result;
  });
  return {
    rows: rowsOf(name, ours, peers),
    notes: notesOf(name, ours),
    details: { settings: job.settings, work: workOf(job), peerWork: workOf(peerJob), dragoman: ours, pytorch: peers },
  };
}
