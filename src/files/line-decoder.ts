import { isAscii, isUtf8 } from "node:buffer";

/** Bytes that are not text. The reader of lines adds the file's name and the line's number. */
export class LineFault extends Error {
  /** How many lines lie between the last one delivered and the fault. */
  readonly linesAhead: number;

  constructor(message: string, textBefore = "") {
    super(message);
    this.linesAhead = textBefore.split("\n").length - 1;
  }
}

/** Turns whole lines of bytes into text. */
export type DecodeLines = (bytes: Buffer) => string;

/** Without a byte-order mark, the first lines that are not ASCII settle the encoding, and the rest must keep to it. */
export function lineDecoder(marked: boolean, codePage?: TextDecoder): DecodeLines {
  let encoding: "utf-8" | "code page" | undefined = marked ? "utf-8" : undefined;
  return (bytes) => {
    const zeros = bytes.indexOf("\0\0\0\0\0\0\0\0");
    if (zeros >= 0) {
      const cause = "the text turns into binary data, as an unfinished download does. Copy or download the file again.";
      throw new LineFault(cause, bytes.toString("latin1", 0, zeros));
    }
    if (isAscii(bytes)) return bytes.toString("latin1");
    if (encoding !== "code page" && isUtf8(bytes)) {
      encoding = "utf-8";
      return bytes.toString("utf8");
    }
    const latin1 = bytes.toString("latin1");
    if (!codePage || encoding === "utf-8") requireWindows1252(latin1, encoding);
    encoding = "code page";
    if (!codePage || codePage.encoding === "windows-1252") {
      return latin1.replace(/[\x80-\x9f]/g, (byte) => WINDOWS_1252_FROM_0X80[byte.charCodeAt(0) - 0x80]);
    }
    const text = codePage.decode(bytes);
    const invalid = text.indexOf("\ufffd");
    if (invalid < 0) return text;
    const cause = `this line is not valid ${codePage.encoding}. Name the right encoding with --encoding.`;
    throw new LineFault(cause, text.slice(0, invalid));
  };
}

/** Throws unless these bytes, after lines in the `earlier` encoding, can be taken for Windows-1252. */
function requireWindows1252(latin1: string, earlier: "utf-8" | "code page" | undefined): void {
  const { valid, invalid, firstValid, firstInvalid } = utf8Evidence(latin1);
  if (earlier === "code page" && valid > invalid) {
    const cause = "this line is UTF-8, but earlier ones are not. Save the whole file as UTF-8.";
    throw new LineFault(cause, latin1.slice(0, firstValid));
  }
  if (earlier === "utf-8" || (earlier === undefined && valid >= invalid)) {
    const cause = "this line is not valid UTF-8, though the rest of the file is. Mend or delete the line.";
    throw new LineFault(cause, latin1.slice(0, firstInvalid));
  }
  // Western languages scatter their accents; Cyrillic, Greek and Asian code pages fill whole words with high bytes.
  if (earlier === undefined && count(latin1, /[\x80-\xff]{4}/g) * 4 > invalid / 2 && invalid >= 8) {
    const cause =
      "the encoding is not UTF-8, UTF-16 or Windows-1252. Save the file as UTF-8, " +
      "or name its encoding, as in --encoding windows-1251.";
    throw new LineFault(cause, latin1.slice(0, firstInvalid));
  }
}

/** Where Windows-1252 differs from Latin-1. The TextDecoder of some Node 20 releases ignores the difference. */
const WINDOWS_1252_FROM_0X80 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

/** Counts the well-formed multi-byte sequences, and the other high bytes, in bytes read as Latin-1. */
function utf8Evidence(latin1: string) {
  const evidence = { valid: 0, invalid: 0, firstValid: 0, firstInvalid: 0 };
  const sequences = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;
  for (const { 0: sequence, index } of latin1.matchAll(sequences)) {
    if (sequence.length > 1 && isUtf8(Buffer.from(sequence, "latin1"))) {
      if (evidence.valid++ === 0) evidence.firstValid = index;
    } else if (evidence.invalid++ === 0) evidence.firstInvalid = index;
  }
  return evidence;
}

export function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}
