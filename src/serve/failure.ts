import { codeOf } from "../base/errors.ts";

/** An error for the log: its class and where it was thrown. Its message is left out, for it may quote a user's text. */
export function describeFailure(error: unknown): string {
  if (!(error instanceof Error)) return "an unknown error";
  const { constructor: kind, message, stack = "", cause } = error;
  const start = stack.indexOf(message);
  const rest = start < 0 ? [] : stack.slice(start + message.length).split("\n");
  const frames = rest.filter((line) => /^ {4}at .+:\d+:\d+\)?$/.test(line));
  const head = [kind.name, codeOf(error)].filter(Boolean).join(" ");
  return [head, ...frames, ...(cause ? [`  caused by ${describeFailure(cause)}`] : [])].join("\n");
}
