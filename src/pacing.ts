/** How long computing may keep the event loop from timers, signals and I/O. */
const TURN_MILLISECONDS = 50;

let turnStarted = performance.now();

/** For long loops to await between pieces of work: it lets the event loop run now and then, and throws on an abort. */
export async function giveWay(signal?: AbortSignal): Promise<void> {
  if (performance.now() - turnStarted > TURN_MILLISECONDS) {
    // A timer waits a millisecond, but it is all that a browser has.
    await new Promise((resume) => (globalThis.setImmediate ?? setTimeout)(resume));
    turnStarted = performance.now();
  }
  signal?.throwIfAborted();
}
