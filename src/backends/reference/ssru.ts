import type { Ssru, SsruBackward, SsruGates, SsruScan, SsruStep } from "../kernels.ts";
import type { Memory } from "./memory.ts";

type Numbers = (row: number, column: number) => number;

/** f = sigmoid(forget + bias) */
function forgetGate(memory: Memory, gates: SsruGates): Numbers {
  const [forget, bias] = [memory.grid(gates.forget), gates.bias && memory.grid(gates.bias)];
  return (r, c) => 1 / (1 + Math.exp(-forget.get(r, c) - (bias?.get(0, c) ?? 0)));
}

/** Each row continues the one above it, and a sentence starts from zero. */
function cellsAbove(memory: Memory, { cells, positions }: Omit<SsruScan, "out">): Numbers {
  const grid = memory.grid(cells);
  return (r, c) => (positions.values[r] === 0 ? 0 : grid.get(r - 1, c));
}

function recur(memory: Memory, unit: Ssru, earlier: Numbers): void {
  const [x, cells, out] = [unit.x, unit.cells, unit.out].map((matrix) => memory.grid(matrix));
  const gate = forgetGate(memory, unit);
  for (let r = 0; r < x.rows; r++) {
    for (let c = 0; c < x.columns; c++) {
      const f = gate(r, c);
      cells.set(r, c, f * earlier(r, c) + (1 - f) * x.get(r, c));
      out.set(r, c, Math.max(0, cells.get(r, c)));
    }
  }
}

export function ssruScan(memory: Memory, scan: SsruScan): void {
  recur(memory, scan, cellsAbove(memory, scan));
}

export function ssruStep(memory: Memory, step: SsruStep): void {
  const [before, parents] = [memory.grid(step.before), step.parents.values];
  recur(memory, step, (r, c) => (parents[r] < 0 ? 0 : before.get(parents[r], c)));
}

/** A cell's gradient is what comes through its ReLU, plus f times that of the cell which continues it. */
export function ssruBackward(memory: Memory, scan: SsruBackward): void {
  const [x, cells, outGradient] = [scan.x, scan.cells, scan.outGradient].map((matrix) => memory.grid(matrix));
  const [xGradient, forgetGradient] = [memory.grid(scan.xGradient), memory.grid(scan.forgetGradient)];
  const [gate, earlier] = [forgetGate(memory, scan), cellsAbove(memory, scan)];
  for (let c = 0; c < x.columns; c++) {
    for (let r = x.rows - 1, carried = 0; r >= 0; r--) {
      const f = gate(r, c);
      const gradient = carried + (cells.get(r, c) > 0 ? outGradient.get(r, c) : 0);
      xGradient.set(r, c, gradient * (1 - f));
      forgetGradient.set(r, c, gradient * (earlier(r, c) - x.get(r, c)) * f * (1 - f));
      carried = scan.positions.values[r] === 0 ? 0 : gradient * f;
    }
  }
}
