/**
 * program/ is a user's program that was written against release 0.1.0, and uses all of its public interface.
 * It compiled and ran there. If it fails here, so do users' programs: mend the package, not the program.
 */
import { execFile } from "node:child_process";
import { cpSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expect, it } from "vitest";
import { scratchFolder } from "../support/folders.ts";
import { marianFolder, OWN_MODEL } from "../support/marian.ts";

const { resolve } = createRequire(import.meta.url);
const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** What it printed, if it failed. */
const failureOf = (args: string[], cwd?: string) =>
  new Promise((done) =>
    execFile(process.execPath, args, { cwd }, (error, stdout) => done(error && error.message + stdout)),
  );

it("a program for the first release type-checks against the build", async () => {
  expect(await failureOf([resolve("typescript/bin/tsc"), "-p", here("tsconfig.json")])).toBeNull();
});

it.each(["training", "translating", "serving", "commands"])("its part on %s runs on the build", async (part) => {
  const folder = scratchFolder();
  cpSync(OWN_MODEL, join(folder, "model"), { recursive: true });
  cpSync(join(OWN_MODEL, "../generated.tsv"), join(folder, "pairs.tsv"));
  cpSync(marianFolder(), join(folder, "marian"), { recursive: true });
  const tsx = pathToFileURL(resolve("tsx")).href;
  expect(await failureOf(["--import", tsx, here(`program/${part}.ts`)], folder)).toBeNull();
});
