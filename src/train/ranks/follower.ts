import { giveWay } from "../../pacing.ts";
import { Learner, type StepResult } from "../learner.ts";
import { type Group, ToldByRankZero } from "./group.ts";
import { exchange, type Order, shareState, unpackBatch } from "./orders.ts";

type Ending<Result> = Extract<Order<Result>, { kind: "end" | "stop" }>;

async function obey<Result>(
  { mpi, backend, collective, inStep }: Group,
  signal?: AbortSignal,
): Promise<Ending<Result>> {
  let learner: Learner | undefined;
  let unread: (() => StepResult) | undefined;
  for (;;) {
    await giveWay();
    const { order } = await exchange<Result>(mpi, undefined, signal?.aborted ?? false);
    if (order.kind === "end" || order.kind === "stop") return order;
    if (order.kind === "start") {
      learner = new Learner(backend, order.settings, undefined, collective);
      shareState(mpi, learner);
    } else {
      inStep(true);
      const queued = await learner?.queueStep(unpackBatch(order.batch), order.step, order.rate);
      unread?.(); // keeps a GPU one step ahead, and no more
      unread = queued;
      inStep(false);
    }
  }
}

/** The side of every other rank. It ends as rank 0 does. */
export async function follow<Result>(group: Group, signal?: AbortSignal): Promise<Result> {
  const ending = await obey<Result>(group, signal).catch((error: unknown) => {
    group.leave("broken");
    throw error;
  });
  group.leave("idle");
  if (ending.kind === "end") return ending.result;
  throw ending.aborted && signal?.aborted ? signal.reason : new ToldByRankZero(ending.message);
}
