/** What must work however the package was installed. The install is read-only, and the user is never root. */
import { chmodSync, copyFileSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import { PAIRS, suiteFolder } from "../support/runs.ts";
import { addProgram, bytesIn, execute, install, pathWith } from "./installing.ts";

const NOBODY = 65_534;
/** Root may write anywhere. */
const USER = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
const OTHER_NODES = process.env.DRAGOMAN_NODES?.split(delimiter).filter(Boolean) ?? [];

function openFolder(path: string): string {
  mkdirSync(path);
  chmodSync(path, 0o777);
  return path;
}

/** A user's machine, and the device that the install gives there. */
interface Machine {
  readonly hasCompiler: boolean;
  readonly device: "cpu" | "wasm";
}

/** Gives the project's folder. */
export function checkInstall(specifierIn: (folder: string) => Promise<string>, machines: readonly Machine[]): string {
  const folder = suiteFolder();
  const project = join(folder, "a project");
  const installed = join(project, "node_modules");
  const home = openFolder(join(folder, "home"));

  beforeAll(async () => {
    chmodSync(folder, 0o755);
    await install(project, await specifierIn(folder));
    copyFileSync(new URL("program.ts", import.meta.url), join(project, "program.ts"));
    for (const name of ["program", "case-table"]) addProgram(project, name);
    await execute("chmod", ["-R", "a+rX,a-w", project]);
  });
  afterAll(() => execute("chmod", ["-R", "u+w", folder]));

  /** A working folder with a corpus, and a way to run programs there. */
  function userOf(node: string, name: string, hasCompiler: boolean) {
    const cwd = openFolder(join(folder, name));
    writeFileSync(
      join(cwd, "pairs.tsv"),
      PAIRS.slice(0, 40)
        .map((pair) => `${pair.join("\t")}\n`)
        .join(""),
    );
    // Users with a compiler share a home, so the kernels are compiled once.
    const env = { PATH: pathWith(join(cwd, "bin"), node, { compiler: hasCompiler }), HOME: hasCompiler ? home : cwd };
    const run = (program: string, ...words: string[]) => execute(program, words, { cwd, env, ...USER });
    return { cwd, run, dragoman: (line: string) => run(join(installed, ".bin", "dragoman"), ...line.split(" ")) };
  }

  test("it takes under 70 MB with its dependencies", async ({ annotate }) => {
    const bytes = bytesIn(installed);
    await annotate(`${(bytes / 1e6).toFixed(1)} MB`);
    expect(bytes).toBeLessThan(70e6);
  });

  test("a strict TypeScript program compiles against it", async () => {
    const types = ["--typeRoots", join(PACKAGE_FOLDER, "node_modules", "@types"), "--types", "node"];
    const options = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", ...types];
    const tsc = join(PACKAGE_FOLDER, "node_modules", ".bin", "tsc");
    const { stdout } = await execute(tsc, [...options, "program.ts"], { cwd: project }).catch((failure) => failure);
    expect(stdout).toBe("");
  });

  test("it exports the page with the bundled model, as files that the user may change", async () => {
    const { cwd, run, dragoman } = userOf(process.execPath, "exporting", false);
    await dragoman("export --format web --out site");
    const needed = ["index.html", "page.js", "worker.js", "kernels.wasm", "model"];
    expect(readdirSync(join(cwd, "site"))).toEqual(expect.arrayContaining(needed));
    await run("node", "-e", 'fs.appendFileSync("site/index.html", "")');
  });

  if (OTHER_NODES.length === 0) test("other versions of Node", ({ skip }) => skip("DRAGOMAN_NODES names none"));

  describe.each([process.execPath, ...OTHER_NODES].map((node, i) => ({ node, i })))("on $node", ({ node, i }) => {
    test.each(machines)(
      "the command and the library train and translate on $device",
      async ({ hasCompiler, device }) => {
        const { cwd, run, dragoman } = userOf(node, `${device} für ${i}`, hasCompiler);
        const { stderr } = await dragoman("train pairs.tsv --out by-command --steps 3 --batch-tokens 64");
        expect(stderr).toContain(`Device: ${device}`);
        expect(stderr.includes("no C++ compiler was found")).toBe(device === "wasm");
        expect(stderr).not.toContain("Warning");
        expect(existsSync(join(cwd, "by-command", "report.html"))).toBe(true);
        writeFileSync(join(cwd, "text.txt"), "Where is the station?\n");
        expect((await dragoman("translate --model by-command --max-length 4 text.txt")).stdout).toMatch(/^.+\n$/);

        const printed = JSON.parse((await run("node", join(project, "program.js"))).stdout);
        expect(printed.device).toMatch(new RegExp(`^${device}`));
        expect(printed.score).toBeCloseTo(100);
        expect(printed.own.text).not.toBe("");
      },
    );
  });
  return project;
}
