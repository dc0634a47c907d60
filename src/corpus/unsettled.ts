import { DragomanError } from "../errors.ts";

/** A file leaves something open that a flag of the corpus commands settles. A caller without them has other advice. */
export class Unsettled extends DragomanError {
  constructor(
    readonly fault: string,
    remedy: string,
  ) {
    super(`${fault} ${remedy}`);
  }
}
