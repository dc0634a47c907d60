import { bytesOf, type Elements, type Matrix } from "../matrix.ts";
import { Grid } from "./grid.ts";

const ALIGNMENT = 64;

interface Allocation {
  readonly address: number;
  readonly bytes: Uint8Array;
  readonly reals: Float64Array;
  readonly integers: Int32Array;
}

function rawBytes(numbers: Elements): Uint8Array {
  return new Uint8Array(numbers.buffer, numbers.byteOffset, numbers.byteLength);
}

/** Memory that shows mistakes: it starts as NaN, no address is given out twice, and every use is checked. */
export class Memory {
  /** In order of address. */
  private allocations: Allocation[] = [];
  private nextAddress = ALIGNMENT;

  allocate(size: number): number {
    if (!Number.isInteger(size) || size < 0) throw new RangeError(`Cannot allocate ${size} bytes`);
    const buffer = new ArrayBuffer(Math.ceil(size / ALIGNMENT) * ALIGNMENT);
    const address = this.nextAddress;
    // A float whose bits are all ones is NaN.
    const bytes = new Uint8Array(buffer, 0, size).fill(0xff);
    this.allocations.push({ address, bytes, reals: new Float64Array(buffer), integers: new Int32Array(buffer) });
    // The gap keeps an address just past one allocation out of the next.
    this.nextAddress += buffer.byteLength + ALIGNMENT;
    return address;
  }

  free(address: number): void {
    const index = this.lastAtOrBefore(address);
    if (this.allocations[index]?.address !== address) throw new RangeError(`No live allocation starts at ${address}`);
    this.allocations.splice(index, 1);
  }

  freeAll(): void {
    this.allocations = [];
  }

  upload(address: number, from: Elements): void {
    const home = this.holding(address, from.byteLength);
    home.bytes.set(rawBytes(from), address - home.address);
  }

  download(address: number, into: Elements): void {
    const home = this.holding(address, into.byteLength);
    const start = address - home.address;
    rawBytes(into).set(home.bytes.subarray(start, start + into.byteLength));
  }

  grid({ type, address, rows, columns, stride }: Matrix): Grid {
    const home = this.holding(address, bytesOf(type, (rows - 1) * stride + columns));
    const numbers = type === "int32" ? home.integers : home.reals;
    return new Grid(numbers, (address - home.address) / numbers.BYTES_PER_ELEMENT, rows, columns, stride);
  }

  private holding(address: number, size: number): Allocation {
    const home: Allocation | undefined = this.allocations[this.lastAtOrBefore(address)];
    if (!home || address + size > home.address + home.bytes.length) {
      throw new RangeError(`${size} bytes at address ${address} do not lie within a live allocation`);
    }
    return home;
  }

  /** The index of the last allocation that starts at or before the address, or -1. */
  private lastAtOrBefore(address: number): number {
    let low = 0;
    let high = this.allocations.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.allocations[middle].address <= address) low = middle + 1;
      else high = middle;
    }
    return low - 1;
  }
}
