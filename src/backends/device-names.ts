/** Apart from the devices, so that the command line can list them without loading one. */

export const DEVICES = ["auto", "cpu", "wasm", "cuda"] as const;
export type Device = (typeof DEVICES)[number];

export const PRECISIONS = ["float32", "bfloat16", "int16", "int8"] as const;
export type Precision = (typeof PRECISIONS)[number];

/** On a CPU, all matrices then stay float32, and a product rounds its factors as it reads them. */
export const isSixteenBits = (precision?: Precision): precision is "bfloat16" | "int16" =>
  precision === "bfloat16" || precision === "int16";
