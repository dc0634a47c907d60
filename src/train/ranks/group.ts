/** Brings the ranks of a launch together: each gets a device, and all are seen to have been asked for the same run. */
import { cpus, hostname } from "node:os";
import type { Backend } from "../../backends/backend.ts";
import { allowedCores, defaultThreads, usableCores } from "../../backends/cpu/cores.ts";
import { type DeviceOptions, openBackend } from "../../backends/devices.ts";
import { DragomanError, messageOf } from "../../base/errors.ts";
import { counted } from "../../base/wording.ts";
import { chooseCollective } from "../../collective/choose.ts";
import type { Collective } from "../../collective/collective.ts";
import type { Launch } from "../../collective/launcher.ts";
import { Mpi } from "../../collective/mpi.ts";
import type { RequestSummary } from "./request-summary.ts";

export interface Group {
  readonly mpi: Mpi;
  /** The caller disposes of it. */
  readonly backend: Backend;
  readonly collective: Collective;
  /** For people. */
  readonly description: string;
  /** Tells the watchdog when a step begins and ends. */
  inStep(isIn: boolean): void;
  leave(state: "idle" | "broken"): void;
}

/** What ends the other ranks when rank 0 reports a fault. A command line prints it once, there. */
export class ToldByRankZero extends DragomanError {}

interface RankReport {
  readonly host: string;
  readonly request?: RequestSummary;
  readonly fault?: string;
}

/** Why these ranks cannot train together, if they cannot. */
function mismatchIn(reports: readonly RankReport[]): string | undefined {
  const [first] = reports;
  if (first.fault) return first.fault;
  for (const [rank, { host, request = {}, fault }] of reports.entries()) {
    if (fault) return `Rank ${rank}, on ${host}: ${fault}`;
    for (const key of new Set([...Object.keys(first.request ?? {}), ...Object.keys(request)])) {
      const [theirs, ours] = [request[key], first.request?.[key]].map((value) => JSON.stringify(value) ?? "not given");
      if (theirs === ours) continue;
      return `Rank ${rank}, on ${host}, differs from rank 0 in ${key}: ${theirs} against ${ours}. Give every rank the same command and files.`;
    }
  }
  return undefined;
}

/** A launcher may bind ranks to a core each, to a socket, or not at all. Those with the same cores divide them. */
async function openDevice(options: DeviceOptions, place: number, sharers: number): Promise<Backend> {
  const threads = options.threads ?? defaultThreads(Math.max(1, Math.floor(usableCores() / sharers)));
  const backend = await openBackend({ ...options, threads }, place);
  if (options.threads !== undefined || backend.hasOwnProcessors) return backend;
  // The automatic recipe is that of one process with the host to itself.
  const alone = defaultThreads(usableCores(cpus().length));
  return { ...backend, nominalFlops: backend.nominalFlops * (alone / threads) ** 0.9 };
}

/** `summarizeRequest` may fail, as opening the device may: all ranks then fail together. */
export async function joinGroup(
  launch: Launch,
  options: DeviceOptions,
  summarizeRequest: () => Promise<RequestSummary>,
): Promise<Group> {
  const mpi = await Mpi.of(launch);
  const leave = (state: "idle" | "broken"): void => mpi.watchdog.enter(state);
  mpi.watchdog.enter("training");
  const host = hostname();
  const [hosts, cores] = [mpi.gather(host), mpi.gather(allowedCores())];
  const neighbours = [...hosts.keys()].filter((rank) => hosts[rank] === host);
  const sharers = neighbours.filter((rank) => cores[rank] === cores[mpi.rank]);

  let backend: Backend | undefined;
  let report: RankReport;
  try {
    const request = await summarizeRequest();
    backend = await openDevice(options, neighbours.indexOf(mpi.rank), sharers.length);
    report = { host, request: { ...request, "its kind of device": backend.description.split(" ")[0] } };
  } catch (error) {
    report = { host, fault: messageOf(error) };
  }
  await mpi.meet();
  const mismatch = mismatchIn(mpi.gather(report));
  if (mismatch || !backend) {
    backend?.dispose();
    leave("idle");
    throw new (mpi.rank === 0 ? DragomanError : ToldByRankZero)(mismatch);
  }
  const collective = await chooseCollective(mpi, backend, options.onNotice).catch((error: unknown) => {
    leave("broken");
    throw error;
  });
  const description = `${counted(mpi.size, "rank")} on ${counted(new Set(hosts).size, "host")}, through ${collective.transport}`;
  const inStep = (isIn: boolean): void => mpi.watchdog.waitsForGpu(isIn && !!backend.asynchronous);
  return { mpi, backend, collective, description, leave, inStep };
}
