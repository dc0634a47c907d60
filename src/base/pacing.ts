/** How long computing may keep the event loop from timers, signals and I/O. */
const TURN_MILLISECONDS = 50;

let turnStarted = performance.now();

/** Lets messages arrive and settled promises run their course. A timer waits a millisecond, but a browser has no other. */
export const nextTurn = (): Promise<void> => new Promise((resume) => (globalThis.setImmediate ?? setTimeout)(resume));

/** For long loops to await between pieces of work: it lets the event loop run now and then, and throws on an abort. */
export async function giveWay(signal?: AbortSignal): Promise<void> {
  if (performance.now() - turnStarted > TURN_MILLISECONDS) {
    await nextTurn();
    turnStarted = performance.now();
  }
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
