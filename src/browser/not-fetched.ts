import { DragomanError, messageOf } from "../base/errors.ts";

/** For a script that is fetched on demand. A browser remembers the failure for as long as the worker or page lives. */
export const notFetched =
  (file: string) =>
  (cause: unknown): never => {
    throw new DragomanError(
      `${file} did not load (${messageOf(cause)}). Check the connection, and that it is served beside the worker. ` +
        "Then load the model again.",
      { cause },
    );
  };
