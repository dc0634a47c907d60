import { existsSync } from "node:fs";
import { extname } from "node:path";
import { Worker } from "node:worker_threads";
import { giveWay } from "../../pacing.ts";
import { type JobName, Jobs, runJob } from "./jobs.ts";

const WORKER_FILE = new URL(`worker${extname(import.meta.url)}`, import.meta.url);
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

function startWorker(): Worker {
  // Some of a process's flags, such as --input-type, would keep a worker from starting.
  if (!WORKER_FILE.pathname.endsWith(".ts")) return new Worker(WORKER_FILE, { execArgv: [] });
  // Run from its sources, as in the tests. No loader of TypeScript carries over to a worker.
  const start = `import("tsx/esm/api").then((tsx) => (tsx.register(), import(${JSON.stringify(WORKER_FILE.href)})))`;
  return new Worker(start, { eval: true, execArgv: [] });
}

function otherThread(): Member {
  const worker = startWorker();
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
    // A bundler leaves the worker's file behind.
    this.members =
      threads > 1 && existsSync(WORKER_FILE) ? Array.from({ length: threads }, otherThread) : [thisThread()];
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
