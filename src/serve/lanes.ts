import { unlessAborted } from "../worker/aborts.ts";

/** Lets only so many tasks run at once. The others wait in turn, unless their clients leave. */
export class Lanes {
  private readonly waiting = new Set<() => void>();

  /** A task that fails keeps its lane for `restMilliseconds` more. */
  constructor(
    private free: number,
    private readonly restMilliseconds = 0,
  ) {}

  async run<Result>(task: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    await this.enter(signal);
    try {
      const result = await task();
      this.leave();
      return result;
    } catch (error) {
      setTimeout(() => this.leave(), this.restMilliseconds);
      throw error;
    }
  }

  private async enter(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.free > 0) return void this.free--;
    const turn = new Promise<void>((resolve) => this.waiting.add(resolve));
    await unlessAborted(turn, signal).catch((error: unknown) => {
      void turn.then(() => this.leave());
      throw error;
    });
  }

  private leave(): void {
    const [next] = this.waiting;
    if (this.waiting.delete(next)) next();
    else this.free++;
  }
}
