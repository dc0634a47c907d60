/** Runs one task at a time. A new one cancels the last, whose result or failure is then never seen. */
export class Latest {
  private running?: AbortController;

  /** `shown` is marked as busy while a task waits or runs. */
  constructor(
    private readonly shown: HTMLElement,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  async run<Value>(
    task: (signal: AbortSignal) => Promise<Value>,
    show: (value: Value) => void,
    delay = 0,
  ): Promise<void> {
    this.cancel();
    this.running = new AbortController();
    const { signal } = this.running;
    this.shown.ariaBusy = "true";
    try {
      await new Promise((resume) => setTimeout(resume, delay));
      signal.throwIfAborted();
      const value = await task(signal);
      signal.throwIfAborted();
      show(value);
    } catch (error) {
      if (signal.aborted) return;
      this.onFailure(error);
    }
    this.shown.ariaBusy = "false";
  }

  cancel(): void {
    this.running?.abort();
    this.shown.ariaBusy = "false";
  }
}
