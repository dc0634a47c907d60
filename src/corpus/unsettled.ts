import { DragomanError } from "../base/errors.ts";

/** A fault whose remedy speaks of corpora and their flags. The reader of a glossary gives other advice. */
export class Unsettled extends DragomanError {
  constructor(
    readonly fault: string,
    remedy: string,
    /** The file's languages, where the fault is that it has more than two. */
    readonly languages?: readonly string[],
  ) {
    super(`${fault} ${remedy}`);
  }
}

/** A sound file in which nothing is translated yet. Strings that are fuzzy or await a review do not count. */
export class Untranslated extends Unsettled {}
