import { expect, it, vi } from "vitest";
import { scratchFolder } from "../../../test/support/folders.ts";
import { refusal, trainSmall, weightsOf } from "../../../test/support/runs.ts";

/** The disk is full from the moment that this many more files have been begun. */
const disk = vi.hoisted(() => ({ room: Infinity, begun: 0 }));

vi.mock("node:fs/promises", async (original) => {
  const real = await original();
  const open = async (path, flags, ...rest) => {
    const file = await real.open(path, flags, ...rest);
    // A run goes on without its report.
    if (flags !== "w" || path.includes("report.html") || disk.begun++ < disk.room) return file;
    await file.close();
    throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
  };
  return { ...real, open };
});

it("a disk that fills at any file of a run is named, and the same command then ends with the same weights", async () => {
  const changes = { steps: 4, checkpointEvery: 2, validation: false, vocabSize: 260 };
  const { model } = await trainSmall(scratchFolder(), changes);
  const files = disk.begun;
  expect(files).toBeGreaterThan(12);
  for (let room = 0; room < files; room++) {
    const out = scratchFolder();
    Object.assign(disk, { room, begun: 0 });
    expect(await refusal(trainSmall(out, changes))).toMatch(/disk is full.*same command/);
    disk.room = Infinity;
    await trainSmall(out, changes);
    expect(weightsOf(out).equals(weightsOf(model))).toBe(true);
  }
});
