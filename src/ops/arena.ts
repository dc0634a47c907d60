import { type Backend, write } from "../backends/backend.ts";
import { bytesOf, type ElementType, type Indices, type Matrix, powerOfTwoFrom } from "../backends/matrix.ts";

const ALIGNMENT = 64;
const SMALLEST_CHUNK = 2 ** 16;
/** Room to spare after a reset, so that a slightly longer batch still fits. */
const HEADROOM = 1.25;

const sizeOf = (type: ElementType, count: number): number => Math.ceil(bytesOf(type, count) / ALIGNMENT) * ALIGNMENT;

/** Device memory for matrices that all end together: those of one batch, or of one decoding step. */
export class Arena {
  private chunks: number[] = [];
  private next = 0;
  private end = 0;
  private used = 0;
  /** Addresses by size. The last one released is the likeliest to be in the processor's cache still. */
  private readonly released = new Map<number, number[]>();

  constructor(readonly backend: Backend) {}

  /** Its contents are undefined. */
  matrix(rows: number, columns: number, type: ElementType = this.backend.working): Matrix {
    const size = sizeOf(type, rows * columns);
    return { type, address: this.released.get(size)?.pop() ?? this.take(size), rows, columns, stride: columns };
  }

  /** For statistics and losses, which keep their precision on every device. */
  reals(rows: number, columns: number): Matrix {
    return this.matrix(rows, columns, this.backend.real);
  }

  /** In fresh memory of a rounded size, as `Backend.asUnit` needs: a few more sentences then move no address. */
  indices(values: Int32Array, columns = 1): Indices {
    const address = this.take(sizeOf("int32", powerOfTwoFrom(values.length)));
    const matrix: Matrix = { type: "int32", address, rows: values.length / columns, columns, stride: columns };
    write(this.backend, matrix, values);
    return { values, ...matrix };
  }

  /** Lets a later matrix of the same size have this one's memory. */
  release({ type, address, rows, columns }: Matrix): void {
    const size = sizeOf(type, rows * columns);
    const addresses = this.released.get(size);
    if (addresses) addresses.push(address);
    else this.released.set(size, [address]);
  }

  /** Ends every matrix. The memory is kept, as one chunk. */
  reset(): void {
    if (this.chunks.length > 1) {
      const size = Math.ceil(this.used * HEADROOM);
      this.dispose();
      this.addChunk(size);
    }
    this.next = this.chunks[0] ?? 0;
    this.used = 0;
    this.released.clear();
  }

  /** Ends every matrix and returns the memory. The arena can be used again. */
  dispose(): void {
    for (const chunk of this.chunks) this.backend.free(chunk);
    this.chunks = [];
    this.next = this.end = this.used = 0;
    this.released.clear();
  }

  private take(size: number): number {
    if (this.next + size > this.end) this.addChunk(Math.max(size, SMALLEST_CHUNK, Math.ceil(this.used / 2)));
    const address = this.next;
    this.next += size;
    this.used += size;
    return address;
  }

  private addChunk(size: number): void {
    this.next = this.backend.allocate(size);
    this.end = this.next + size;
    this.chunks.push(this.next);
  }
}
