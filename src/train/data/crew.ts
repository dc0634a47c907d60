import { giveWay } from "../../pacing.ts";
import { startWorker } from "../../threads.ts";
import { type JobName, Jobs, runJob } from "./jobs.ts";

/** Jobs that wait for each thread, so that none runs dry while the main one is busy. */
const JOBS_AHEAD = 4;

/** A thread that does jobs in the order in which it gets them. */
export interface Member {
  do<Name extends JobName>(name: Name, ...args: Parameters<Jobs[Name]>): Promise<ReturnType<Jobs[Name]>>;
  stop(): Promise<unknown>;
}

function thisThread(): Member {
  const jobs = new Jobs();
  return { do: async (name, ...args) => runJob(jobs, name, args) as never, stop: async () => {} };
}

function otherThread(): Member {
  const worker = startWorker("worker", import.meta.url);
  const waiting: { resolve: (result: never) => void; reject: (error: unknown) => void }[] = [];
  let failure: unknown;
  worker.on("message", (result) => waiting.shift()?.resolve(result as never));
  worker.on("error", (error) => {
    failure = error;
    for (const { reject } of waiting.splice(0)) reject(error);
  });
  return {
    do: (name, ...args) =>
      new Promise((resolve, reject) => {
        if (failure) return reject(failure);
        waiting.push({ resolve, reject });
        worker.postMessage([name, args]);
      }),
    stop: () => worker.terminate(),
  };
}

/** Threads that share the blocks of a text. A crew of one is the calling thread. */
export class Crew {
  readonly members: readonly Member[];

  constructor(
    threads: number,
    private readonly signal?: AbortSignal,
  ) {
    this.members = threads > 1 ? Array.from({ length: threads }, otherThread) : [thisThread()];
  }

  /** The results of jobs 0 up to `count`, in that order. Only a few are under way at a time, which bounds memory. */
  async *results<Result>(
    count: number,
    start: (member: Member, job: number) => Promise<Result>,
  ): AsyncGenerator<Result> {
    const { members } = this;
    const underWay: Promise<Result>[] = [];
    for (let done = 0; done < count; done++) {
      for (let job = done + underWay.length; job < count && underWay.length < JOBS_AHEAD * members.length; job++) {
        const result = start(members[job % members.length], job);
        result.catch(() => {}); // it is reported when its turn comes
        underWay.push(result);
      }
      yield await underWay.splice(0, 1)[0];
      await giveWay(this.signal);
    }
  }

  async stop(): Promise<void> {
    await Promise.all(this.members.map((member) => member.stop()));
  }
}
