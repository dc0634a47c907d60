/** What every format of text does alike: decoding, finding lines, and writing changes back into the same bytes. */
import { getBOMEncoding, TextDecoder as LiteDecoder, normalizeEncoding } from "@exodus/bytes/encoding-lite.js";
import { utf16fromString } from "@exodus/bytes/utf16.js";
import { type Edit, Malformed } from "./format.ts";

export type { Edit };

/** A file's characters, without its byte-order mark. */
export class TextFile {
  readonly text: string;
  /** It is in an encoding older than Unicode, so its edited form is UTF-8. */
  readonly isLegacy: boolean;
  private readonly marked: "utf-8" | "utf-16le" | "utf-16be" | null;
  private lineStarts?: number[];
  private firstLineEnd?: string;

  /** `declared` is the encoding that the file names in ASCII, which it then cannot do in UTF-16. */
  constructor(
    private readonly bytes: Uint8Array,
    declared = "utf-8",
  ) {
    this.marked = getBOMEncoding(bytes);
    const encoding = this.marked ?? normalizeEncoding(declared)?.replace(/^utf-16.*/, "utf-8");
    if (!encoding || encoding === "replacement")
      throw new Malformed(`declares the encoding ${declared}, which is unknown. Save it as UTF-8.`, {
        line: 1,
        column: 1,
      });
    this.isLegacy = !encoding.startsWith("utf-");
    // Node 20 misreads Windows-1252, and the library's small build lacks the tables for East Asia.
    const Decoder = /^(gb|big5|euc|shift|iso-2022)/.test(encoding) ? TextDecoder : LiteDecoder;
    try {
      this.text = new Decoder(encoding, { fatal: true }).decode(bytes);
    } catch {
      this.text = new Decoder(encoding).decode(bytes);
      throw this.malformed(`is not ${encoding.toUpperCase()}. Save it as UTF-8.`, this.text.indexOf("\ufffd"));
    }
  }

  /** The first that the file uses, for lines that are added to it. */
  get lineEnd(): string {
    this.firstLineEnd ??= /\r\n?|\n/.exec(this.text)?.[0] ?? "\n";
    return this.firstLineEnd;
  }

  /** From 1. */
  placeOf(offset: number): { line: number; column: number } {
    this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    let [low, high] = [0, this.lineStarts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.lineStarts[middle] <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - this.lineStarts[low] + 1 };
  }

  malformed(fault: string, offset: number): Malformed {
    return new Malformed(fault, this.placeOf(offset));
  }

  /** In the file's own encoding, with its mark. */
  edited(edits: readonly Edit[]): Uint8Array {
    if (edits.length === 0) return this.bytes;
    const text = ((this.marked ? "\ufeff" : "") + withEdits(this.text, edits)).replace(/\p{Cs}/gu, "\ufffd");
    if (this.marked === "utf-16le") return utf16fromString(text, "uint8-le");
    return this.marked === "utf-16be" ? utf16fromString(text, "uint8-be") : new TextEncoder().encode(text);
  }
}

/** The edits do not overlap. Those that insert at one place keep their order. */
export function withEdits(text: string, edits: readonly Edit[]): string {
  let [edited, taken] = ["", 0];
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (edit.start < taken) throw new RangeError(`Two edits overlap at offset ${edit.start}.`);
    edited += text.slice(taken, edit.start) + edit.text;
    taken = edit.end;
  }
  return edited + text.slice(taken);
}
