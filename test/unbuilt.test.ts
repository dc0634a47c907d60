/** The package as a package manager leaves it when it does not run the build. */
import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { PACKAGE_FOLDER } from "../src/backends/sources.ts";
import { scratchFolder } from "./support/folders.ts";

function runUnbuilt(...words: string[]) {
  const cwd = scratchFolder();
  for (const name of ["package.json", "entry"]) {
    cpSync(join(PACKAGE_FOLDER, name), join(cwd, "node_modules/dragoman", name), { recursive: true });
  }
  return spawnSync(process.execPath, words, { cwd, encoding: "utf8" });
}

it("the command says what happened, and what to do", () => {
  expect(runUnbuilt("node_modules/dragoman/entry/dragoman.js", "translate")).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/^error: Dragoman has not been built.*prepare script.*tarball.*pnpm and Bun/s),
  });
});

it("the import's error does too", () => {
  const { status, stderr } = runUnbuilt("--input-type=module", "-e", 'import { Translator } from "dragoman"');
  expect(status).toBe(1);
  expect(stderr).toMatch(/Cannot find module .*dist.*the-build-did-not-run--ask-npx-dragoman/);
});
