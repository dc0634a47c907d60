import type { Koffi } from "../koffi.ts";
import type { Elements } from "../matrix.ts";
import type { Card } from "./card.ts";

const HALF_BYTES = 4 * 2 ** 20;
const LATER_SLOTS = 32;
const LATER_BYTES = 256;

const bytesIn = (array: Elements): Uint8Array => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

/**
 * Copies between the host and the card. The driver queues a copy only from page-locked memory, and otherwise may wait
 * for the card, so everything passes through such memory: [upload half 0, upload half 1, download, small slots].
 */
export class Transfers {
  private readonly address: number;
  private readonly pinned: Uint8Array;
  /** Each is reached when the card has read all of its half. */
  private readonly halfRead: readonly number[];
  private readonly slotFilled: readonly number[];
  private half = 0;
  private used = 0;
  private nextSlot = 0;

  constructor(
    private readonly card: Card,
    koffi: Koffi,
  ) {
    const bytes = 3 * HALF_BYTES + LATER_SLOTS * LATER_BYTES;
    this.address = card.own((out) => card.driver.cuMemAllocHost_v2(out, bytes), card.driver.cuMemFreeHost);
    this.pinned = new Uint8Array(koffi.view(BigInt(this.address), bytes));
    this.halfRead = [card.newEvent(), card.newEvent()];
    this.slotFilled = Array.from({ length: LATER_SLOTS }, () => card.newEvent());
  }

  /** Returns before the card has the numbers, but `from` may be changed at once. */
  upload(address: number, from: Elements): void {
    const { driver, stream } = this.card;
    this.card.checkOpen();
    for (let done = 0; done < from.byteLength; done += HALF_BYTES) {
      const piece = bytesIn(from).subarray(done, done + HALF_BYTES);
      if (this.used + piece.length > HALF_BYTES) {
        driver.cuEventRecord(this.halfRead[this.half], stream);
        this.half = 1 - this.half;
        this.used = 0;
        driver.cuEventSynchronize(this.halfRead[this.half]); // at once, if it was never recorded
      }
      const offset = this.half * HALF_BYTES + this.used;
      this.pinned.set(piece, offset);
      driver.cuMemcpyHtoDAsync_v2(address + done, this.address + offset, piece.length, stream);
      this.used += Math.ceil(piece.length / 16) * 16;
    }
  }

  download(address: number, into: Elements): void {
    const { driver, stream } = this.card;
    this.card.checkOpen();
    const offset = 2 * HALF_BYTES;
    for (let done = 0; done < into.byteLength; done += HALF_BYTES) {
      const bytes = Math.min(HALF_BYTES, into.byteLength - done);
      driver.cuMemcpyDtoHAsync_v2(this.address + offset, address + done, bytes, stream);
      this.card.synchronize();
      bytesIn(into).set(this.pinned.subarray(offset, offset + bytes), done);
    }
  }

  downloadLater(address: number, into: Elements): () => void {
    const { driver, stream } = this.card;
    this.card.checkOpen();
    if (into.byteLength > LATER_BYTES) throw new RangeError(`At most ${LATER_BYTES} bytes can be downloaded later`);
    const ticket = this.nextSlot++;
    const slot = ticket % LATER_SLOTS;
    const offset = 3 * HALF_BYTES + slot * LATER_BYTES;
    driver.cuMemcpyDtoHAsync_v2(this.address + offset, address, into.byteLength, stream);
    driver.cuEventRecord(this.slotFilled[slot], stream);
    return () => {
      this.card.checkOpen();
      if (this.nextSlot - ticket > LATER_SLOTS) throw new Error("A download was collected too late");
      driver.cuEventSynchronize(this.slotFilled[slot]);
      bytesIn(into).set(this.pinned.subarray(offset, offset + into.byteLength));
    };
  }
}
