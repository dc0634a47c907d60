/** How far a long translation is, on standard error: one line that changes on a terminal, and plain lines elsewhere. */
import { formatNumber } from "../base/wording.ts";
import { say } from "./terminal.ts";

const IS_TERMINAL = process.stderr.isTTY && process.env.TERM !== "dumb";
/** A job that ends sooner shows nothing. */
const MILLISECONDS_BEFORE = IS_TERMINAL ? 1000 : 3000;
const MILLISECONDS_BETWEEN = IS_TERMINAL ? 200 : 15_000;

export class JobProgress {
  private due = performance.now() + MILLISECONDS_BEFORE;
  private isShown = false;

  show(name: string, things: string, { done, total }: { readonly done: number; readonly total?: number }): void {
    if (performance.now() < this.due) return;
    this.due = performance.now() + MILLISECONDS_BETWEEN;
    const share = total ? ` of ${formatNumber(total)} ${things} (${Math.floor((100 * done) / total)}%)` : ` ${things}`;
    const line = `${name}: ${formatNumber(done)}${share}`;
    if (IS_TERMINAL) process.stderr.write(`\r\x1b[K${line.slice(1 - (process.stderr.columns || 80))}`);
    else say(line);
    this.isShown = IS_TERMINAL;
  }

  /** Takes the changing line away, so that something else can be printed. */
  clear(): void {
    if (this.isShown) process.stderr.write("\r\x1b[K");
    this.isShown = false;
  }

  readonly say = (message: string): void => {
    this.clear();
    say(message);
  };
}
