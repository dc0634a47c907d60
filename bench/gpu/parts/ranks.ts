/** Two ranks against one process. They share one card through MPI, or take two through NCCL. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { nodeCommand } from "../../programs.ts";
import { ask, Miss } from "../child.ts";
import type { Options } from "../options.ts";
import type { Findings } from "../table.ts";

/** Open MPI's ways of running as root and on few cores, in versions 4 and 5. Other launchers ignore them. */
const PERMISSIONS = {
  OMPI_ALLOW_RUN_AS_ROOT: "1",
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1",
  OMPI_MCA_rmaps_base_oversubscribe: "1",
  PRTE_MCA_rmaps_default_mapping_policy: ":oversubscribe",
};

export function ranks(options: Options): Findings {
  const folder = mkdtempSync(join(tmpdir(), "dragoman-ranks-"));
  const curveOf = (label: string, launcher: readonly string[]): number[] => {
    const program = [
      ...nodeCommand("gpu/programs/ranks"),
      join(folder, label),
      options.device,
      options.toy ? "6" : "50",
    ];
    const answer = ask<{ losses: number[] }>(label, [...launcher, ...program], null, options);
    if (answer instanceof Miss) throw answer.of(label);
    return answer.losses;
  };
  try {
    Object.assign(process.env, PERMISSIONS);
    const [together, alone] = [curveOf("mpirun", ["mpirun", "-n", "2"]), curveOf("alone", [])];
    const difference = Math.max(...alone.map((loss, step) => Math.abs(loss - together[step])));
    const measured = `losses within ${difference.toExponential(0)}`;
    const met = difference <= 1e-3 || new Miss("failed", "the losses differ");
    return {
      rows: [{ name: "two ranks against one process", target: "agree", measured, met }],
      details: { alone, together },
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
