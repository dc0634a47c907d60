/** A problem that the user can put right. Its message names the cause and the remedy, and needs no stack trace. */
export class DragomanError extends Error {
  override readonly name = "DragomanError";
}

/** The message of anything thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system's code for a failure ("ENOENT"), if it has one. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
