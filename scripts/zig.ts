/** Zig, whose one download holds clang, a linker, and the headers of every system. */
import { execFile } from "node:child_process";
import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { cacheFolder } from "../src/backends/sources.ts";
import { DragomanError, messageOf } from "../src/base/errors.ts";

const run = promisify(execFile);

/** The release whose builds have been tested and timed. */
const TESTED = "0.15.2";

export interface Zig {
  run(...words: string[]): Promise<unknown>;
  /** What to say for one of GCC's flags. */
  spelling(flag: string): readonly string[];
}

const REMEDY = `Install Python with pip, or get Zig ${TESTED} from ziglang.org or conda-forge and name the program in ZIG.
Or set DRAGOMAN_TARGETS=none to pack without them. That package needs a C++ compiler for native speed.`;

/** From Zig's own package on PyPI, once. */
async function fetchedZig(): Promise<string> {
  const folder = join(cacheFolder(), `zig-${TESTED}`);
  const isWindows = process.platform === "win32";
  const program = join(folder, "ziglang", isWindows ? "zig.exe" : "zig");
  if (existsSync(program)) return program;
  console.error(`Fetching Zig ${TESTED} from PyPI into ${folder}.`);
  // An interrupted download must not pass for a whole one.
  const unfinished = `${folder}.${process.pid}`;
  const pip = ["-m", "pip", "install", "--quiet", "--no-compile", "--target", unfinished, `ziglang==${TESTED}`];
  try {
    await run(isWindows ? "python" : "python3", pip);
    renameSync(unfinished, folder);
  } finally {
    rmSync(unfinished, { recursive: true, force: true });
  }
  return program;
}

async function zigAt(command: string): Promise<Zig> {
  // Clang 18 to 21 need to be told that AVX-512 has 512 bits, and the others refuse to be.
  const { stdout } = await run(command, ["c++", "--version"]);
  const spellings: Readonly<Record<string, readonly string[]>> = {
    "-march=armv8.2-a+dotprod": ["-mcpu=baseline+v8_2a+dotprod"],
    "-mavx512f": /clang version (18|19|20|21)\./.test(stdout) ? ["-mavx512f", "-mevex512"] : ["-mavx512f"],
  };
  return {
    run: (...words) => run(command, words, { maxBuffer: 2 ** 26 }),
    spelling: (flag) => spellings[flag] ?? [flag],
  };
}

export async function findZig(): Promise<Zig> {
  const named = process.env.ZIG;
  try {
    return await zigAt(named || (await fetchedZig()));
  } catch (error) {
    const cause = named ? `ZIG names "${named}", which does not run` : "pip could not fetch it";
    const detail = messageOf(error).trim().split("\n").at(-1);
    throw new DragomanError(`Zig builds the native kernels for every system, and ${cause} (${detail}).\n${REMEDY}`);
  }
}
