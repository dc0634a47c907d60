import { ZIP_MAGIC } from "./zip-entries.ts";

/** Bytes that are not text. The reader of lines adds the file's name and the line's number. */
export class LineFault extends Error {
  /** How many lines lie between the last one delivered and the fault. */
  readonly linesAhead: number;

  constructor(message: string, textBefore = "") {
    super(message);
    this.linesAhead = textBefore.split("\n").length - 1;
  }
}

export const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

export function binaryFault(start: string): LineFault | undefined {
  if (start.startsWith(ZIP_MAGIC)) {
    return new LineFault("this is a zip archive or an office document, not text. Unpack it, or save it as UTF-8 text.");
  }
  // Real corpora hold the odd control character; a tenth of compressed or random bytes are such.
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being counted
  const controls = count(start, /[\x00-\x08\x0e-\x1a\x1c-\x1f]/g);
  if (controls < 4 || controls < start.length / 25) return undefined;
  return new LineFault("this is a binary file, not text. Unpack it, or save it as UTF-8 text.");
}

export function refuseZeros(bytes: Buffer): void {
  const zeros = bytes.indexOf("\0\0\0\0\0\0\0\0");
  if (zeros < 0) return;
  const cause = "the text turns into binary data, as an unfinished download does. Copy or download the file again.";
  throw new LineFault(cause, bytes.toString("latin1", 0, zeros));
}
