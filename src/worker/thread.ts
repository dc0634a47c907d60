import { DragomanError } from "../base/errors.ts";
import type { FromWorker, ToWorker } from "./messages.ts";

/** A worker, as a platform provides it. */
export interface Thread {
  readonly port: { postMessage(message: ToWorker): void };
  /** Whether the worker keeps the program from ending. */
  hold(held: boolean): void;
  stop(): Promise<void>;
}

export type StartThread = (onMessage: (message: FromWorker) => void, onEnd: (cause: unknown) => void) => Thread;

export class WorkerStopped extends DragomanError {
  constructor(cause: unknown) {
    super("The worker that runs the model stopped. Try again: the next call starts a new one.", { cause });
  }
}
