import { execFile } from "node:child_process";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { refusal } from "../../../test/support/runs.ts";
import { findCompiler } from "./compiler.ts";

vi.mock("node:child_process", async (original) => ({ ...(await original()), execFile: vi.fn() }));
const FILES = ["/usr/bin/c++", "/usr/bin/g++", "/usr/bin/clang++", "/opt/brew/g++", "/Library/Developer"];
vi.mock("node:fs", async (original) => ({ ...(await original()), existsSync: (path) => FILES.includes(path) }));

/** Every program runs, but xcode-select fails unless it has a folder to name. Gives the programs that were started. */
function macWith(developerFolder: string | undefined, PATH: string, CXX = ""): string[] {
  const started = [];
  vi.stubEnv("PATH", PATH);
  vi.stubEnv("CXX", CXX);
  vi.mocked(execFile).mockImplementation((command, _words, done) => {
    started.push(command);
    done(command === "xcode-select" && !developerFolder ? new Error() : null, { stdout: `${developerFolder}\n` });
  });
  return started;
}

describe.skipIf(process.platform === "win32")("on a Mac", () => {
  beforeEach(() => void vi.spyOn(process, "platform", "get").mockReturnValue("darwin"));
  afterEach(() => {
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
  });

  it.each([
    [undefined, ""],
    ["/Applications/Deleted.app", ""],
    [undefined, "/usr/bin/clang++"],
    [undefined, "ccache g++"],
  ])("with Apple's tools in %s and CXX=%s, none of the stand-ins that open its installer is run", async (at, CXX) => {
    const started = macWith(at, "/usr/bin", CXX);
    expect(await refusal(findCompiler())).toContain("xcode-select --install");
    expect(started).toEqual(["xcode-select"]);
  });

  it("another compiler is still found", async () => {
    macWith(undefined, "/opt/brew:/usr/bin");
    expect((await findCompiler()).words).toEqual(["g++"]);
  });

  it("Apple's is used once it is installed", async () => {
    macWith("/Library/Developer", "/usr/bin");
    expect((await findCompiler()).words).toEqual(["c++"]);
  });
});
