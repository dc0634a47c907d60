import { appendFileSync, readFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { writeFailure } from "../../files/atomic.ts";
import { EventFiles } from "./events.ts";

/** log.jsonl: one JSON object a line. TensorBoard's files follow it. */
export class RunLog {
  private readonly path: string;
  private readonly events: EventFiles;
  bytes: number;

  /** Keeps the first `bytes` of the log: the steps after a checkpoint are done, and logged, again. */
  constructor(run: string, bytes: number) {
    this.path = join(run, "log.jsonl");
    const found = statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
    this.bytes = Math.min(bytes, found);
    if (found > bytes) this.writing(() => truncateSync(this.path, bytes));
    this.events = new EventFiles(run, this.bytes > 0 ? readFileSync(this.path, "utf8") : "");
  }

  add(entry: Readonly<Record<string, unknown>>): void {
    const line = `${JSON.stringify(entry)}\n`;
    this.writing(() => appendFileSync(this.path, line));
    this.bytes += Buffer.byteLength(line);
    this.events.add(line);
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
