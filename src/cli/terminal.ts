import { once } from "node:events";
import type { Source } from "../files/lines.ts";

/** Progress and warnings go to standard error. */
export function say(message: string): void {
  process.stderr.write(`${message}\n`);
}

/** Results go to standard output, no faster than it takes them. */
export async function printLines(lines: readonly string[]): Promise<void> {
  if (!process.stdout.write(lines.map((line) => `${line}\n`).join(""))) await once(process.stdout, "drain");
}

/** A file, or standard input when there is none or it is "-". */
export function inputFrom(file: string | undefined): Source {
  return file === undefined || file === "-" ? { name: "Standard input", stream: process.stdin } : file;
}
