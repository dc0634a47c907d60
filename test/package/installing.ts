/** Installs the package as a user would, in a folder outside the checkout. */
import { execFile } from "node:child_process";
import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { buildSync } from "esbuild";
import { expect } from "vitest";
import { ownTarget } from "../../src/backends/cpu/build-settings.ts";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";

export const execute = promisify(execFile);

const NOT_IN_A_CLONE = /^(\.git|\.venv|\.\w+_cache|node_modules|dist|build|runs)$|__pycache__$/;

const COMPILER = /^(c\+\+|g\+\+|clang\+\+|cc|gcc|clang)$/;

/** A folder to serve as the whole PATH: this `node`, and links to the present PATH's other programs. */
export function pathWith(folder: string, node: string, { compiler }: { compiler: boolean }): string {
  const programs = new Map([["node", node]]);
  for (const each of (process.env.PATH ?? "").split(delimiter).filter(existsSync)) {
    for (const name of readdirSync(each))
      if (!programs.has(name) && (compiler || !COMPILER.test(name))) programs.set(name, join(each, name));
  }
  mkdirSync(folder);
  for (const [name, program] of programs) symlinkSync(program, join(folder, name));
  return folder;
}

/** The files as they are now, committed or not. */
function copyOfSources(copy: string): string {
  const filter = (path: string): boolean => !NOT_IN_A_CLONE.test(relative(PACKAGE_FOLDER, path));
  cpSync(PACKAGE_FOLDER, copy, { recursive: true, filter });
  return copy;
}

/** Of the build that is in dist, with this system's kernels alone. test/platforms packs them all. */
export async function packed(folder: string): Promise<string> {
  // In a copy, or the tests that run meanwhile would find the prebuilt kernels.
  const cwd = copyOfSources(join(folder, "checkout"));
  cpSync(join(PACKAGE_FOLDER, "dist"), join(cwd, "dist"), { recursive: true });
  symlinkSync(join(PACKAGE_FOLDER, "node_modules"), join(cwd, "node_modules"), "junction");
  await execute("npm", ["run", "build:prebuilt"], { cwd, env: { ...process.env, DRAGOMAN_TARGETS: ownTarget() } });
  await execute("npm", ["pack", "--ignore-scripts", "--pack-destination", folder], { cwd });
  return join(folder, readdirSync(folder).filter((name) => name.endsWith(".tgz"))[0]);
}

export async function gitUrl(folder: string): Promise<string> {
  const cwd = copyOfSources(join(folder, "repository"));
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  for (const words of [["init"], ["add", "."], [...author, "commit", "-m", "Test"]])
    await execute("git", words, { cwd });
  return `git+${pathToFileURL(cwd)}`;
}

/** Makes a new project. Gives its environment, with no compiler in reach and no compiled kernels in the cache. */
export function newProject(project: string, node = process.execPath): NodeJS.ProcessEnv {
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), JSON.stringify({ type: "module" }));
  const PATH = pathWith(`${project}-tools`, node, { compiler: false });
  // `npm run` hands down its own project's settings, such as its prefix.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_|CXX$|NODE_ENV$)/.test(name));
  return { ...Object.fromEntries(inherited), PATH, DRAGOMAN_CACHE: `${project}-cache`, ZIG: "none-may-be-needed" };
}

export async function install(project: string, ...words: string[]): Promise<NodeJS.ProcessEnv> {
  const env = newProject(project);
  await execute("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", ...words], { cwd: project, env });
  return env;
}

/** Puts one of this folder's programs into a project, and gives its path. */
export function addProgram(project: string, name: string): string {
  const outfile = join(project, `${name}.js`);
  const entryPoints = [fileURLToPath(new URL(`${name}.ts`, import.meta.url))];
  buildSync({ entryPoints, outfile, bundle: true, format: "esm", platform: "node", external: ["dragoman"] });
  return outfile;
}

/** Judges what case-table.ts printed, and gives the instruction sets that it tried. */
export function expectAgreement(printed: string, target: string): string[] {
  const { origin, path, failures } = JSON.parse(printed);
  expect([origin, path.split(/[\\/]/).at(-2)]).toEqual(["prebuilt", target]);
  expect(failures).toHaveProperty("portable");
  expect(Object.values(failures).flat()).toEqual([]);
  return Object.keys(failures);
}

export function bytesIn(folder: string): number {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return paths.reduce((sum, path) => sum + lstatSync(join(folder, path)).size, 0);
}
