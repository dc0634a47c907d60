import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { codeOf, DragomanError, messageOf } from "../../base/errors.ts";
import { cacheFolder, fingerprint, readSources } from "../sources.ts";
import { COMMON_FLAGS, instructionSetsOf, ownTarget, SOURCE_FOLDER } from "./build-settings.ts";
import { type Compiler, findCompiler, howToGetCompiler } from "./compiler.ts";

const run = promisify(execFile);

const INSTRUCTION_SETS = instructionSetsOf(process.arch);

async function build(compiler: Compiler, folder: string): Promise<string> {
  const [command, ...options] = compiler.words;
  const invoke = (...words: string[]) => run(command, [...options, ...COMMON_FLAGS, "-fPIC", "-pthread", ...words]);
  const compile = async (name: string, source: string, flags: readonly string[]): Promise<string> => {
    const object = join(folder, `${name}.o`);
    await invoke(...flags, "-c", join(SOURCE_FOLDER, source), "-o", object);
    return object;
  };
  const jobs = Object.entries(INSTRUCTION_SETS).map(([name, flags]) =>
    compile(name, "kernels.cpp", [...flags, `-DINSTRUCTION_SET=${name}`]),
  );
  jobs.push(compile("native", "native.cpp", []));
  await Promise.allSettled(jobs); // nothing may still be writing when the folder is removed
  const library = join(folder, "library");
  await invoke("-shared", ...(await Promise.all(jobs)), "-o", library);
  return library;
}

/**
 * The path of the native kernels, compiled now unless the cache has them.
 * A failure's message is a clause: cause, then remedy.
 */
export async function nativeLibrary(onCompile?: () => void): Promise<string> {
  if (process.platform === "win32") throw new DragomanError("none are compiled on Windows; install the tarball");
  const cache = cacheFolder();
  const library = join(
    cache,
    `kernels-${fingerprint(readSources("cpu"), ownTarget(), COMMON_FLAGS, INSTRUCTION_SETS)}.so`,
  );
  if (existsSync(library)) return library;

  const compiler = await findCompiler();
  // A compiler that is too old would otherwise spend seconds on failing at every start.
  const failureNote = `${library}-${fingerprint(compiler)}.failed`;
  const failure = (complaint: string): DragomanError =>
    new DragomanError(
      `${compiler.words[0]} could not build the kernels (${complaint}); ${howToGetCompiler()}` +
        (existsSync(failureNote) ? `, or delete ${failureNote} to try this one again` : ""),
    );
  const noted = await readFile(failureNote, "utf8").catch(() => undefined);
  if (noted !== undefined) throw failure(noted);

  const folder = await mkdir(cache, { recursive: true, mode: 0o700 })
    .then(() => mkdtemp(join(cache, "building-")))
    .catch((error: unknown) => {
      throw new DragomanError(`${cache} cannot be written (${codeOf(error)}); name another folder in DRAGOMAN_CACHE`);
    });
  onCompile?.();
  try {
    // The rename is atomic, so processes that compile at the same time do no harm.
    await rename(await build(compiler, folder), library);
    return library;
  } catch (error) {
    // With no such line the compiler was interrupted, or the disk is at fault.
    const complaint = /^.*:\d+: (fatal )?error: .*$|^.*error: un(recognized|known|supported) .*$/m.exec(
      messageOf(error),
    )?.[0];
    if (complaint) await writeFile(failureNote, complaint).catch(() => {});
    throw failure(complaint ?? messageOf(error).trim().split("\n").slice(-1)[0]);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
