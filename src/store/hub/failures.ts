/** The two kinds of failure that callers act on. */
import { DragomanError } from "../../base/errors.ts";

/** The Hub answered that it has no such model, or will not give it. */
export class Unavailable extends DragomanError {
  constructor(
    readonly answer: "not found" | "forbidden",
    message: string,
  ) {
    super(message);
  }
}

/** The connection or the server failed, and may not fail again. The message is one clause, with no remedy. */
export class Setback extends Error {
  constructor(
    message: string,
    /** Present if the server answered. */
    readonly status?: number,
    /** How long the server asks to be left alone. */
    readonly waitSeconds?: number,
  ) {
    super(message);
  }
}
