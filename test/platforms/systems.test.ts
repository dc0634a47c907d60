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

/** In a mount namespace of its own, so nothing else sees the change. */
const WITH_MUSL = 'for file in /lib/ld-musl-x86_64.so.1 /usr/bin/ldd; do mount --bind "$0$file" $file; done; exec "$@"';

const SYSTEMS = [
  {
    target: "linux-x64-musl",
    needs: ["/lib/ld-musl-x86_64.so.1", "unshare", "apt-get", "python3"],
    node: async () => [
      ...["unshare", "--map-root-user", "--mount", "sh", "-ec", WITH_MUSL, await muslRoot("amd64")],
      await wheelNode("musllinux_1_2_x86_64"),
    ],
  },
  {
    target: "win32-x64",
    needs: ["wine", "micromamba"],
    node: async () => [
      ...["env", `WINEPREFIX=${await winePrefix()}`, "wine", "cmd", "/c"],
      `Z:${join(await condaNode("win-64", 20), "node.exe").replaceAll("/", "\\")}`,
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
  async function run(...words: string[]): Promise<string> {
    // Node under Wine can write only to files that Wine has opened.
    const [inner, outer] = os === "win32" ? [["<nul", ">printed", "2>said"], ""] : [[], ">printed 2>said"];
    const script = `"$@" </dev/null ${outer} || { cat said >&2; exit 1; }`;
    await execute("sh", ["-c", script, "sh", ...start, ...words, ...inner], { cwd, env });
    return readFileSync(join(cwd, "printed"), "utf8");
  }

  writeFileSync(join(cwd, "text.txt"), "Where is the station?\r\n");
  const command = ["node_modules/dragoman/entry/dragoman.js", "translate", "--device", "cpu", "--threads", "2"];
  expect(await run(...command, "text.txt")).toBe("Wo ist der Bahnhof?\r\n");

  addProgram(cwd, "case-table");
  await context.annotate(expectAgreement(await run("case-table.js"), target).join(", "));
});
