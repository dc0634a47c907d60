import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { scratchFolder } from "../../../test/support/folders.ts";
import { contentsOf } from "../../../test/support/runs.ts";
import { opening, scalarsRecord } from "./event-records.ts";
import { RunLog } from "./log.ts";

const NOW = 1_800_000_000;
const lossAt = (step: number, loss = step) => scalarsRecord(NOW, step, [["train/loss", loss]]);
const filesOf = (run: string) =>
  readdirSync(join(run, "tensorboard"))
    .sort()
    .map((name) => join(run, "tensorboard", name));
const bytesOf = (run: string) => filesOf(run).map((path) => readFileSync(path));

/** Steps 1 to 3, of which a checkpoint counts on the first two. */
function crashedRun() {
  const clock = vi.spyOn(Date, "now").mockReturnValue(1000 * NOW);
  onTestFinished(() => clock.mockRestore());
  const run = scratchFolder();
  const log = new RunLog(run, 0);
  for (const step of [1, 2]) log.add({ step, loss: step });
  const saved = log.bytes;
  log.add({ step: 3, loss: 3 });
  return { run, saved, clock };
}

it("drops the steps after the checkpoint, and goes on in a new file", () => {
  const { run, saved } = crashedRun();
  new RunLog(run, saved).add({ step: 3, loss: 7 });
  expect(bytesOf(run)).toEqual([
    Buffer.concat([opening(NOW, 0), lossAt(1), lossAt(2)]),
    Buffer.concat([opening(NOW, 3), lossAt(3, 7)]),
  ]);
});

it("changes nothing that agrees with the log, at any later time", () => {
  const { run, clock } = crashedRun();
  const before = contentsOf(run);
  clock.mockReturnValue(2000 * NOW);
  new RunLog(run, Infinity);
  expect(contentsOf(run)).toEqual(before);
});

it("has each step once again after a file was cut off, damaged or deleted", () => {
  const { run } = crashedRun();
  const [[path], [whole]] = [filesOf(run), bytesOf(run)];
  const places = Array.from({ length: whole.length / 5 }, (_, i) => 5 * i);
  const damaged = places.flatMap((at) => [whole.subarray(0, at), whole.with(at, whole[at] ^ 4)]);
  for (const bytes of [undefined, ...damaged]) {
    for (const each of filesOf(run)) rmSync(each);
    if (bytes) writeFileSync(path, bytes);
    new RunLog(run, Infinity);
    const events = bytesOf(run).map((file) => file.subarray(opening(NOW, 0).length));
    expect(Buffer.concat(events)).toEqual(Buffer.concat([lossAt(1), lossAt(2), lossAt(3)]));
  }
});

it("names nested numbers by their path, and gives NaN for one that is not finite", () => {
  const { run } = crashedRun();
  new RunLog(run, Infinity).add({ step: 3, validation: { loss: Infinity, directions: { "en-de": { bleu: 9 } } } });
  const scalars = Object.entries({ "validation/loss": Number.NaN, "validation/en-de/bleu": 9 });
  expect(bytesOf(run)[1]).toEqual(Buffer.concat([opening(NOW, 4), scalarsRecord(NOW, 3, scalars)]));
});
