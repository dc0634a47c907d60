/** Weights as 8-bit integers, on the host. */

/** Element (r, c) of a matrix is scales[r] * values[r * columns + c]. The values lie within ±127. */
export interface Int8Rows {
  readonly values: Int8Array;
  readonly scales: Float32Array;
}

/** A parameter, row after row. */
export type HostWeights = Float32Array | Int8Rows;

/** Each row's largest magnitude becomes 127. Floats are written to the start of `into`, if it is given. */
export function toInt8(numbers: HostWeights, rows: number, into?: Int8Rows): Int8Rows {
  if (!(numbers instanceof Float32Array)) return numbers;
  const columns = numbers.length / rows;
  const { values, scales } = into ?? { values: new Int8Array(numbers.length), scales: new Float32Array(rows) };
  for (let row = 0, first = 0; row < rows; row++, first += columns) {
    let largest = 0;
    for (let i = first; i < first + columns; i++) largest = Math.max(largest, Math.abs(numbers[i]));
    scales[row] = largest / 127;
    const factor = largest > 0 ? 127 / largest : 0;
    for (let i = first; i < first + columns; i++) values[i] = Math.floor(numbers[i] * factor + 0.5);
  }
  return { values, scales };
}

export function toFloats(numbers: HostWeights): Float32Array {
  if (numbers instanceof Float32Array) return numbers;
  const { values, scales } = numbers;
  const columns = values.length / scales.length;
  const floats = new Float32Array(values.length);
  for (let row = 0, first = 0; row < scales.length; row++, first += columns) {
    for (let i = first; i < first + columns; i++) floats[i] = scales[row] * values[i];
  }
  return floats;
}
