import { join } from "node:path";
import { expect, it } from "vitest";
import { launchIn } from "./launcher.ts";

it.each([
  ["Open MPI", { OMPI_COMM_WORLD_RANK: "0", OMPI_COMM_WORLD_SIZE: "8" }, 0, "libmpi.so.40"],
  [
    "Open MPI 5",
    { OMPI_COMM_WORLD_RANK: "1", OMPI_COMM_WORLD_SIZE: "8", OMPI_LIBDIR_LOC: "/opt/lib" },
    1,
    join("/opt/lib", "libmpi.so.40"),
  ],
  ["Hydra", { PMI_RANK: "3", PMI_SIZE: "8" }, 3, "libmpich.so.12"],
  ["srun with PMIx", { SLURM_PROCID: "5", SLURM_STEP_NUM_TASKS: "8", PMIX_RANK: "5" }, 5, "libmpi.so.40"],
  [
    "mpirun under Slurm",
    { SLURM_PROCID: "0", SLURM_STEP_NUM_TASKS: "2", PMI_RANK: "7", PMI_SIZE: "8" },
    7,
    "libmpich.so.12",
  ],
  ["a named library", { PMI_RANK: "1", PMI_SIZE: "8", DRAGOMAN_MPI: "/opt/libmpi.so" }, 1, "/opt/libmpi.so"],
])("finds its rank under %s", (_, environment, rank, library) => {
  const launch = launchIn(environment);
  expect([launch?.rank, launch?.size, launch?.libraries[0]]).toEqual([rank, 8, library]);
});

it.each([
  ["with no launcher", {}],
  ["as the only rank", { PMI_RANK: "0", PMI_SIZE: "1" }],
  ["in a batch script", { SLURM_PROCID: "0", SLURM_NTASKS: "8" }],
  ["when told to", { PMI_RANK: "1", PMI_SIZE: "8", DRAGOMAN_MPI: "off" }],
])("trains alone %s", (_, environment) => {
  expect(launchIn(environment)).toBeUndefined();
});
