/** BART (Lewis et al., 2020) learns a table of positions for each stack. Its first two rows are never used. */
import { type Matrix, rowsOf } from "../../backends/matrix.ts";
import type { Variant } from "../blocks.ts";
import { FAIRSEQ_FIRST_POSITION } from "./sinusoids-in-halves.ts";

export const positionsPerStack: Variant = ({ config, architecture, weights }) => {
  if (architecture.positions !== "learned-per-stack") return undefined;
  const used = (table: Matrix): Matrix => rowsOf(table, FAIRSEQ_FIRST_POSITION, config.maxPositions);
  return {
    positions(stack) {
      const table = weights[stack].positions;
      return table && { value: used(table.value), gradient: table.gradient && used(table.gradient) };
    },
  };
};
