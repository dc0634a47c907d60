/** A worker thread of a `ThreadPool`. It answers each job in turn. */
import { parentPort } from "node:worker_threads";
import { type JobName, Jobs, runJob } from "./jobs.ts";

const jobs = new Jobs();
parentPort?.on("message", ([name, args]: [JobName, unknown[]]) => parentPort?.postMessage(runJob(jobs, name, args)));
