import { expect, it, onTestFinished, vi } from "vitest";
import { Downloads, safeName } from "./downloads.ts";
import { Lanes } from "./lanes.ts";

function fakeTime() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
}

it("keeps a file for half an hour, under a name that cannot be guessed", () => {
  fakeTime();
  const downloads = new Downloads(100);
  const keys = [1, 2].map(() => downloads.add("a.txt", new Uint8Array(1)));
  expect(keys[0]).toMatch(/^[\da-f-]{36}\.a\.txt$/);
  expect(keys[0]).not.toBe(keys[1]);
  vi.advanceTimersByTime(29 * 60_000);
  expect(downloads.response(keys[0])?.status).toBe(200);
  vi.advanceTimersByTime(60_000);
  expect(downloads.response(keys[0])).toBeUndefined();
});

it("makes room by dropping files that were fetched or have waited, and no others", () => {
  fakeTime();
  const downloads = new Downloads(100);
  const add = () => downloads.add("a.txt", new Uint8Array(40));
  const held = (...keys: string[]) => keys.map((key) => downloads.response(key, false) !== undefined);
  const [first, second] = [add(), add()];
  expect(add).toThrow("too many files");
  downloads.response(second);
  vi.advanceTimersByTime(1000);
  const third = add();
  expect(held(first, second, third)).toEqual([true, false, true]);
  vi.advanceTimersByTime(61_000);
  expect(held(add(), first, third)).toEqual([true, false, true]);
});

it.each([
  ["../../etc/a.txt", "a.txt"],
  ["C:\\Users\\Ann\\Grüße 1.txt", "Grüße 1.txt"],
  ['a"; b=\r\nX: %2f\u202e.txt', "a__ b___X_ _2f_.txt"],
  [".txt", "_.txt"],
  [`${"𠮷".repeat(100)}a.txt`, `_${"𠮷".repeat(29)}a.txt`],
])("makes the name %j safe", (given, safe) => {
  expect(safeName(given)).toBe(safe);
});

it("runs tasks in their lanes, passes over one whose client left, and rests after a failure", async () => {
  fakeTime();
  const [lanes, leaving, started] = [new Lanes(1, 500), new AbortController(), [] as string[]];
  const run = (name: string, signal = new AbortController().signal) =>
    lanes.run(async () => {
      started.push(name);
      if (name === "failing") throw new Error(name);
    }, signal);
  const all = Promise.allSettled([run("failing"), run("left", leaving.signal), run("last")]);
  leaving.abort();
  await vi.advanceTimersByTimeAsync(499);
  expect(started).toEqual(["failing"]);
  await vi.advanceTimersByTimeAsync(1);
  expect((await all).map(({ status }) => status)).toEqual(["rejected", "rejected", "fulfilled"]);
  await run("again");
  expect(started).toEqual(["failing", "last", "again"]);
});
