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
