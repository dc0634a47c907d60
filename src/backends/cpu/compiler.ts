/** Finds this machine's C++ compiler. */
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, dirname, resolve } from "node:path";
import { promisify } from "node:util";
import { DragomanError } from "../../base/errors.ts";

const run = promisify(execFile);

export interface Compiler {
  /** A command and its first arguments, since CXX may be "ccache g++". */
  readonly words: readonly string[];
  readonly version: string;
}

export function howToGetCompiler(): string {
  if (process.platform === "darwin") return "run `xcode-select --install`";
  return "install g++ or clang++ (`apt install g++`), or name one in CXX";
}

/** On a Mac that does, the compilers in /usr/bin are stand-ins that open Apple's installer. Asking opens nothing. */
async function lacksAppleTools(): Promise<boolean> {
  if (process.platform !== "darwin") return false;
  const answer = await run("xcode-select", ["--print-path"]).catch(() => undefined);
  return !answer || !existsSync(answer.stdout.trim());
}

function isInUsrBin(command: string): boolean {
  const places = (process.env.PATH ?? "/usr/bin").split(delimiter).map((folder) => resolve(folder, command));
  return dirname(places.find(existsSync) ?? "") === "/usr/bin";
}

/** A failure's message is a clause: cause, then remedy. */
export async function findCompiler(): Promise<Compiler> {
  const named = process.env.CXX?.trim();
  const candidates = named ? [named.split(/\s+/)] : [["c++"], ["g++"], ["clang++"]];
  const hasStandIns = await lacksAppleTools();
  for (const words of candidates) {
    if (hasStandIns && words.some(isInUsrBin)) continue;
    const [command, ...options] = words;
    const answer = await run(command, [...options, "--version"]).catch(() => undefined);
    if (answer) return { words, version: answer.stdout };
  }
  const cause = named ? `CXX names "${named}", which does not run` : "no C++ compiler was found";
  throw new DragomanError(`${cause}; ${howToGetCompiler()}`);
}
