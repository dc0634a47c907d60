import { hostname } from "node:os";
import type { Backend } from "../backends/backend.ts";
import { cardOf } from "../backends/cuda/backend.ts";
import { loadNccl, NcclSums, newNcclId } from "../backends/cuda/nccl.ts";
import { messageOf } from "../base/errors.ts";
import { type Collective, mpiCollective } from "./collective.ts";
import type { Mpi } from "./mpi.ts";

/** NCCL if every rank has it and a GPU to itself, and otherwise MPI. All ranks have one kind of device. */
export async function chooseCollective(
  mpi: Mpi,
  backend: Backend,
  notify?: (message: string) => void,
): Promise<Collective> {
  const card = cardOf(backend);
  if (!card) return mpiCollective(mpi, backend);
  const nccl = await loadNccl().catch(messageOf);
  const ranks = mpi.gather({
    card: `${hostname()} ${card.identity.busId}`,
    fault: typeof nccl === "string" ? nccl : undefined,
  });
  const isShared = new Set(ranks.map(({ card }) => card)).size < mpi.size;
  const fault = isShared ? "some ranks share a GPU; start one rank for each" : ranks.find(({ fault }) => fault)?.fault;
  if (fault || typeof nccl === "string") {
    if (mpi.rank === 0) notify?.(`Summing gradients through MPI, which is much slower than NCCL: ${fault}.`);
    return mpiCollective(mpi, backend);
  }
  return new NcclSums(card, nccl, mpi.share(mpi.rank === 0 ? newNcclId(nccl) : undefined), mpi.rank, mpi.size);
}
