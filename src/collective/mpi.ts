import { setTimeout as sleep } from "node:timers/promises";
import { deserialize, serialize } from "node:v8";
import { received } from "../backends/koffi.ts";
import { DragomanError } from "../base/errors.ts";
import type { Launch } from "./launcher.ts";
import { isComplete, loadMpiLibrary, type MpiLibrary, THREAD_MULTIPLE } from "./mpi-library.ts";
import { Watchdog } from "./watchdog.ts";

/** Longer than the usual gap between two steps. */
const SPINNING_MILLISECONDS = 20;

/**
 * These libraries rewrite the C library's `madvise`, `munmap` and `brk` in place, which crashes any of Node's threads
 * that is inside one. UCX also tries its hook by moving the heap's end up and down, and where V8's code lies just above
 * the heap only the second move succeeds, which frees a page in use.
 */
const WITHOUT_MEMORY_HOOKS = { UCX_MEM_EVENTS: "n", OMPI_MCA_memory: "^patcher", FI_MR_CACHE_MONITOR: "disabled" };

/** MPI can be started once in a process. */
let started: Promise<Mpi> | undefined;

/** All the ranks of a launch, for what they exchange between hosts' memories. Its calls block, so a watchdog runs. */
export class Mpi {
  private constructor(
    private readonly library: MpiLibrary,
    readonly rank: number,
    readonly size: number,
    readonly watchdog: Watchdog,
  ) {}

  static of(launch: Launch): Promise<Mpi> {
    started ??= Mpi.start(launch);
    return started;
  }

  private static async start(launch: Launch): Promise<Mpi> {
    for (const [name, value] of Object.entries(WITHOUT_MEMORY_HOOKS)) process.env[name] ??= value;
    const library = await loadMpiLibrary(launch.libraries);
    const { calls, constants, name } = library;
    const watchdog = new Watchdog(library, launch);
    await watchdog.ready;
    const threading = received((provided) => calls.MPI_Init_thread(null, null, THREAD_MULTIPLE, provided));
    calls.MPI_Comm_set_errhandler(constants.COMM_WORLD, constants.ERRORS_RETURN);
    const rank = received((out) => calls.MPI_Comm_rank(constants.COMM_WORLD, out));
    const size = received((out) => calls.MPI_Comm_size(constants.COMM_WORLD, out));
    if (size !== launch.size) {
      throw new DragomanError(
        `The launcher started ${launch.size} ranks, but ${name} sees ${size}. Name the launcher's own MPI library in ` +
          "DRAGOMAN_MPI, or give srun --mpi=pmix for Open MPI and --mpi=pmi2 for MPICH.",
      );
    }
    if (threading !== THREAD_MULTIPLE)
      throw new DragomanError(`This ${name} lacks MPI_THREAD_MULTIPLE. Use a build that has it.`);
    watchdog.startBeating();
    return new Mpi(library, rank, size, watchdog);
  }

  get name(): string {
    return this.library.name;
  }

  /** Waits for all ranks. Unlike the other calls, it soon leaves the core and the event loop to others. */
  async meet(): Promise<void> {
    const { calls, constants } = this.library;
    const request = received((out) => calls.MPI_Ibarrier(constants.COMM_WORLD, out));
    const since = performance.now();
    while (!isComplete(this.library, request)) if (performance.now() - since > SPINNING_MILLISECONDS) await sleep(2);
  }

  /** In place. */
  sum(numbers: Float32Array): void {
    const { IN_PLACE, FLOAT, SUM, COMM_WORLD } = this.library.constants;
    this.library.calls.MPI_Allreduce(IN_PLACE, numbers, numbers.length, FLOAT, SUM, COMM_WORLD);
  }

  /** Overwrites the array with the sender's. */
  broadcast(array: ArrayBufferView, sender = 0): void {
    const { BYTE, COMM_WORLD } = this.library.constants;
    this.library.calls.MPI_Bcast(array, array.byteLength, BYTE, sender, COMM_WORLD);
  }

  /** The sender's value. The others' is ignored. */
  share<Value>(value: Value | undefined, sender = 0): Value {
    const own = this.rank === sender ? serialize(value) : undefined;
    const length = Float64Array.of(own?.length ?? 0);
    this.broadcast(length, sender);
    const bytes = own ?? Buffer.alloc(length[0]);
    this.broadcast(bytes, sender);
    return deserialize(bytes);
  }

  /** Every rank's value, in order. */
  gather<Value>(value: Value): Value[] {
    return Array.from({ length: this.size }, (_, sender) => this.share(value, sender));
  }
}
