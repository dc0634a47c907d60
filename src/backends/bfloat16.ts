/** bfloat16 is the upper half of a float32: the same range, with 8 bits of precision. */

/** Rounds to the nearest, and to even on a tie, as GPUs do. */
export function toBfloat16(numbers: ArrayLike<number>): Uint16Array {
  const floats = Float32Array.from(numbers);
  return Uint16Array.from(new Uint32Array(floats.buffer), (bits, i) =>
    Number.isNaN(floats[i]) ? 0x7fff : (bits + 0x7fff + ((bits >>> 16) & 1)) >>> 16,
  );
}

export function fromBfloat16(halves: Uint16Array): Float32Array {
  const bits = new Uint32Array(halves);
  for (let i = 0; i < bits.length; i++) bits[i] <<= 16;
  return new Float32Array(bits.buffer);
}
