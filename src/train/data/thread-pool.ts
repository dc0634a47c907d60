import { giveWay } from "../../base/pacing.ts";
import { startWorker } from "../../base/threads.ts";
import { type JobName, Jobs, runJob } from "./jobs.ts";

/** Jobs that wait for each thread, so that none runs dry while the main one is busy. */
const JOBS_AHEAD = 4;

/** A thread that does jobs in the order in which it gets them. */
export interface JobThread {
  do<Name extends JobName>(name: Name, ...args: Parameters<Jobs[Name]>): Promise<ReturnType<Jobs[Name]>>;
  stop(): Promise<unknown>;
}

function thisThread(): JobThread {
  const jobs = new Jobs();
  return { do: async (name, ...args) => runJob(jobs, name, args) as never, stop: async () => {} };
}

function otherThread(): JobThread {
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

/** Threads that share the blocks of a text. A pool of one is the calling thread. */
export class ThreadPool {
  readonly threads: readonly JobThread[];

  constructor(
    count: number,
    private readonly signal?: AbortSignal,
  ) {
    this.threads = count > 1 ? Array.from({ length: count }, otherThread) : [thisThread()];
  }

  /** The results of jobs 0 up to `count`, in that order. Only a few are under way at a time, which bounds memory. */
  async *results<Result>(
    count: number,
    start: (thread: JobThread, job: number) => Promise<Result>,
  ): AsyncGenerator<Result> {
    const { threads } = this;
    const underWay: Promise<Result>[] = [];
    for (let done = 0; done < count; done++) {
      for (let job = done + underWay.length; job < count && underWay.length < JOBS_AHEAD * threads.length; job++) {
        const result = start(threads[job % threads.length], job);
        result.catch(() => {}); // it is reported when its turn comes
        underWay.push(result);
      }
      yield await underWay.splice(0, 1)[0];
      await giveWay(this.signal);
    }
  }

  async stop(): Promise<void> {
    await Promise.all(this.threads.map((thread) => thread.stop()));
  }
}
