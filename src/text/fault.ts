import { DragomanError } from "../base/errors.ts";

/** A text that cannot be translated as it is. The message is a predicate, for whoever knows what to call the text. */
export class TextFault extends DragomanError {}
