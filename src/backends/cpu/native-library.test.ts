import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, it, type TestContext, vi } from "vitest";
import { scratchFolder } from "../../../test/support/folders.ts";
import { need } from "../../../test/support/peers.ts";
import { refusal } from "../../../test/support/runs.ts";
import { nativeLibrary } from "./compile.ts";
import { loadNativeLibrary } from "./native-library.ts";
import { prebuiltLibrary } from "./prebuilt.ts";

vi.mock("./prebuilt.ts");
afterEach(() => vi.unstubAllEnvs());

function prebuiltOf(write: (path: string) => void): string {
  const path = join(scratchFolder(), "kernels.so");
  write(path);
  vi.mocked(prebuiltLibrary).mockReturnValue(path);
  return path;
}

const damagedPrebuilt = () => prebuiltOf((path) => writeFileSync(path, "not a library"));

async function compiled(context: TestContext): Promise<string> {
  const path = await nativeLibrary().catch(() => "");
  need(context, path !== "", "there is no C++ compiler");
  return path;
}

it("takes the prebuilt kernels first, unless told otherwise", async (context) => {
  const own = await compiled(context);
  const path = prebuiltOf((path) => copyFileSync(own, path));
  expect(await loadNativeLibrary()).toMatchObject({ origin: "prebuilt", path });
  vi.stubEnv("DRAGOMAN_KERNELS", "compiled");
  expect(await loadNativeLibrary()).toMatchObject({ origin: "compiled", path: own });
});

it("compiles when the prebuilt kernels do not load", async (context) => {
  const path = await compiled(context);
  damagedPrebuilt();
  expect(await loadNativeLibrary()).toMatchObject({ origin: "compiled", path });
});

it.skipIf(process.platform === "win32")("gives both causes when neither can be had", async () => {
  damagedPrebuilt();
  vi.stubEnv("CXX", "/nonexistent");
  vi.stubEnv("DRAGOMAN_CACHE", scratchFolder());
  expect(await refusal(loadNativeLibrary())).toMatch(/kernels.so did not load .*, and CXX names "\/nonexistent"/);
});

it("refuses an unknown origin", async () => {
  vi.stubEnv("DRAGOMAN_KERNELS", "fast");
  expect(await refusal(loadNativeLibrary())).toBe('DRAGOMAN_KERNELS is "fast"; use prebuilt or compiled');
});
