const MILLISECONDS_BETWEEN_PAUSES = 50;
/** Reading the clock costs as much as handling a short word. */
const WORK_BETWEEN_CLOCK_READINGS = 4096;

/** Lets a long loop pause now and then. Without a turn of the event loop, nothing could abort its signal. */
export class Pacer {
  private work = 0;
  private lastPause = performance.now();

  constructor(private readonly signal?: AbortSignal) {
    signal?.throwIfAborted();
  }

  /** Whether to `pause`, after handling about this many characters. Without a number, the clock is always read. */
  isDue(characters: number = WORK_BETWEEN_CLOCK_READINGS): boolean {
    this.work += characters + 1;
    if (this.work < WORK_BETWEEN_CLOCK_READINGS) return false;
    this.work = 0;
    return performance.now() - this.lastPause > MILLISECONDS_BETWEEN_PAUSES;
  }

  /** Throws the signal's reason if it has been aborted. */
  async pause(): Promise<void> {
    await new Promise((resolve) => setTimeout(resolve));
    this.signal?.throwIfAborted();
    this.lastPause = performance.now();
  }
}
