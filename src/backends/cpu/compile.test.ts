import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { scratchFolder } from "../../../test/support/folders.ts";
import { refusal } from "../../../test/support/runs.ts";
import { nativeLibrary } from "./compile.ts";

afterEach(() => vi.unstubAllEnvs());

/** A compiler that fails with these words. It gives the number of times that it has been asked to compile. */
function failingCompiler(complaint: string): () => number {
  const folder = scratchFolder();
  const [script, calls] = [join(folder, "compiler.cjs"), join(folder, "calls")];
  writeFileSync(
    script,
    `if (process.argv.includes("--version")) process.exit(0);
    require("fs").appendFileSync(${JSON.stringify(calls)}, ".");
    console.error(${JSON.stringify(complaint)});
    process.exit(1);`,
  );
  vi.stubEnv("CXX", `node ${script}`);
  vi.stubEnv("DRAGOMAN_CACHE", folder);
  return () => readFileSync(calls).length;
}

describe.skipIf(process.platform === "win32")("a build that fails", () => {
  it.each([
    ["vector.h:3:1: error: no such type", 1],
    ["c++: error: unrecognized command-line option '-mavx512vnni'", 1],
    ["c++: fatal error: Killed signal terminated program cc1plus", 2],
  ])("with %s is tried %i time(s) in two starts", async (complaint, tries) => {
    const compilations = failingCompiler(complaint);
    const message = await refusal(nativeLibrary());
    expect(message).toContain(complaint);
    const forOneTry = compilations();
    expect(await refusal(nativeLibrary())).toBe(message);
    expect(compilations()).toBe(tries * forOneTry);
  });
});
