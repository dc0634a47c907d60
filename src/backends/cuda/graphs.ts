import { received } from "../koffi.ts";
import { CONSTANTS } from "./api.ts";
import type { Card } from "./card.ts";
import { CudaError } from "./library.ts";
import type { Transfers } from "./transfers.ts";

/** Batches come in a handful of shapes. Past these limits, the rest are queued kernel by kernel. */
const MOST_GRAPHS = 64;
const MOST_REMEMBERED = 256;
const MOST_HELD_VALUES = 8192;

/** Launches that are being gathered, not queued. */
interface Gathering {
  readonly launches: (() => void)[];
  /** Everything that those launches are given. */
  readonly script: number[];
  readonly held: number[];
}

/**
 * Queueing a small model's kernels takes longer than running them, and a CUDA graph queues hundreds in one call.
 * A graph is replayed only for launches whose every argument is as it was, so it can never be stale. The few values
 * that differ from step to step are held in device memory, where the kernels look them up.
 */
export class Graphs {
  private readonly heldAddress: number;
  private readonly graphs = new Map<string, number>();
  private readonly seenOnce = new Set<string>();
  /** The card's count when the graphs were made. */
  private frees = 0;
  private canCapture = true;
  private gathering?: Gathering;

  constructor(
    private readonly card: Card,
    private readonly transfers: Transfers,
    private readonly notify: (message: string) => void,
  ) {
    this.heldAddress = card.allocate(4 * MOST_HELD_VALUES);
  }

  /** Where the kernel about to be added can read these bits, or 0 if it should be given them directly. */
  hold(bits: number): number {
    const held = this.gathering?.held;
    return held && held.length < MOST_HELD_VALUES ? this.heldAddress + 4 * (held.push(bits) - 1) : 0;
  }

  add(kernel: readonly number[], argument: readonly number[], launch: () => void): void {
    if (this.gathering) {
      this.gathering.script.push(...kernel, ...argument);
      this.gathering.launches.push(launch);
    } else {
      launch();
    }
  }

  /** Gathers the launches that `work` adds, and queues them together. If it throws, none is queued. */
  gather(work: () => void): void {
    this.gathering = { launches: [], script: [], held: [] };
    try {
      work();
    } catch (error) {
      this.gathering = undefined;
      throw error;
    }
    const gathered = this.stopGathering();
    if (!gathered) return;
    const graph = this.graphOf(gathered);
    if (graph) this.card.driver.cuGraphLaunch(graph, this.card.stream);
    else for (const launch of gathered.launches) launch();
  }

  /** Queues what has been gathered, for a caller that is about to overwrite memory which those launches read. */
  flush(): void {
    for (const launch of this.stopGathering()?.launches ?? []) launch();
  }

  private stopGathering(): Gathering | undefined {
    const { gathering } = this;
    this.gathering = undefined;
    if (gathering) this.transfers.upload(this.heldAddress, Int32Array.from(gathering.held));
    return gathering;
  }

  /** Not at the first sight: most shapes of a validation never come again, and kernels are best loaded outside a capture. */
  private graphOf({ script, launches }: Gathering): number | undefined {
    const key = Buffer.from(new Uint32Array(script).buffer).toString("latin1");
    if (this.frees !== this.card.frees) this.forget();
    if (this.seenOnce.delete(key) && this.graphs.size < MOST_GRAPHS && this.canCapture) {
      try {
        this.graphs.set(key, this.capture(launches));
      } catch (error) {
        if (!(error instanceof CudaError)) throw error;
        // None of the launches has run. If the fault is theirs and not the capture's, it comes up again when they do.
        this.canCapture = false;
        this.notify(`Training without CUDA graphs, which is slower for small models: ${error.message}`);
      }
    }
    const graph = this.graphs.get(key);
    if (graph === undefined) {
      if (this.seenOnce.size === MOST_REMEMBERED) this.seenOnce.clear();
      this.seenOnce.add(key);
    }
    return graph;
  }

  /** Memory that is freed takes its addresses with it, and graphs that use them would only take up places. */
  private forget(): void {
    for (const graph of this.graphs.values()) this.card.destroy(graph);
    this.graphs.clear();
    this.frees = this.card.frees;
  }

  private capture(launches: readonly (() => void)[]): number {
    const { driver, stream } = this.card;
    let graph: number;
    driver.cuStreamBeginCapture_v2(stream, CONSTANTS.CU_STREAM_CAPTURE_MODE_RELAXED);
    try {
      for (const launch of launches) launch();
    } finally {
      graph = received((out) => driver.cuStreamEndCapture(stream, out));
    }
    try {
      return this.card.own((out) => driver.cuGraphInstantiateWithFlags(out, graph, 0), driver.cuGraphExecDestroy);
    } finally {
      driver.cuGraphDestroy(graph);
    }
  }
}
