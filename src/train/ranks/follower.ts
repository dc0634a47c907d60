import { giveWay } from "../../base/pacing.ts";
import { Learner, type StepResult } from "../step/learner.ts";
import { objectiveFor } from "../step/objective.ts";
import { type Group, ToldByRankZero } from "./group.ts";
import { exchange, type LeaderMessage, shareState, unpackBatch } from "./messages.ts";

type Ending<Result> = Extract<LeaderMessage<Result>, { kind: "end" | "stop" }>;

async function takeSteps<Result>(
  { mpi, backend, collective, inStep }: Group,
  signal?: AbortSignal,
): Promise<Ending<Result>> {
  let learner: Learner | undefined;
  let unread: (() => StepResult) | undefined;
  for (;;) {
    await giveWay();
    const { message } = await exchange<Result>(mpi, undefined, signal?.aborted ?? false);
    if (message.kind === "end" || message.kind === "stop") return message;
    if (message.kind === "start") {
      learner = new Learner(backend, message.settings, { objective: objectiveFor(message.settings), collective });
      shareState(mpi, learner);
    } else {
      inStep(true);
      const queued = await learner?.queueStep(unpackBatch(message.batch), message.step, message.rate);
      unread?.(); // keeps a GPU one step ahead, and no more
      unread = queued;
      inStep(false);
    }
  }
}

/** The side of every other rank. It ends as rank 0 does. */
export async function follow<Result>(group: Group, signal?: AbortSignal): Promise<Result> {
  const ending = await takeSteps<Result>(group, signal).catch((error: unknown) => {
    group.leave("broken");
    throw error;
  });
  group.leave("idle");
  if (ending.kind === "end") return ending.result;
  throw ending.aborted && signal?.aborted ? signal.reason : new ToldByRankZero(ending.message);
}
