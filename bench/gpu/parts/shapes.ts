/** Training and beam search in the shapes of other models, with random weights. They have no peer and no target. */
import { formatNumber } from "../../../src/base/wording.ts";
import { nodeCommand } from "../../programs.ts";
import { ask, Miss } from "../child.ts";
import { describeKernels } from "../notes.ts";
import type { Options } from "../options.ts";
import type { BeamTiming } from "../programs/beam.ts";
import type { Findings, Row } from "../table.ts";
import { SHAPES, type ShapeName, trainingJob } from "../workloads.ts";
import { beamJob } from "./beam.ts";
import { notesOf, rateOf, timeTraining } from "./training.ts";

export async function shape(name: ShapeName, options: Options): Promise<Findings> {
  const job = await trainingJob("base", options, SHAPES[name]);
  const trained = timeTraining(`${name}: training`, nodeCommand("train-steps"), job, options);
  const search = await beamJob(options, SHAPES[name]);
  const searched = ask<BeamTiming>(`${name}: beam`, nodeCommand("gpu/programs/beam"), search, options);
  const rowOf = (what: string, figure: string | Miss): Row => ({
    ...{ name: `${name}: ${what}`, target: "-" },
    ...(figure instanceof Miss ? { met: figure } : { measured: figure }),
  });
  const notes = notesOf(name, trained);
  const rows = [rowOf("training", trained instanceof Miss ? trained : rateOf(trained))];
  if (searched instanceof Miss) return { rows: [...rows, rowOf("beam 4", searched)], notes };
  return {
    rows: [...rows, rowOf("beam 4", `${formatNumber(search.sources.length / searched.seconds)} sentences/s`)],
    notes: [...notes, `${name}: beam, ms, waiting for each kernel: ${describeKernels(searched.kernels)}.`],
  };
}
