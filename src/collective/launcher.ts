/** What a launcher tells the processes that it starts. */
import { join } from "node:path";

export interface Launch {
  readonly rank: number;
  readonly size: number;
  /** The MPI libraries that can talk to this launcher, likeliest first. */
  readonly libraries: readonly string[];
}

const OPEN_MPI = ["libmpi.so.40", "libmpi.40.dylib"];
/** Intel MPI, MVAPICH and Cray's share MPICH's binary interface. */
const MPICH = ["libmpich.so.12", "libmpi.so.12", "libmpi.12.dylib"];

/** Nothing, unless this is one of several processes. A batch script is not: Slurm gives a step's size only under srun. */
export function launchIn(environment: NodeJS.ProcessEnv): Launch | undefined {
  const { DRAGOMAN_MPI: named, OMPI_LIBDIR_LOC: folder, PMIX_RANK } = environment;
  // Open MPI 5 says where its library is. The system's loader may know none, or version 4's, which has the same name.
  const own = folder ? OPEN_MPI.map((file) => join(folder, file)) : [];
  const launchers = [
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", [...own, ...OPEN_MPI]],
    ["PMI_RANK", "PMI_SIZE", [...MPICH, ...OPEN_MPI]],
    ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS", PMIX_RANK ? [...OPEN_MPI, ...MPICH] : [...MPICH, ...OPEN_MPI]],
  ] as const;
  const found = launchers.find(([rank, size]) => environment[rank] && environment[size]);
  if (!found || named === "off") return undefined;
  const [rank, size] = [Number(environment[found[0]]), Number(environment[found[1]])];
  return size > 1 ? { rank, size, libraries: named ? [named] : found[2] } : undefined;
}
