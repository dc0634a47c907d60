/** Sums over GPUs through NCCL, on a stream of their own, so that they run beside the backward pass. */
import { loadKoffi, received } from "../koffi.ts";
import type { Matrix } from "../matrix.ts";
import { CONSTANTS, NCCL_FUNCTIONS } from "./api.ts";
import type { Card } from "./card.ts";
import { bindCalls, type Calls } from "./library.ts";
import { findLibrary } from "./load.ts";

export type NcclCalls = Calls<typeof NCCL_FUNCTIONS>;

/** A failure's message is a clause: cause, then remedy. */
export async function loadNccl(): Promise<NcclCalls> {
  const koffi = await loadKoffi();
  const remedy = "run `pip install nvidia-nccl-cu13` (or -cu12), or name its folder in DRAGOMAN_CUDA_PATH";
  const [library] = findLibrary(koffi, ["libnccl.so.2"], remedy);
  try {
    koffi.struct("ncclUniqueId", { bytes: koffi.array("uint8_t", CONSTANTS.NCCL_UNIQUE_ID_BYTES, "Typed") });
  } catch {
    // An earlier run in this process has declared it.
  }
  return bindCalls(library, NCCL_FUNCTIONS, library.func("const char* ncclGetErrorString(int)"));
}

/** One rank makes it, and all join with it. */
export function newNcclId(nccl: NcclCalls): Uint8Array {
  const id = new Uint8Array(CONSTANTS.NCCL_UNIQUE_ID_BYTES);
  nccl.ncclGetUniqueId(id);
  return id;
}

export class NcclSums {
  readonly transport: string;
  /** A smaller message would not fill a link. */
  readonly bucketNumbers: number = 2 ** 22;
  private readonly communicator: number;
  private readonly stream: number;
  /** A wait is for the event as it was last recorded, so one serves every sum. */
  private readonly event: number;

  /** Waits for all ranks. */
  constructor(
    private readonly card: Card,
    private readonly nccl: NcclCalls,
    id: Uint8Array,
    readonly rank: number,
    readonly size: number,
  ) {
    const version = received((out) => nccl.ncclGetVersion(out)); // 22703 for 2.27.3
    this.transport = `NCCL ${Math.floor(version / 10_000)}.${Math.floor(version / 100) % 100}`;
    this.stream = card.newStream();
    this.event = card.newEvent();
    // Unlike destroying it, aborting never waits for a rank that has gone, and it ends the sums that do.
    this.communicator = card.ownBlocker(
      (out) => nccl.ncclCommInitRank(out, size, { bytes: id }, rank),
      nccl.ncclCommAbort,
    );
  }

  startSum({ address, columns }: Matrix): void {
    const { ncclFloat32, ncclSum } = CONSTANTS;
    this.order(this.card.stream, this.stream);
    this.nccl.ncclAllReduce(address, address, columns, ncclFloat32, ncclSum, this.communicator, this.stream);
  }

  finishSums(): void {
    this.order(this.stream, this.card.stream);
  }

  /** The second stream waits for what the first has queued. The host does not. */
  private order(first: number, second: number): void {
    this.card.driver.cuEventRecord(this.event, first);
    this.card.driver.cuStreamWaitEvent(second, this.event, 0);
  }
}
