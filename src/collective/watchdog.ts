/**
 * MPI and NCCL wait for ever on a rank that is cut off, and a time limit on their calls would not do: preparing a
 * corpus or one step may rightly take long. So a thread in each rank exchanges a heartbeat, whatever the main one does.
 */
import { DragomanError } from "../errors.ts";
import { startWorker } from "../threads.ts";
import { type MpiLibrary, written } from "./mpi-library.ts";

const DEFAULT_PATIENCE_SECONDS = 60;

/** What the main thread is doing. Only the watchdog sets `released`, once every rank is exiting. */
export const STATES = { idle: 0, training: 1, broken: 2, exiting: 3, released: 4 } as const;

export interface Watch {
  readonly path: string;
  readonly communicator: number;
  readonly rank: number;
  readonly size: number;
  readonly patienceSeconds: number;
  /** Holds one of the states. */
  readonly state: Int32Array;
}

export class Watchdog {
  private readonly state = new Int32Array(new SharedArrayBuffer(4));

  constructor({ path, calls, constants }: MpiLibrary, rank: number, size: number, patienceSeconds: number) {
    const communicator = written((out) => calls.MPI_Comm_dup(constants.COMM_WORLD, out));
    const watch: Watch = { path, communicator, rank, size, patienceSeconds, state: this.state };
    startWorker("heartbeat", import.meta.url, { workerData: watch }).unref();
    process.on("exit", () => {
      // In the middle of a run the others wait for this rank, and leaving without a word is what ends them.
      if (Atomics.load(this.state, 0) !== STATES.idle) return;
      this.enter("exiting");
      const { exiting } = STATES;
      while (Atomics.load(this.state, 0) === exiting) Atomics.wait(this.state, 0, exiting);
      calls.MPI_Finalize();
    });
  }

  static patienceIn({ DRAGOMAN_RANK_TIMEOUT: given }: NodeJS.ProcessEnv): number {
    const seconds = given ? Number(given) : DEFAULT_PATIENCE_SECONDS;
    if (!(seconds >= 2)) throw new DragomanError(`DRAGOMAN_RANK_TIMEOUT is "${given}". Give 2 or more seconds.`);
    return seconds;
  }

  /** A rank is `broken` when it has left a run without the others knowing. They are then told. */
  enter(state: Exclude<keyof typeof STATES, "released">): void {
    Atomics.store(this.state, 0, STATES[state]);
    Atomics.notify(this.state, 0);
  }
}
