import { DragomanError, messageOf } from "../base/errors.ts";

/** Turns whatever `read` throws into a refusal of the file. `kind` is what it should be: "a SentencePiece model". */
export function blamingDamage<Result>(fileName: string, kind: string, read: () => Result): Result {
  try {
    return read();
  } catch (cause) {
    if (cause instanceof DragomanError) throw cause;
    const reason = messageOf(cause).replace(/[\s\p{Control}]+/gu, " "); // it may quote the file
    throw new DragomanError(`${fileName} is damaged or is not ${kind}: ${reason}. Copy or download it again.`, {
      cause,
    });
  }
}
