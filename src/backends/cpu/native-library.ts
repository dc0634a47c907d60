/** Loads the native kernels: the prebuilt ones, or else those compiled here. */
import { DragomanError, messageOf } from "../../base/errors.ts";
import { type Koffi, loadForGood, loadKoffi } from "../koffi.ts";
import type { Elements } from "../matrix.ts";
import { instructionSetsOf } from "./build-settings.ts";
import { nativeLibrary } from "./compile.ts";
import { prebuiltLibrary } from "./prebuilt.ts";

const ORIGINS = ["prebuilt", "compiled"] as const;
export type Origin = (typeof ORIGINS)[number];

export type NativeKernel = (team: number, slots: Float64Array) => void;

/** The functions of kernels/cpu/native.cpp. Addresses cross as numbers: they have at most 48 bits. */
export interface NativeLibrary {
  readonly origin: Origin;
  readonly path: string;
  /** Those that this processor runs, fastest first. */
  readonly instructionSets: readonly string[];
  /** Whether the avx512 set can multiply in bfloat16 here. */
  readonly hasBfloat16: boolean;
  kernel(instructionSet: string, name: string): NativeKernel;
  startTeam(size: number): number;
  stopTeam(team: number): void;
  allocate(bytes: number): number;
  free(address: number): void;
  upload(to: number, from: Elements, bytes: number): void;
  download(to: Elements, from: number, bytes: number): void;
}

export function bindLibrary(koffi: Koffi, path: string, origin: Origin): NativeLibrary {
  const library = loadForGood(koffi, path);
  const runs = (set: string): boolean => library.func(`bool dragoman_${set}_runs()`)();
  return {
    origin,
    path,
    instructionSets: Object.keys(instructionSetsOf(process.arch)).filter(runs),
    hasBfloat16: runs("bfloat16"),
    kernel: (set, name) => library.func(`void dragoman_${set}_${name}(uintptr_t, const double*)`),
    startTeam: library.func("uintptr_t dragoman_start_team(int)"),
    stopTeam: library.func("void dragoman_stop_team(uintptr_t)"),
    allocate: library.func("uintptr_t dragoman_allocate(size_t)"),
    free: library.func("void dragoman_free(uintptr_t)"),
    upload: library.func("void dragoman_copy(uintptr_t, const void*, size_t)"),
    download: library.func("void dragoman_copy(_Out_ void*, uintptr_t, size_t)"),
  };
}

const loaded = new Map<string, NativeLibrary>();

async function loadFrom(koffi: Koffi, origin: Origin, onCompile?: () => void): Promise<NativeLibrary> {
  const path = origin === "prebuilt" ? prebuiltLibrary() : await nativeLibrary(onCompile);
  try {
    const library = loaded.get(path) ?? bindLibrary(koffi, path, origin);
    loaded.set(path, library);
    return library;
  } catch (error) {
    const remedy = origin === "compiled" ? "; delete it to have it built again" : "";
    throw new DragomanError(`${path} did not load (${messageOf(error)})${remedy}`);
  }
}

function allowedOrigins(): readonly Origin[] {
  const named = process.env.DRAGOMAN_KERNELS;
  const allowed = ORIGINS.filter((origin) => !named || origin === named);
  if (allowed.length === 0) throw new DragomanError(`DRAGOMAN_KERNELS is "${named}"; use ${ORIGINS.join(" or ")}`);
  return allowed;
}

/** A failure's message is a clause: causes, then remedy. */
export async function loadNativeLibrary(onCompile?: () => void): Promise<NativeLibrary> {
  const origins = allowedOrigins();
  const koffi = await loadKoffi().catch((error: unknown) => {
    const cause = messageOf(error).split("\n")[0];
    throw new DragomanError(`koffi did not load (${cause}); install again on this system, with optional dependencies`);
  });
  const causes: string[] = [];
  for (const origin of origins) {
    try {
      return await loadFrom(koffi, origin, onCompile);
    } catch (error) {
      causes.push(messageOf(error));
    }
  }
  throw new DragomanError(causes.join(", and "));
}
