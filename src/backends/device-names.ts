/** Apart from the devices, so that the command line can list them without loading one. */

export const DEVICES = ["auto", "cpu", "wasm", "cuda"] as const;
export type Device = (typeof DEVICES)[number];

export const PRECISIONS = ["float32", "bfloat16", "int8"] as const;
export type Precision = (typeof PRECISIONS)[number];
