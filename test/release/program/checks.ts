/** Each of these holds a field to its type twice: for the compiler, and as the program runs. */
import assert from "node:assert/strict";

export function numbers(...values: number[]): void {
  assert(values.length > 0 && values.every(Number.isFinite), `not all numbers: ${values}`);
}

export function strings(...values: string[]): void {
  assert(values.length > 0 && values.every((value) => typeof value === "string"), `not all strings: ${values}`);
}

export function present<Value>(value: Value | undefined): Value {
  assert(value !== undefined);
  return value;
}
