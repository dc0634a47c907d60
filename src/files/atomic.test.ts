import { readdirSync, readFileSync } from "node:fs";
import { rename } from "node:fs/promises";
import { dirname } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { fileOf } from "../../test/support/corpora.ts";
import { replaceFile } from "./atomic.ts";

vi.mock("node:fs/promises", { spy: true });

function refuseOnceOn(platform: string): void {
  const system = vi.spyOn(process, "platform", "get").mockReturnValue(platform);
  onTestFinished(() => system.mockRestore());
  vi.mocked(rename).mockRejectedValueOnce(Object.assign(new Error("not permitted"), { code: "EPERM" }));
}

it("waits on Windows for another program to let go of a file", async () => {
  const path = fileOf("a.txt", "old");
  refuseOnceOn("win32");
  await replaceFile(path, "new");
  expect(readFileSync(path, "utf8")).toBe("new");
});

it("takes a refusal as final elsewhere, and leaves the file as it was", async () => {
  const path = fileOf("a.txt", "old");
  refuseOnceOn("linux");
  await expect(replaceFile(path, "new")).rejects.toThrow("a.txt could not be written");
  expect(readFileSync(path, "utf8")).toBe("old");
  expect(readdirSync(dirname(path))).toEqual(["a.txt"]);
});
