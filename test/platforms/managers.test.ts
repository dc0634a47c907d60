/** Each package manager, with the commands and settings that docs/installing.md gives. */
import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, type TestContext, test } from "vitest";
import { execute, gitUrl, newProject } from "../package/installing.ts";
import { scratchFolder } from "../support/folders.ts";
import { condaNode, fromNpm, needPrograms, TARBALL } from "./tools.ts";

const PNPM = {
  tarball: `printf 'allowBuilds:\\n  koffi: false\\n' > pnpm-workspace.yaml && pnpm add "$TARBALL"`,
  git: `printf 'allowBuilds:\\n  koffi: false\\n  "dragoman@%s#%s": true\\n' "$URL" "$COMMIT" > pnpm-workspace.yaml &&
    pnpm add "$URL"`,
};

const MANAGERS = [
  { manager: "npm@10", tarball: 'npm install "$TARBALL"', git: 'npm install "$URL"' },
  { manager: "npm@12", tarball: 'npm install "$TARBALL"', git: 'npm install --allow-git=root "$URL"' },
  { manager: "pnpm@10", ...PNPM },
  { manager: "pnpm@12", ...PNPM },
  { manager: "bun@1", tarball: 'bun add "$TARBALL"', git: 'bun add "$URL" && bun install --cwd node_modules/dragoman' },
];

const PROGRAM = `import { Translator } from "dragoman";
const translator = await Translator.load();
console.log(translator.device, (await translator.translate("Where is the station?")).text);
await translator.dispose();`;

/** A new project, and a shell in it that has the manager and no compiler. */
async function projectUnder(context: TestContext, manager: string) {
  needPrograms(context, "micromamba");
  const cwd = join(scratchFolder(), "project");
  const env = newProject(cwd, join(await condaNode("linux-64", 24), "bin", "node"));
  env.PATH = [await fromNpm(manager), env.PATH].join(delimiter);
  writeFileSync(join(cwd, "program.js"), PROGRAM);
  const shell = async (line: string, more = {}) =>
    (await execute("sh", ["-c", line], { cwd, env: { ...env, ...more } })).stdout;
  async function expectTranslations(device: string): Promise<void> {
    expect(await shell("echo 'Where is the station?' | node_modules/.bin/dragoman translate")).toMatch(/^Wo ist der B/);
    expect(await shell("node program.js")).toMatch(new RegExp(`^${device} .* Wo ist der Bahnhof\\?\\n$`));
  }
  return { cwd, shell, expectTranslations };
}

describe.each(MANAGERS)("$manager", ({ manager, tarball, git }) => {
  test("installs the tarball, which translates natively", async (context) => {
    const { shell, expectTranslations } = await projectUnder(context, manager);
    await shell(tarball, { TARBALL });
    await expectTranslations("cpu");
  });

  test("installs from a git URL with no Zig, and that translates in WebAssembly", async (context) => {
    const { cwd, shell, expectTranslations } = await projectUnder(context, manager);
    const URL = await gitUrl(scratchFolder());
    const { stdout } = await execute("git", ["rev-parse", "HEAD"], { cwd: fileURLToPath(URL.replace("git+", "")) });
    await shell(git, { URL, COMMIT: stdout.trim() });
    expect(existsSync(join(cwd, "node_modules/dragoman/dist/prebuilt"))).toBe(false);
    await expectTranslations("wasm");
  });
});

test("what Bun leaves unbuilt says so", async (context) => {
  const { shell } = await projectUnder(context, "bun@1");
  await shell('bun add "$URL"', { URL: await gitUrl(scratchFolder()) });
  await expect(shell("bunx dragoman doctor")).rejects.toThrow("Dragoman has not been built");
  await expect(shell("bun program.js")).rejects.toThrow("the-build-did-not-run");
});
