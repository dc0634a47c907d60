/**
 * The Dockerfile's steps, replayed with no Docker engine. A folder stands for each stage's root, and this machine, less
 * its compilers, for the base image. So the steps that change the system itself are left out.
 */
import { cpSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import { execute, newProject } from "../package/installing.ts";
import { scratchFolder } from "../support/folders.ts";
import { portOf } from "./serving.ts";
import { condaNode, needPrograms } from "./tools.ts";

const linesOf = (file: string) => readFileSync(join(PACKAGE_FOLDER, file), "utf8").match(/^[^#\n].*/gm);

function copyContext(folder: string): void {
  const kept = linesOf(".dockerignore")
    .filter((line) => line.startsWith("!"))
    .map((line) => line.slice(1).replaceAll(".", "\\.").replaceAll("*", ".*"));
  for (const name of readdirSync(PACKAGE_FOLDER).filter((name) => new RegExp(`^(${kept.join("|")})$`).test(name))) {
    cpSync(join(PACKAGE_FOLDER, name), join(folder, name), { recursive: true });
  }
}

test("its steps give a healthy server that translates natively", async (context) => {
  needPrograms(context, "micromamba", "python3");
  const folder = scratchFolder();
  const node = join(await condaNode("linux-64", 24), "bin", "node");
  const env = { ...newProject(join(folder, "base"), node), ZIG: process.env.ZIG };
  const commands: Record<string, string[]> = {};
  let [root, cwd] = ["", ""];
  for (const line of linesOf("Dockerfile")) {
    const [, verb, given] = /^(\w+) (.*)/.exec(line);
    const rest = given.replace(/(?<=^|[ "=])\/(source|app|cache)\b/g, (path) => root + path);
    if (verb === "FROM") root = join(folder, / AS (\w+)/.exec(rest)?.[1] ?? "image");
    if (verb === "WORKDIR") cwd = mkdirSync(rest, { recursive: true }) && rest;
    if (verb === "RUN" && !/^(apt-get|install -d)/.test(rest)) await execute("sh", ["-c", rest], { cwd, env });
    if (verb === "ENV") Object.assign(env, Object.fromEntries(rest.split(" ").map((each) => each.split("="))));
    if (verb === "ENTRYPOINT" || verb === "HEALTHCHECK") commands[verb] = JSON.parse(rest.slice(rest.indexOf("[")));
    if (line === "COPY . .") copyContext(cwd);
    else if (verb === "COPY") {
      const [, stage, from, to] = /^--from=(\w+) (\S+) (\S+)$/.exec(given);
      cpSync(join(folder, stage, from), join(root, to), { recursive: true, verbatimSymlinks: true });
    }
  }
  await execute("rm", ["-r", join(folder, "pack")]);

  const port = await portOf([...commands.ENTRYPOINT, "--host=127.0.0.1", "--port=0", "--device=cpu"], root, env);
  const body = new URLSearchParams({ q: "Where is the station?", source: "en", target: "de" });
  const reply = await fetch(`http://127.0.0.1:${port}/translate`, { method: "POST", body });
  expect(await reply.json()).toMatchObject({ translatedText: "Wo ist der Bahnhof?" });
  const [program, ...words] = commands.HEALTHCHECK.map((word) => word.replace("5000", `${port}`));
  await execute(program, words, { env });
});
