import type { Limits } from "./options.ts";
import { Refusal } from "./refusal.ts";

/** A body's first bytes are not counted, so that large requests cannot keep small ones out. */
const FREE_BYTES = 4096;
/** The bytes held at once, in bodies of the largest size. */
const LARGEST_BODIES = 4;

const BUSY = new Refusal(429, "Slowdown: the server is busy. Try again in a moment.");

/** One request's hold on the server. `read` and `enter` refuse when there is no room. */
export interface Ticket {
  /** Takes the size of the body so far. */
  read(bytes: number): void;
  /** Takes a place in the queue. That comes after the body, or slow senders could hold every place. */
  enter(): void;
  release(): void;
}

/** Bounds the number of requests that wait for the models, and the memory that they hold. */
export class Queue {
  length = 0;
  /** Apart, so that files keep no text out. */
  private readonly bytes = { bodyLimit: 0, fileLimit: 0 };

  constructor(private readonly limits: Pick<Limits, "queueLimit" | "bodyLimit" | "fileLimit">) {}

  /** `limit` is the one that holds for the request's body. */
  ticket(limit: "bodyLimit" | "fileLimit" = "bodyLimit"): Ticket {
    let [places, bytes] = [0, 0];
    return {
      read: (size) => {
        const more = Math.max(0, size - FREE_BYTES) - bytes;
        if (this.bytes[limit] + more > LARGEST_BODIES * Math.max(this.limits[limit], this.limits.bodyLimit)) throw BUSY;
        this.bytes[limit] += more;
        bytes += more;
      },
      enter: () => {
        if (this.length >= this.limits.queueLimit) throw BUSY;
        this.length++;
        places++;
      },
      release: () => {
        this.length -= places;
        this.bytes[limit] -= bytes;
      },
    };
  }
}
