import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DragomanError, messageOf } from "../../base/errors.ts";
import { received } from "../koffi.ts";
import { cacheFolder, fingerprint, readSources } from "../sources.ts";
import { CONSTANTS } from "./api.ts";
import { hasStatus, textIn } from "./library.ts";
import type { Nvrtc } from "./load.ts";

const CHECKSUM_BYTES = 32;

const checksumOf = (cubin: Uint8Array): Buffer => createHash("sha256").update(cubin).digest();

/** Compiles the files of kernels/cuda to machine code, which needs no GPU, and keeps the results on disk. */
export class Compiler {
  /** "13.2" */
  readonly version: string;
  private readonly folder = join(cacheFolder(), "cuda");

  constructor(
    private readonly nvrtc: Nvrtc,
    private readonly architecture: number,
    private readonly sources = readSources("cuda"),
  ) {
    const minor: [number] = [0];
    this.version = `${received((major) => nvrtc.nvrtcVersion(major, minor))}.${minor[0]}`;
  }

  /** Changes with anything that could change a kernel's code. */
  get build(): string {
    return fingerprint(this.sources, this.version, this.architecture);
  }

  /** `defines` are such as "PACK=8". */
  cubin(file: string, defines: readonly string[]): Uint8Array {
    const name = fingerprint(this.build, file, defines);
    const path = join(this.folder, `${name}.cubin`);
    return readCached(path) ?? writeCached(path, this.compile(file, defines).cubin);
  }

  /** Never from the cache. */
  compile(
    file: string,
    defines: readonly string[],
    moreOptions: readonly string[] = [],
  ): { cubin: Uint8Array; log: string } {
    const { nvrtc, sources, architecture } = this;
    const names = Object.keys(sources).filter((name) => name.endsWith(".cuh"));
    const headers = names.map((name) => sources[name]);
    const program = received((out) => nvrtc.nvrtcCreateProgram(out, sources[file], file, names.length, headers, names));
    const fetch = (getSize: Nvrtc["nvrtcGetCUBINSize"], get: Nvrtc["nvrtcGetCUBIN"]): Uint8Array => {
      const bytes = new Uint8Array(received((out) => getSize(program, out)));
      get(program, bytes);
      return bytes;
    };
    const log = (): string => textIn(fetch(nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog));
    // Real machine code, not PTX: a driver runs that even from a newer NVRTC of its major version.
    const options = [
      `--gpu-architecture=sm_${architecture}`,
      "--std=c++17",
      ...defines.map((each) => `-D${each}`),
      ...moreOptions,
    ];
    try {
      nvrtc.nvrtcCompileProgram(program, options.length, options);
      return { cubin: fetch(nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN), log: log() };
    } catch (error) {
      if (hasStatus(error, CONSTANTS.NVRTC_ERROR_INVALID_OPTION)) {
        throw new DragomanError(
          `NVRTC ${this.version} does not know this GPU (sm_${architecture}). Install a newer one.`,
        );
      }
      throw new DragomanError(`NVRTC ${this.version} could not compile ${file}: ${log().trim() || messageOf(error)}`);
    } finally {
      nvrtc.nvrtcDestroyProgram([program]);
    }
  }
}

/** The driver trusts what it is given, so a cached file starts with its checksum. */
function readCached(path: string): Uint8Array | undefined {
  try {
    const stored = readFileSync(path);
    const cubin = Uint8Array.from(stored.subarray(CHECKSUM_BYTES));
    return checksumOf(cubin).equals(stored.subarray(0, CHECKSUM_BYTES)) ? cubin : undefined;
  } catch {
    return undefined;
  }
}

function writeCached(path: string, cubin: Uint8Array): Uint8Array {
  try {
    const temporary = `${path}.${randomUUID()}`;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(temporary, Buffer.concat([checksumOf(cubin), cubin]));
    renameSync(temporary, path);
  } catch {
    // With no cache, the next start compiles again.
  }
  return cubin;
}
