import { appendFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { writeFailure } from "../../files/atomic.ts";

/** log.jsonl: one JSON object a line. */
export class RunLog {
  private readonly path: string;
  bytes: number;

  /** Keeps the first `bytes` of the log: the steps after a checkpoint are done, and logged, again. */
  constructor(run: string, bytes: number) {
    this.path = join(run, "log.jsonl");
    const found = statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
    this.bytes = Math.min(bytes, found);
    if (found > bytes) this.writing(() => truncateSync(this.path, bytes));
  }

  add(entry: Readonly<Record<string, unknown>>): void {
    const line = `${JSON.stringify(entry)}\n`;
    this.writing(() => appendFileSync(this.path, line));
    this.bytes += Buffer.byteLength(line);
  }

  /** A checkpoint counts on the lines before it being on the disk. */
  flush(): void {
    this.writing(() => appendFileSync(this.path, "", { flush: true }));
  }

  private writing(change: () => void): void {
    try {
      change();
    } catch (error) {
      throw writeFailure(this.path, error);
    }
  }
}
