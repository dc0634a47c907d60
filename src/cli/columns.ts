/** A table as lines. Columns are aligned right, apart from those listed in `left`. */
export function inColumns(rows: readonly (readonly string[])[], { left }: { left: readonly number[] }): string[] {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((cells) => cells[column]?.length ?? 0)));
  const padded = (cell: string, column: number): string =>
    left.includes(column) ? cell.padEnd(widths[column]) : cell.padStart(widths[column]);
  return rows.map((cells) => cells.map(padded).join("  ").trimEnd());
}
