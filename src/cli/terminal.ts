import { once } from "node:events";
import { fstatSync, writeFileSync } from "node:fs";
import { codeOf, messageOf } from "../base/errors.ts";
import type { Source } from "../files/lines.ts";

/** Progress and warnings go to standard error. */
export function say(message: string): void {
  process.stderr.write(`${message}\n`);
}

/** Ends the process, since nothing more can be delivered. A reader such as `head` may stop early, which is no fault. */
export function failToPrint(error: unknown): never {
  if (codeOf(error) === "EPIPE") process.exit(0);
  say(
    `error: Standard output could not be written, so it is not whole: ${messageOf(error)}. Make room, or send it elsewhere.`,
  );
  process.exit(1);
}

/** Results go to standard output, no faster than it takes them. */
export async function print(text: string | Uint8Array): Promise<void> {
  try {
    // To a file, Node's stream writes once, and never looks at how much the disk took.
    if (fstatSync(process.stdout.fd).isFile()) writeFileSync(process.stdout.fd, text);
    else if (!process.stdout.write(text)) await once(process.stdout, "drain");
  } catch (error) {
    failToPrint(error);
  }
}

export const printLines = (lines: readonly string[]): Promise<void> => print(lines.map((line) => `${line}\n`).join(""));

/** A file, or standard input when there is none or it is "-". */
export function inputFrom(file: string | undefined): Source {
  return file === undefined || file === "-" ? { name: "Standard input", stream: process.stdin } : file;
}
