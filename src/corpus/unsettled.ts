import { DragomanError } from "../base/errors.ts";

/** A fault whose remedy speaks of corpora and their flags. The reader of a glossary gives other advice. */
export class Unsettled extends DragomanError {
  constructor(
    readonly fault: string,
    remedy: string,
  ) {
    super(`${fault} ${remedy}`);
  }
}
