import { expect, it } from "vitest";
import { PAPER_SEARCH } from "../search/beam.ts";
import { Scheduler, SentenceQueue } from "./scheduler.ts";

const SEARCH = { ...PAPER_SEARCH, nBest: 1 };

/** Its batches hold 4 sources, or 2 if one is longer than 50. It notes their lengths, and echoes them. */
function echoingModel(during = async (_signal: AbortSignal) => {}) {
  const batches: number[][] = [];
  return {
    batches,
    batchSize: (longest) => (longest.length > 50 ? 2 : 4),
    async search(sources, { signal }) {
      batches.push(sources.map(({ length }) => length));
      await during(signal);
      signal.throwIfAborted();
      return sources.map((tokens) => [{ tokens, score: 0, cut: false }]);
    },
  };
}

function ask(scheduler, model, lengths: number[], { search = SEARCH, signal = new AbortController().signal } = {}) {
  const queue = new SentenceQueue(model, signal, () => {});
  const found = lengths.map((length) => queue.search(new Array(length).fill(1), search));
  scheduler.admit(queue);
  return Promise.all(found).then((all) => all.map(([{ tokens }]) => tokens.length));
}

it("gives a call that is alone full batches of like length", async () => {
  const model = echoingModel();
  const lengths = [3, 60, 1, 8, 5, 70, 2, 7, 80, 4, 6, 9];
  expect(await ask(new Scheduler(), model, lengths)).toEqual(lengths);
  expect(model.batches.join(" ")).toBe("80,70 60,9 8,7,6,5 4,3,2,1");
});

it("batches calls together only if their model and search agree", async () => {
  const [scheduler, model, other] = [new Scheduler(), echoingModel(), echoingModel()];
  const found = await Promise.all([
    ask(scheduler, model, [1]),
    ask(scheduler, model, [2], { search: { ...SEARCH, beam: 1 } }),
    ask(scheduler, other, [3]),
    ask(scheduler, model, [4, 5], { search: { nBest: 1, ...PAPER_SEARCH } }),
  ]);
  expect(found).toEqual([[1], [2], [3], [4, 5]]);
  expect([model.batches.join(" "), other.batches.join(" ")]).toEqual(["1,5,4 2", "3"]);
});

it.each([
  ["the same search", SEARCH, "1,9,9,9"],
  ["another search", { ...SEARCH, beam: 1 }, "1"],
])("puts a small call with %s in the next batch after a huge one's", async (_, search, second) => {
  const scheduler = new Scheduler();
  let small: Promise<number[]> | undefined;
  const model = echoingModel(async () => {
    small ??= ask(scheduler, model, [1], { search });
  });
  await ask(scheduler, model, new Array(40).fill(9));
  expect([await small, model.batches[1].join()]).toEqual([[1], second]);
});

it("does not let a stream of short sentences starve a long one", async () => {
  const [scheduler, model] = [new Scheduler(), echoingModel()];
  const shorts = () => [1, 2, 3].map(() => ask(scheduler, model, new Array(20).fill(1)));
  await Promise.all([...shorts(), ask(scheduler, model, [99]), ...shorts()]);
  expect(model.batches.findIndex((batch) => batch.includes(99))).toBe(1);
});

it("drops a cancelled call's sentences, and goes on with a batch that another still wants", async () => {
  const [scheduler, controller] = [new Scheduler(), new AbortController()];
  const model = echoingModel(async () => controller.abort(new Error("enough")));
  const cancelled = ask(scheduler, model, new Array(40).fill(9), { signal: controller.signal });
  const kept = ask(scheduler, model, [1]);
  await expect(cancelled).rejects.toThrow("enough");
  expect(await kept).toEqual([1]);
  await scheduler.idle();
  expect(model.batches).toEqual([[9, 1, 9, 9]]);
});

it("stops a batch that nobody wants, and outlives it", async () => {
  const [scheduler, controller] = [new Scheduler(), new AbortController()];
  const model = echoingModel(async () => controller.abort());
  await expect(ask(scheduler, model, [2], { signal: controller.signal })).rejects.toThrow("aborted");
  expect(await ask(scheduler, model, [1])).toEqual([1]);
});
