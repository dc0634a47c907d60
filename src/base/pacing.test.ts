import { expect, test } from "vitest";
import { inOverlappingParts, nextTurn, summedProgress } from "./pacing.ts";

function started() {
  const running = new Map<string, { resolve(): void; reject(error: Error): void }>();
  const work = (part: string[]) =>
    new Promise<void>((resolve, reject) => running.set(part.join(""), { resolve, reject }));
  return { running, all: inOverlappingParts([..."abcdefgh"], () => 0.5, work) };
}

test("a part begins as soon as one of two has ended", async () => {
  const { running } = started();
  expect([...running.keys()]).toEqual(["a", "bc"]);
  running.get("bc")?.resolve();
  await nextTurn();
  expect([...running.keys()]).toEqual(["a", "bc", "de"]);
});

test("after a failure no part begins, and the one that is running is waited for", async () => {
  const { running, all } = started();
  const errors: Error[] = [];
  all.catch((error) => errors.push(error));
  running.get("a")?.reject(new Error("No."));
  await nextTurn();
  expect(errors).toEqual([]);
  running.get("bc")?.resolve();
  await nextTurn();
  expect([errors, running.size]).toEqual([[new Error("No.")], 2]);
});

test("the progress of parts adds up", () => {
  const sums: number[] = [];
  const newPart = summedProgress((sum) => sums.push(sum));
  const [first, second] = [newPart(), newPart()];
  for (const [report, done] of [
    [first, 2],
    [second, 1],
    [first, 5],
  ] as const)
    report(done);
  expect(sums).toEqual([2, 3, 6]);
});
