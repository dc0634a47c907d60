import { expect, it } from "vitest";
import { OutOfMemory } from "../backends/backend.ts";
import { PAPER_SEARCH } from "../search/beam.ts";
import { Scheduler } from "./scheduler.ts";
import { SentenceQueue } from "./sentence-queue.ts";

const SEARCH = { ...PAPER_SEARCH, nBest: 1 };

/** A source of n tokens takes n steps, and is echoed. It notes the lengths in each step, which holds four beams of 4. */
function echoingModel(during = (_step: number[]) => {}) {
  const steps: number[][] = [];
  const held = new Set();
  return {
    ...{ steps, held, rows: 16 },
    admit: (wanted) =>
      wanted.map(({ source }) => {
        const running = { source, beam: { alive: [...source], results: [{ tokens: source }] } };
        held.add(running);
        return running;
      }),
    step(searches) {
      steps.push(searches.map(({ source }) => source.length));
      during(steps.at(-1));
      for (const { beam } of searches) beam.alive.pop();
    },
    retire: (running) => expect(held.delete(running)).toBe(true),
    dispose: () => held.clear(),
  };
}

function ask(scheduler, model, lengths: number[], { search = SEARCH, signal = undefined, areAlike = false } = {}) {
  const queue = new SentenceQueue(model, signal);
  const found = lengths.map((length, i) => queue.search(new Array(length).fill(areAlike ? 1 : i), search));
  scheduler.take(queue);
  return Promise.all(found).then((all) => all.map(([{ tokens }]) => tokens.length));
}

const many = (length: number): number[] => new Array(40).fill(length);

it("starts the longest first, and gives a finished sentence's rows to the next at once", async () => {
  const model = echoingModel();
  const lengths = [1, 2, 5, 1, 2, 3, 1];
  expect(await ask(new Scheduler(), model, lengths)).toEqual(lengths);
  expect(model.steps.join(" ")).toBe("5,3,2,2 5,3,2,2 5,3,1,1 5,1 5");
  expect(model.held.size).toBe(0);
});

it("gives a long source the rows of several sentences, and runs one that is larger than a batch alone", async () => {
  const model = echoingModel();
  await ask(new Scheduler(), model, [400, 120, 120, 120]);
  expect([...new Set(model.steps.map(String))]).toEqual(["400", "120", "120,120"]);
});

it("steps calls together whatever their searches, if they share a model", async () => {
  const [scheduler, model, other] = [new Scheduler(), echoingModel(), echoingModel()];
  const greedy = { search: { ...SEARCH, beam: 1 } };
  const found = [ask(scheduler, model, [1]), ask(scheduler, model, [2], greedy), ask(scheduler, other, [3])];
  expect(await Promise.all(found)).toEqual([[1], [2], [3]]);
  expect([model.steps.join(" "), other.steps.join(" ")]).toEqual(["1,2 2", "3 3 3"]);
});

it("searches a repeated sentence once", async () => {
  const model = echoingModel();
  expect(await ask(new Scheduler(), model, [2, 1, 2, 2], { areAlike: true })).toEqual([2, 1, 2, 2]);
  expect(model.steps.join(" ")).toBe("2,1 2");
});

it("starts a short call at the next step, and slows a long one to its size, from which it then doubles", async () => {
  const scheduler = new Scheduler();
  let short: Promise<number[]> | undefined;
  const model = echoingModel(() => {
    short ??= ask(scheduler, model, [2]);
  });
  await ask(scheduler, model, many(5));
  expect([await short, model.steps.slice(0, 5).join(" ")]).toEqual([[2], "5,5,5,5 2,5 2,5 5,5 5,5,5,5"]);
});

it("gives the oldest long call most turns, and lets no stream of small sentences starve a large one", async () => {
  const [scheduler, model] = [new Scheduler(), echoingModel()];
  await Promise.all([many(1), [250, ...many(2)], many(3)].map((lengths) => ask(scheduler, model, lengths)));
  expect(model.steps.slice(0, 2).join(" ")).toBe("1,1,1,1 250");
  expect(model.steps[251]).toEqual([1, 1, 1, 3]);
});

it("drops a cancelled call's sentences, waiting or under way, and goes on with another's", async () => {
  const [scheduler, controller] = [new Scheduler(), new AbortController()];
  const model = echoingModel(() => controller.abort(new Error("enough")));
  const cancelled = ask(scheduler, model, many(9), { signal: controller.signal });
  const kept = ask(scheduler, model, [2]);
  await expect(cancelled).rejects.toThrow("enough");
  expect(await kept).toEqual([2]);
  await scheduler.idle();
  expect([model.steps.join(" "), model.held.size]).toEqual(["2,9 2", 0]);
});

it("starts again with half the rows when memory runs out", async () => {
  const model = echoingModel((step) => {
    if (step.length > 2) throw new OutOfMemory(1);
  });
  expect(await ask(new Scheduler(), model, [2, 2, 1, 1])).toEqual([2, 2, 1, 1]);
  expect(model.steps.join(" ")).toBe("2,2,1,1 2,2 2,2 1,1");
});

it("runs a short call and a long one in turn when memory holds only one sentence", async () => {
  const scheduler = new Scheduler();
  const model = echoingModel(() => {
    if (model.held.size > 1) throw new OutOfMemory(1);
  });
  expect(await Promise.all([ask(scheduler, model, many(2)), ask(scheduler, model, [3])])).toEqual([many(2), [3]]);
});

it("fails only the call whose sentence is too large for the memory, and then has full batches again", async () => {
  const scheduler = new Scheduler();
  const model = echoingModel((step) => {
    if (step.includes(3)) throw new OutOfMemory(1);
  });
  const [innocent, guilty] = await Promise.allSettled([ask(scheduler, model, many(2)), ask(scheduler, model, [3])]);
  expect([innocent.status, guilty.status]).toEqual(["fulfilled", "rejected"]);
  expect(model.steps.at(-3)).toEqual([2, 2, 2, 2]);
});

it("tries full batches again after a pause, since memory may have come free", async () => {
  const scheduler = new Scheduler();
  const model = echoingModel(() => {
    if (model.steps.length === 1) throw new OutOfMemory(1);
  });
  await ask(scheduler, model, [1, 1, 1, 1]);
  await scheduler.idle();
  await ask(scheduler, model, [1, 1, 1, 1]);
  expect(model.steps.join(" ")).toBe("1,1,1,1 1,1 1,1 1,1,1,1");
});

it.each([new OutOfMemory(1), new Error("broken")])(
  "fails a sentence that cannot run alone, and outlives it",
  async (error) => {
    const scheduler = new Scheduler();
    const model = echoingModel((step) => {
      if (step.includes(3)) throw error;
    });
    await expect(ask(scheduler, model, [3])).rejects.toBe(error);
    expect(await ask(scheduler, model, [1])).toEqual([1]);
  },
);

it.each(["step", "retire"])("tells of a fault in %s, though the device can then free nothing", async (method) => {
  const failing = (message: string) => () => {
    throw new Error(message);
  };
  const model = { ...echoingModel(), [method]: failing("the fault"), dispose: failing("its echo") };
  await expect(ask(new Scheduler(), model, [1, 2])).rejects.toThrow("the fault");
});
