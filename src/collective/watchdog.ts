/**
 * MPI and NCCL wait for ever on a rank that is cut off, and a short time limit on their calls would not do: preparing a
 * corpus or one step may rightly take long. So a thread in each rank exchanges a heartbeat, whatever the main one does.
 */
import { once } from "node:events";
import { received } from "../backends/koffi.ts";
import { DragomanError } from "../base/errors.ts";
import { startWorker } from "../base/threads.ts";
import type { Launch } from "./launcher.ts";
import type { MpiLibrary } from "./mpi-library.ts";

const DEFAULT_PATIENCE_SECONDS = 60;

/** What the main thread is doing. Only the watchdog sets `released`, once every rank is exiting. */
export const STATES = { starting: 0, idle: 1, training: 2, broken: 3, exiting: 4, released: 5, ended: 6 } as const;

export interface Watch extends Pick<Launch, "rank" | "size"> {
  readonly path: string;
  readonly patienceSeconds: number;
  /** One of the states, and a count that is odd while the main thread waits for a GPU. */
  readonly state: Int32Array;
  /** Set when the rank has started. */
  readonly communicator: Float64Array;
}

function patienceIn({ DRAGOMAN_RANK_TIMEOUT: given }: NodeJS.ProcessEnv): number {
  const seconds = given ? Number(given) : DEFAULT_PATIENCE_SECONDS;
  if (!(seconds >= 2)) throw new DragomanError(`DRAGOMAN_RANK_TIMEOUT is "${given}". Give 2 or more seconds.`);
  return seconds;
}

export class Watchdog {
  /** Its thread has started and sleeps. Until then it reads the environment, which MPI changes as it starts. */
  readonly ready: Promise<void>;
  private readonly state = new Int32Array(new SharedArrayBuffer(8));
  private readonly communicator = new Float64Array(new SharedArrayBuffer(8));

  /** Made before MPI starts, which also waits for every rank. */
  constructor(
    private readonly library: MpiLibrary,
    { rank, size }: Launch,
  ) {
    const { state, communicator } = this;
    const watch: Watch = {
      path: library.path,
      rank,
      size,
      patienceSeconds: patienceIn(process.env),
      state,
      communicator,
    };
    const worker = startWorker("heartbeat", import.meta.url, { workerData: watch });
    this.ready = once(worker, "message").then(() => worker.unref());
  }

  /** MPI has started, and is ended when the process exits. */
  startBeating(): void {
    const { calls, constants } = this.library;
    this.communicator[0] = received((out) => calls.MPI_Comm_dup(constants.COMM_WORLD, out));
    this.enter("idle");
    process.on("exit", () => {
      // In the middle of a run the others wait for this rank, and leaving without a word is what ends them.
      if (Atomics.load(this.state, 0) !== STATES.idle) return;
      this.enter("exiting");
      const { exiting } = STATES;
      while (Atomics.load(this.state, 0) === exiting) Atomics.wait(this.state, 0, exiting);
      calls.MPI_Finalize();
      this.enter("ended");
    });
  }

  /** A rank is `broken` when it has left a run without the others knowing. They are then told. */
  enter(state: Exclude<keyof typeof STATES, "starting" | "released">): void {
    Atomics.store(this.state, 0, STATES[state]);
    Atomics.notify(this.state, 0);
  }

  /** NCCL may use other links than the heartbeat does, so work on a GPU gets a generous time limit as well. */
  waitsForGpu(waits: boolean): void {
    const count = Atomics.load(this.state, 1);
    Atomics.store(this.state, 1, (count | 1) + (waits ? 2 : 1));
  }
}
