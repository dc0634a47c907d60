import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratchFolder } from "../../../test/support/folders.ts";
import { refusal, trainSmall } from "../../../test/support/runs.ts";
import { LOCK_FILE, lockFolder } from "./lock.ts";

const lock = (folder) => lockFolder(folder, expect.unreachable);

it("refuses a second run for as long as the first holds the folder", async () => {
  const out = scratchFolder();
  const unlock = await lock(out);
  for (const _ of [1, 2]) expect(await refusal(trainSmall(out))).toContain(`in use: process ${process.pid}`);
  unlock();
  await trainSmall(out, { steps: 1 });
  expect(readdirSync(out)).not.toContain(LOCK_FILE);
});

it("lets exactly one of many in", async () => {
  const out = scratchFolder();
  const tries = await Promise.allSettled(Array.from({ length: 8 }, () => lock(out)));
  const winners = tries.filter(({ status }) => status === "fulfilled");
  for (const { value: unlock } of winners) unlock();
  expect(winners).toHaveLength(1);
});

it("is not blocked by a lock file that names a living process", async () => {
  const out = scratchFolder();
  writeFileSync(join(out, LOCK_FILE), `process ${process.pid} on ${hostname()}`);
  expect((await trainSmall(out, { steps: 1 })).steps).toBe(1);
});

it("takes back the folders that it made, and no others", async () => {
  const parent = scratchFolder();
  (await lock(join(parent, "a", "b")))();
  expect([existsSync(parent), readdirSync(parent)]).toEqual([true, []]);
});
