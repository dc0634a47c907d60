import type { StartThread } from "../worker/thread.ts";

/** Whether the server can translate. While its worker lives the answer comes at once, however busy that is. */
export class Health {
  private stopped = false;

  /** `revive` fails if a new worker cannot load the models. */
  constructor(private readonly revive: () => Promise<unknown>) {}

  /** Starts workers as `start` does, and hears when one ends. */
  watching(start: StartThread): StartThread {
    return (onMessage, onEnd) =>
      start(onMessage, (cause) => {
        this.stopped = true;
        onEnd(cause);
      });
  }

  /** The check itself tries a new worker, because a load balancer sends nothing else to a server that has failed it. */
  async check(): Promise<boolean> {
    if (!this.stopped) return true;
    try {
      await this.revive();
      this.stopped = false;
      return true;
    } catch {
      return false; // the worker's client has logged why
    }
  }
}
