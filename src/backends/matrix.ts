export type RealType = "float32" | "float64";
export type FloatType = RealType | "bfloat16";
export type ElementType = FloatType | "int32";

/** The host holds bfloat16 numbers as their bits. */
export const ARRAY_OF = {
  float32: Float32Array,
  float64: Float64Array,
  bfloat16: Uint16Array,
  int32: Int32Array,
} as const;

export type Elements = Float32Array | Float64Array | Uint16Array | Int32Array;

/** A handle to numbers in a backend's memory, row after row. It owns nothing. A vector is one row. */
export interface Matrix {
  readonly type: ElementType;
  /** Of the first element, in bytes. Never 0, which kernels take for "absent". */
  readonly address: number;
  readonly rows: number;
  readonly columns: number;
  /** Elements from the start of one row to the start of the next. */
  readonly stride: number;
}

/** An int32 matrix that kernels use to find rows. The host keeps the values, so that they can be checked. */
export interface Indices extends Matrix {
  /** rows * columns of them, whatever the stride. */
  readonly values: Int32Array;
}

export function bytesOf(type: ElementType, count: number): number {
  return count * ARRAY_OF[type].BYTES_PER_ELEMENT;
}

function checkRange(what: string, start: number, count: number, length: number): void {
  if (!(Number.isInteger(start) && Number.isInteger(count) && start >= 0 && count >= 0 && start + count <= length)) {
    throw new RangeError(`${count} ${what} from ${start} do not lie within ${length}`);
  }
}

/** A view of `count` rows from `start`. */
export function rowsOf(matrix: Matrix, start: number, count: number): Matrix {
  checkRange("rows", start, count, matrix.rows);
  const { type, address, columns, stride } = matrix;
  return { type, address: address + bytesOf(type, start * stride), rows: count, columns, stride };
}

/** A view of `count` columns from `start`. */
export function columnsOf(matrix: Matrix, start: number, count: number): Matrix {
  checkRange("columns", start, count, matrix.columns);
  const { type, address, rows, stride } = matrix;
  return { type, address: address + bytesOf(type, start), rows, columns: count, stride };
}

/** A view of a vector's elements from `start` on as a [rows, columns] matrix. */
export function matrixWithin(vector: Matrix, start: number, rows: number, columns: number): Matrix {
  const { type, address } = columnsOf(vector, start, rows * columns);
  return { type, address, rows, columns, stride: columns };
}

/** The least that is not below n. Sizes rounded so are the same for most batches. */
export const powerOfTwoFrom = (n: number): number => 2 ** Math.ceil(Math.log2(Math.max(1, n)));
