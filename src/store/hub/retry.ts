import { setTimeout as sleep } from "node:timers/promises";
import { DragomanError } from "../../base/errors.ts";
import { formatDuration } from "../../base/wording.ts";
import type { OpenOptions } from "../stored-model.ts";
import { Setback } from "./failures.ts";

/** The Hub counts requests over five minutes, so it never needs a longer wait. */
const LONGEST_WAIT_SECONDS = 330;

export interface Retrying extends OpenOptions {
  /** Says what failed, as the start of a sentence. */
  readonly failure: string;
  /** The seconds before each further try. */
  readonly waits: readonly number[];
  /** How far the work has come. A try that gets further than all before it starts the waits afresh. */
  readonly progress?: () => number;
}

/** Calls `attempt` until it ends without a `Setback`, or the waits are used up. */
export async function retrying<Result>(attempt: () => Promise<Result>, plan: Retrying): Promise<Result> {
  const { failure, waits, progress = () => 0, signal, onNotice } = plan;
  for (let [tries, furthest] = [0, progress()]; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof Setback)) throw error;
      if (progress() > furthest) [tries, furthest] = [0, progress()];
      const seconds = Math.max(waits[tries] ?? 0, error.waitSeconds ?? 0);
      if (tries >= waits.length || seconds > LONGEST_WAIT_SECONDS) {
        const when = error.waitSeconds ? `in ${formatDuration(error.waitSeconds)}` : "later";
        const remedy = error.status ? `Try again ${when}` : "Check the connection, and try again";
        throw new DragomanError(`${failure} (${error.message}). ${remedy}.`);
      }
      onNotice?.(`${failure} (${error.message}). Trying again in ${formatDuration(seconds)}.`);
      await sleep(1000 * seconds, undefined, { signal }).finally(() => signal?.throwIfAborted());
    }
  }
}

/** From `Retry-After`, which is seconds or a date, or from the Hub's `RateLimit: "api";r=0;t=55`. */
export function askedWait(headers: Pick<Headers, "get">): number | undefined {
  const asked = headers.get("retry-after") ?? /\br=0\s*;\s*t=(\d+)/.exec(headers.get("ratelimit") ?? "")?.[1] ?? "";
  if (/^[\d.]+$/.test(asked)) return Math.ceil(Number(asked)) || undefined;
  // By the server's own clock, since this machine's may be wrong.
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  const seconds = Math.ceil((Date.parse(asked) - now) / 1000);
  return seconds > 0 ? seconds : undefined;
}
