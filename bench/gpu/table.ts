import { Miss } from "./child.ts";

export interface Row {
  readonly name: string;
  readonly target: string;
  readonly measured?: string;
  readonly peer?: string;
  /** Whether the target is met, or why that is not known. Absent for a figure with no target. */
  readonly met?: boolean | Miss;
}

/** What a part of the benchmark gives. */
export interface Findings {
  readonly rows: readonly Row[];
  /** Printed before the table. */
  readonly notes?: readonly string[];
  /** Written to results.jsonl. */
  readonly details?: unknown;
}

function verdictOf({ met }: Row, counts: boolean): string {
  if (met instanceof Miss) return `${met.status}: ${met.reason.slice(0, 200)}`;
  if (met === undefined) return "-";
  if (!counts) return "no verdict";
  return met ? "met" : "NOT MET";
}

/** A run that does not count, such as one without a card, gets no verdicts. */
export function formatTable(rows: readonly Row[], counts: boolean): string {
  const lines = [
    ["Row", "Target", "Measured", "Peer", "Result"],
    ...rows.map((row) => [row.name, row.target, row.measured ?? "-", row.peer ?? "-", verdictOf(row, counts)]),
  ];
  const widths = lines[0].map((_, column) => Math.max(...lines.map((cells) => cells[column].length)));
  const aligned = lines.map((cells) => cells.map((cell, column) => cell.padEnd(widths[column])).join("  "));
  return aligned.map((line) => line.trimEnd()).join("\n");
}
