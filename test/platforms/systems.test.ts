/** The prebuilt kernels of other systems, each under that system's own Node. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TARGETS } from "../../src/backends/cpu/prebuilt.ts";
import { addProgram, execute, expectAgreement, install } from "../package/installing.ts";
import { scratchFolder } from "../support/folders.ts";
import { condaNode, muslRoot, needPrograms, TARBALL, wheelNode, winePrefix } from "./tools.ts";

test("the tarball has one library for every system", async () => {
  const { stdout } = await execute("tar", ["--list", "--file", TARBALL]);
  const found = [...stdout.matchAll(/^package\/dist\/prebuilt\/(.+)\/kernels-/gm)].map(([, target]) => target);
  expect(found.sort()).toEqual([...TARGETS].sort());
});

const SYSTEMS = [
  {
    target: "linux-x64-musl",
    needs: ["/lib/ld-musl-x86_64.so.1", "python3"],
    node: async () => [await wheelNode("musllinux_1_2_x86_64")],
  },
  {
    target: "win32-x64",
    needs: ["wine", "micromamba"],
    node: async () => [
      "env",
      `WINEPREFIX=${await winePrefix()}`,
      "wine",
      join(await condaNode("win-64", 20), "node.exe"),
    ],
  },
  {
    target: "linux-arm64",
    needs: ["qemu-aarch64", "aarch64-linux-gnu-g++", "python3"],
    node: async () => ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", await wheelNode("manylinux_2_28_aarch64")],
  },
  {
    target: "linux-arm64-musl",
    needs: ["qemu-aarch64", "apt-get", "python3"],
    node: async () => ["qemu-aarch64", "-L", await muslRoot("arm64"), await wheelNode("musllinux_1_2_aarch64")],
  },
];

test.for(SYSTEMS)("$target agrees with the reference, and translates", async ({ target, needs, node }, context) => {
  needPrograms(context, ...needs);
  const start = await node();
  const cwd = join(scratchFolder(), "für alle");
  const [os, cpu] = target.split("-");
  const env = await install(cwd, "--ignore-scripts", `--os=${os}`, `--cpu=${cpu}`, TARBALL);
  /** Node under Wine cannot write to this system's pipes. */
  async function run(...words: string[]): Promise<string> {
    const script = '"$@" </dev/null >printed 2>said || { cat said >&2; exit 1; }';
    await execute("sh", ["-c", script, "sh", ...start, ...words], { cwd, env });
    return readFileSync(join(cwd, "printed"), "utf8");
  }

  writeFileSync(join(cwd, "text.txt"), "Where is the station?\r\n");
  const command = ["node_modules/dragoman/entry/dragoman.js", "translate", "--device", "cpu", "--threads", "2"];
  expect(await run(...command, "text.txt")).toBe("Wo ist der Bahnhof?\r\n");

  addProgram(cwd, "case-table");
  await context.annotate(expectAgreement(await run("case-table.js"), target).join(", "));
});
