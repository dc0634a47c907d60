/** The watchdog's thread. Each beat is a sum in which every rank says whether it has left. */

import { writeSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import { received } from "../backends/koffi.ts";
import { messageOf } from "../base/errors.ts";
import { isComplete, loadMpiLibrary } from "./mpi-library.ts";
import { STATES, type Watch } from "./watchdog.ts";

const BEAT_MILLISECONDS = 500;
const POLL_MILLISECONDS = 20;
/** Starting, and one step on a GPU, may take this many times the patience. */
const SLOW_FACTOR = 10;

const { path, communicator, rank, size, patienceSeconds, state }: Watch = workerData;
const library = await loadMpiLibrary([path]);
const { koffi, calls, constants } = library;
/** MPI writes here after the call has returned, so it is not JavaScript's memory. */
const memory = koffi.alloc("float", size);
const hasLeft = new Float32Array(koffi.view(memory, 4 * size));

const now = (): number => Atomics.load(state, 0);

/** The main thread may be stuck in C, so the process ends from here. Every write to a run is atomic. */
function endProcess(cause: string): void {
  writeSync(
    2,
    `error: Rank ${rank} is stopping: ${cause}. The last checkpoint is whole, and the same command resumes.\n`,
  );
  koffi.load(null).func("void _exit(int)")(1);
}

function beat(seconds: number): void {
  hasLeft.fill(0)[rank] = Number(now() >= STATES.broken);
  const { IN_PLACE, FLOAT, SUM } = constants;
  const request = received((out) => calls.MPI_Iallreduce(IN_PLACE, memory, size, FLOAT, SUM, communicator[0], out));
  // Polls are counted instead of time, so that a job that was suspended as a whole goes on.
  for (let polls = 0; !isComplete(library, request); polls++) {
    if (polls * POLL_MILLISECONDS > 1000 * seconds) {
      endProcess(`another rank has not answered for ${seconds} s, so it has died or is cut off`);
    }
    Atomics.wait(state, 0, now(), POLL_MILLISECONDS);
  }
}

const slowSeconds = SLOW_FACTOR * patienceSeconds;
parentPort?.postMessage("ready");
if (Atomics.wait(state, 0, STATES.starting, 1000 * slowSeconds) === "timed-out") {
  endProcess(`another rank has not started within ${slowSeconds} s`);
}

try {
  // On a busy host, MPI may still be starting in the others.
  beat(slowSeconds);
  // At the end of a run one rank may leave a moment before another.
  for (let beatsAlone = 0, beatsWaiting = 0, lastWait = 0; ; ) {
    beat(patienceSeconds);
    const wait = Atomics.load(state, 1);
    [beatsWaiting, lastWait] = [wait === lastWait && wait % 2 !== 0 ? beatsWaiting + 1 : 0, wait];
    if (beatsWaiting * BEAT_MILLISECONDS > 1000 * slowSeconds) {
      endProcess(`a step on its GPU has taken ${slowSeconds} s, so a link between GPUs may be cut`);
    }
    if (hasLeft.every((left) => left > 0)) break;
    const leaver = hasLeft.findIndex((left) => left > 0);
    beatsAlone = leaver >= 0 && now() === STATES.training ? beatsAlone + 1 : 0;
    if (beatsAlone * BEAT_MILLISECONDS > 1000 * patienceSeconds) endProcess(`rank ${leaver} has left the run`);
    if (now() !== STATES.exiting) Atomics.wait(state, 0, now(), BEAT_MILLISECONDS);
  }
  const isExiting = now() === STATES.exiting;
  Atomics.store(state, 0, STATES.released);
  Atomics.notify(state, 0);
  // MPI_Finalize waits for every rank, and one that is broken never calls it.
  if (isExiting && Atomics.wait(state, 0, STATES.released, 1000 * patienceSeconds) === "timed-out") {
    endProcess(`MPI has not ended within ${patienceSeconds} s`);
  }
} catch (error) {
  endProcess(messageOf(error).replace(/;.*/, ""));
}
