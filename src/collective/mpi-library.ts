/** MPI's C interface, in its two binary forms. */
import type { LibraryHandle } from "koffi";
import { type Koffi, loadForGood, loadKoffi, received } from "../backends/koffi.ts";
import { DragomanError, messageOf } from "../base/errors.ts";

/** `handle` stands for the type of communicators, requests and the like. */
const FUNCTIONS = {
  MPI_Init_thread: "void*, void*, int, _Out_ int*",
  MPI_Finalize: "",
  MPI_Comm_rank: "handle, _Out_ int*",
  MPI_Comm_size: "handle, _Out_ int*",
  MPI_Comm_dup: "handle, _Out_ handle*",
  MPI_Comm_set_errhandler: "handle, handle",
  MPI_Bcast: "_Inout_ void*, int, handle, int, handle",
  MPI_Allreduce: "intptr_t, _Inout_ void*, int, handle, handle, handle",
  MPI_Iallreduce: "intptr_t, void*, int, handle, handle, handle, _Out_ handle*",
  MPI_Ibarrier: "handle, _Out_ handle*",
  MPI_Test: "_Inout_ handle*, _Out_ int*, intptr_t",
} as const;

/** MPICH's handles are integers that its binary interface fixes. */
const MPICH_CONSTANTS = {
  COMM_WORLD: 0x44000000,
  BYTE: 0x4c00010d,
  FLOAT: 0x4c00040a,
  SUM: 0x58000003,
  ERRORS_RETURN: 0x54000001,
  IN_PLACE: -1,
  STATUS_IGNORE: 1,
};

export const THREAD_MULTIPLE = 3;

export interface MpiLibrary {
  readonly path: string;
  readonly name: string;
  readonly koffi: Koffi;
  readonly constants: typeof MPICH_CONSTANTS;
  /** Each throws unless it succeeds. */
  readonly calls: Readonly<Record<keyof typeof FUNCTIONS, (...values: unknown[]) => void>>;
}

/** Open MPI's handles are the addresses of its variables. Nothing, for any other library. */
function openMpiConstants(koffi: Koffi, library: LibraryHandle): MpiLibrary["constants"] | undefined {
  const at = (name: string): number => Number(koffi.address(library.symbol(`ompi_mpi_${name}`)));
  try {
    const handles = { COMM_WORLD: at("comm_world"), BYTE: at("byte"), FLOAT: at("float"), SUM: at("op_sum") };
    return { ...handles, ERRORS_RETURN: at("errors_return"), IN_PLACE: 1, STATUS_IGNORE: 0 };
  } catch {
    return undefined;
  }
}

function bind(koffi: Koffi, library: LibraryHandle, path: string): MpiLibrary {
  const openMpi = openMpiConstants(koffi, library);
  const errorString = library.func("int MPI_Error_string(int, _Out_ void*, _Out_ int*)");
  const entries = Object.entries(FUNCTIONS).map(([name, parameters]) => {
    const call = library.func(`int ${name}(${parameters.replaceAll("handle", openMpi ? "uintptr_t" : "int")})`);
    const checked = (...values: unknown[]): void => {
      const status: number = call(...values);
      if (status === 0) return;
      const [text, length] = [Buffer.alloc(8192), [0]];
      errorString(status, text, length);
      const cause = text.toString("utf8", 0, length[0]).split("\n")[0];
      throw new DragomanError(`${name} failed (${cause}); a rank may have died. The same command resumes the run.`);
    };
    return [name, checked];
  });
  const calls = Object.fromEntries(entries);
  return { path, name: openMpi ? "Open MPI" : "MPICH", koffi, constants: openMpi ?? MPICH_CONSTANTS, calls };
}

/** The first of these that loads. */
export async function loadMpiLibrary(paths: readonly string[]): Promise<MpiLibrary> {
  const koffi = await loadKoffi();
  const failures: string[] = [];
  for (const path of paths) {
    try {
      // Open MPI's plug-ins look for its symbols among the global ones.
      return bind(koffi, loadForGood(koffi, path, { global: true }), path);
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  throw new DragomanError(
    `This is one of several ranks, but no MPI library loaded (${failures[0]}). Install Open MPI or MPICH, ` +
      "or name the launcher's library in DRAGOMAN_MPI. DRAGOMAN_MPI=off makes each process train by itself.",
  );
}

/** Also lets MPI make progress on the request. */
export function isComplete({ calls, constants }: MpiLibrary, request: number): boolean {
  return received((done) => calls.MPI_Test([request], done, constants.STATUS_IGNORE)) !== 0;
}
