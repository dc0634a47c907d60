import { OutOfMemory } from "../backend.ts";
import { received } from "../koffi.ts";
import { CONSTANTS } from "./api.ts";
import type { Identity } from "./identity.ts";
import { hasStatus } from "./library.ts";
import type { Driver } from "./load.ts";

/** Kernels, cuBLASLt's too, take memory when first used. A batch can be split if it finds none, but they cannot. */
const spareBytesOf = (totalBytes: number): number => Math.min(256 * 2 ** 20, Math.floor(totalBytes / 32));

/** A GPU, with one stream on which all kernels' work is queued in order. It owns every handle made on it. */
export class Card {
  readonly stream: number;
  /** How often memory has been freed. */
  frees = 0;
  private readonly allocations = new Set<number>();
  private readonly cleanUps = new Map<number, () => void>();
  private readonly blockers: number[] = [];
  private closed = false;
  /** CUDA's libraries can crash at exit if their handles are still open. A worker thread has this event too. */
  private readonly closeOnExit = (): void => this.close();

  constructor(
    readonly driver: Driver,
    readonly identity: Identity,
  ) {
    const { device } = identity;
    const context = this.own(
      (out) => driver.cuDevicePrimaryCtxRetain(out, device),
      () => driver.cuDevicePrimaryCtxRelease_v2(device),
    );
    try {
      driver.cuCtxSetCurrent(context);
      this.stream = this.newStream();
    } catch (error) {
      this.destroy(context);
      throw error;
    }
    process.on("exit", this.closeOnExit);
  }

  /** Makes a handle that is destroyed when the card is closed, the newest first. */
  own(create: (out: [number]) => void, destroy: (handle: number) => void): number {
    const handle = received(create);
    this.cleanUps.set(handle, () => destroy(handle));
    return handle;
  }

  /** The same, for a handle whose work may never end. Closing destroys it before waiting for the stream. */
  ownBlocker(create: (out: [number]) => void, destroy: (handle: number) => void): number {
    const handle = this.own(create, destroy);
    this.blockers.push(handle);
    return handle;
  }

  /** Destroys one of those handles early. */
  destroy(handle: number): void {
    const cleanUp = this.cleanUps.get(handle);
    this.cleanUps.delete(handle);
    cleanUp?.();
  }

  newStream(): number {
    const { driver } = this;
    return this.own((out) => driver.cuStreamCreate(out, CONSTANTS.CU_STREAM_NON_BLOCKING), driver.cuStreamDestroy_v2);
  }

  newEvent(): number {
    const { driver } = this;
    return this.own((out) => driver.cuEventCreate(out, CONSTANTS.CU_EVENT_DISABLE_TIMING), driver.cuEventDestroy_v2);
  }

  /** Of the whole card, whoever uses the rest. */
  memory(): { freeBytes: number; totalBytes: number } {
    const total: [number] = [0];
    return { freeBytes: received((free) => this.driver.cuMemGetInfo_v2(free, total)), totalBytes: total[0] };
  }

  allocate(bytes: number): number {
    this.checkOpen();
    const { freeBytes, totalBytes } = this.memory();
    const withSpare = bytes + spareBytesOf(totalBytes);
    // On Windows and WSL the driver would go on into the host's memory, at a fraction of the speed.
    if (withSpare > freeBytes && !this.identity.sharesHostMemory) throw new OutOfMemory(bytes);
    try {
      // Only trying tells: a GPU that shares the host's memory can have more than it calls free.
      if (withSpare > freeBytes) this.driver.cuMemFree_v2(received((out) => this.driver.cuMemAlloc_v2(out, withSpare)));
      const address = received((out) => this.driver.cuMemAlloc_v2(out, Math.max(bytes, 1)));
      this.allocations.add(address);
      return address;
    } catch (error) {
      throw hasStatus(error, CONSTANTS.CUDA_ERROR_OUT_OF_MEMORY) ? new OutOfMemory(bytes) : error;
    }
  }

  free(address: number): void {
    if (!this.allocations.delete(address)) return;
    this.synchronize(); // queued work may still use it
    this.driver.cuMemFree_v2(address);
    this.frees++;
  }

  /** Waits for all queued work. A fault in a kernel surfaces here. */
  synchronize(): void {
    this.driver.cuStreamSynchronize(this.stream);
  }

  checkOpen(): void {
    if (this.closed) throw new Error("The backend has been disposed of");
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    process.off("exit", this.closeOnExit);
    const frees = [...this.allocations].map((address) => () => this.driver.cuMemFree_v2(address));
    this.allocations.clear();
    const destroying = (handles: number[]): (() => void)[] => handles.map((handle) => () => this.destroy(handle));
    const others = destroying([...this.cleanUps.keys()].reverse());
    for (const cleanUp of [...destroying(this.blockers), () => this.synchronize(), ...frees, ...others]) {
      try {
        cleanUp();
      } catch {
        // After a kernel's fault every call fails alike. That fault has been thrown, and must not be replaced.
      }
    }
  }
}
