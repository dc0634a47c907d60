import { DragomanError } from "../errors.ts";
import type { Kernels } from "./kernels.ts";
import { ARRAY_OF, bytesOf, type Elements, type ElementType, type Matrix, type RealType } from "./matrix.ts";

/** A device: its memory and its kernels. */
export interface Backend {
  /** For people: "cpu (AVX2, 2 threads)". */
  readonly description: string;
  /** The type of its weights and activations. */
  readonly real: RealType;
  /** Roughly the operations a second that training reaches on such a device. Not measured, so that plans repeat. */
  readonly nominalFlops: number;
  readonly kernels: Kernels;
  /** The address of new memory, aligned to 64 bytes. Its contents are undefined. */
  allocate(bytes: number): number;
  free(address: number): void;
  upload(address: number, from: Elements): void;
  download(address: number, into: Elements): void;
  /** Frees all memory and stops all threads. */
  dispose(): void;
}

/** A matrix with an allocation of its own, which `backend.free(matrix.address)` returns. */
export function allocateMatrix(
  backend: Backend,
  rows: number,
  columns: number,
  type: ElementType = backend.real,
): Matrix {
  return { type, address: backend.allocate(bytesOf(type, rows * columns)), rows, columns, stride: columns };
}

function checkDense({ rows, columns, stride }: Matrix): void {
  if (rows > 1 && stride !== columns) throw new RangeError("Only a matrix with no gaps between its rows can be copied");
}

/** Copies numbers from the host, row after row. */
export function write(backend: Backend, matrix: Matrix, numbers: ArrayLike<number>): void {
  checkDense(matrix);
  if (numbers.length !== matrix.rows * matrix.columns) {
    throw new RangeError(`${numbers.length} numbers do not fill a [${matrix.rows}, ${matrix.columns}] matrix`);
  }
  const TypedArray = ARRAY_OF[matrix.type];
  backend.upload(matrix.address, numbers instanceof TypedArray ? numbers : new TypedArray(numbers));
}

/** Copies a matrix to the host, row after row. */
export function read(backend: Backend, matrix: Matrix): Elements {
  checkDense(matrix);
  const numbers = new ARRAY_OF[matrix.type](matrix.rows * matrix.columns);
  backend.download(matrix.address, numbers);
  return numbers;
}

export function outOfMemory(bytes: number): DragomanError {
  const mebibytes = Math.ceil(bytes / 2 ** 20);
  return new DragomanError(
    `The device has no room for another ${mebibytes} MiB. Use a smaller model or a larger device.`,
  );
}
