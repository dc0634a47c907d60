/** How long computing may keep the event loop from timers, signals and I/O. */
const TURN_MILLISECONDS = 50;
const BRIEF_MILLISECONDS = 1;

let turnStarted = performance.now();

/** A browser's timer waits up to 4 ms, and a message to oneself does not. */
function byMessage(resume: () => void): void {
  const { port1, port2 } = new MessageChannel();
  port1.addEventListener("message", () => {
    port1.close();
    resume();
  });
  port1.start();
  port2.postMessage(0);
}

/** Lets messages arrive and settled promises run their course. */
export async function nextTurn(): Promise<void> {
  await new Promise<void>((resume) => (globalThis.setImmediate ?? byMessage)(resume));
  turnStarted = performance.now();
}

/** For work that must notice a message at once. */
export async function briefTurn(): Promise<void> {
  if (performance.now() - turnStarted > BRIEF_MILLISECONDS) await nextTurn();
}

/** For long loops to await between pieces of work: it lets the event loop run now and then, and throws on an abort. */
export async function giveWay(signal?: AbortSignal): Promise<void> {
  if (performance.now() - turnStarted > TURN_MILLISECONDS) await nextTurn();
  signal?.throwIfAborted();
}

/**
 * Starts work on each item, and gives way after every `between` of them, so that a book keeps no other call waiting.
 * The work is not awaited.
 */
export async function startAll<Item, Result>(
  items: readonly Item[],
  start: (item: Item, index: number) => Promise<Result>,
  { between, signal }: { readonly between: number; readonly signal?: AbortSignal },
): Promise<Promise<Result>[]> {
  const started: Promise<Result>[] = [];
  for (const [index, item] of items.entries()) {
    if (index % between === between - 1) await giveWay(signal);
    started.push(start(item, index));
    started[index].catch(() => {}); // it may fail before all are awaited
  }
  return started;
}

/** The first weighs half as much, so that two parts which share a model do not end together. */
function* partsOf<Item>(items: readonly Item[], weightOf: (item: Item) => number): Generator<Item[]> {
  for (let start = 0, end = 0; start < items.length; start = end) {
    for (let weight = start === 0 ? 0.5 : 0; end < items.length && weight < 1; ) weight += weightOf(items[end++]);
    yield items.slice(start, end);
  }
}

/**
 * Works through a list in parts of weight 1, two at a time, so that one keeps a model's batches full while the last
 * sentences of the other end. After a failure no part is begun, and it is thrown once none is running.
 */
export async function inOverlappingParts<Item>(
  items: readonly Item[],
  weightOf: (item: Item) => number,
  work: (part: Item[]) => Promise<void>,
): Promise<void> {
  // A loop that is left by an error closes the generator, for the other loop too.
  const parts = partsOf(items, weightOf);
  async function takeParts(): Promise<void> {
    for (const part of parts) await work(part);
  }
  for (const result of await Promise.allSettled([takeParts(), takeParts()])) {
    if (result.status === "rejected") throw result.reason;
  }
}

/** Progress that is made in several parts at once. Each gets a function, by which it tells how much of it is done. */
export function summedProgress(report: (done: number) => void): () => (done: number) => void {
  let sum = 0;
  return () => {
    let own = 0;
    return (done) => {
      [sum, own] = [sum + done - own, done];
      report(sum);
    };
  };
}
