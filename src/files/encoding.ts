/** Which encoding a text file has: that of its byte-order mark, the named one, UTF-8, or else Windows-1252. */

import { isAscii, isUtf8 } from "node:buffer";
import { codeOf, DragomanError } from "../base/errors.ts";
import { XML_ENCODING } from "../base/xml-declaration.ts";
import { nameOf, peek, readBytes, type Source } from "./bytes.ts";
import { binaryFault, count, LineFault } from "./text-faults.ts";

export interface TextOptions {
  /** A WHATWG label, such as "windows-1251". */
  readonly encoding?: string;
  /** Otherwise `encoding` was given for several files at once, and one that is plainly UTF-8 is not meant. */
  readonly isSoleFile?: boolean;
  /** Hears of every guess. */
  readonly onNotice?: (message: string) => void;
}

const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const REMEDY = "Save the whole file as UTF-8, or name its encoding, as in --encoding windows-1251.";

interface EncodedText {
  /** Roughly the first characters, by which to tell the format. */
  start: string;
  isMarked: boolean;
  /** They spell ASCII as ASCII does, so they can be cut into lines before they are decoded. */
  chunks: AsyncGenerator<Buffer>;
  decode: (lines: Buffer) => Promise<string>;
}

/** `declared` is the encoding that the file states, where it has another way to than XML's. */
export async function openEncoded(source: Source, options: TextOptions, declared?: string): Promise<EncodedText> {
  const name = nameOf(source);
  const named = options.encoding === undefined ? undefined : await decoderFor(options.encoding);
  const bytes = readBytes(source);
  const { head, chunks } = await peek(bytes);
  const found = utf16Order(head);
  const isMarked = new TextDecoder(found, { ignoreBOM: true }).decode(head).startsWith("\ufeff");
  const namesUtf16 = named?.encoding.startsWith("utf-16");
  const utf16 = namesUtf16 && !isMarked && (options.isSoleFile || head.includes(0)) ? named?.encoding : found;
  const start = new TextDecoder(utf16).decode(head);
  const fault = binaryFault(utf16 ? start : head.toString("latin1"));
  if (fault) {
    await bytes.return(undefined);
    throw fault;
  }
  if (utf16 && !isMarked && !namesUtf16) options.onNotice?.(guessed(name, utf16.toUpperCase()));
  // Many a file states UTF-8 or UTF-16 out of habit. As in a browser, a name that is not known counts for nothing.
  const label = declared ?? XML_ENCODING.exec(start)?.[2];
  const stated = label && !/^utf/i.test(label) ? await decoderFor(label).catch(() => undefined) : undefined;
  const decoder = utf16 || isMarked || named?.encoding === "utf-8" ? UTF8 : namesUtf16 ? stated : (named ?? stated);
  const decode = lineDecoder(name, decoder, { ...options, isSoleFile: options.isSoleFile && decoder === named });
  return { start, isMarked, chunks: utf16 ? asUtf8(chunks, utf16) : chunks, decode };
}

const guessed = (name: string, encoding: string): string =>
  `${name} is not UTF-8, and is read as ${encoding}. If that is wrong, name its encoding with --encoding.`;

/** Node 20's own decoder takes Windows-1252 for Latin-1. UTF-8, which most files are, does not load this one. */
export async function decoderFor(label: string): Promise<TextDecoder> {
  const { TextDecoder, normalizeEncoding } = await import("@exodus/bytes/encoding.js");
  // ISO-2022 shifts state and uses no high byte, so it would pass for ASCII.
  const isKnown = !/^(replacement|iso-2022-jp|)$/.test(normalizeEncoding(label) ?? "");
  if (isKnown) return new TextDecoder(label, { fatal: true });
  throw new DragomanError(
    `--encoding "${label}" is not known. Give a name such as windows-1251, iso-8859-2, shift_jis or gbk.`,
  );
}

/** By its mark or, with none, by the byte order that shows spaces and line ends, which every script has. */
function utf16Order(head: Buffer): "utf-16le" | "utf-16be" | undefined {
  if (head[0] === 0xff && head[1] === 0xfe) return "utf-16le";
  if (head[0] === 0xfe && head[1] === 0xff) return "utf-16be";
  // A few NULs among bytes that otherwise make sense are strays.
  const nuls = count(head.toString("latin1"), /\0/g);
  if (nuls === 0 || (nuls < Math.max(2, head.length / 10) && count(`${head}`, /\ufffd/g) <= head.length / 10)) return;
  const [little, big] = ["utf-16le", "utf-16be"].map((order) => {
    const text = new TextDecoder(order).decode(head, { stream: true });
    return text.includes("\ufffd") ? 0 : count(text, /[\t\n\r ]/g) * head.length + count(text, /[!-~]/g);
  });
  return little === big ? undefined : little > big ? "utf-16le" : "utf-16be";
}

async function* asUtf8(chunks: AsyncGenerator<Buffer>, encoding: string): AsyncGenerator<Buffer> {
  const decoder = new TextDecoder(encoding, { fatal: true, ignoreBOM: true });
  try {
    for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
    decoder.decode();
  } catch (error) {
    if (codeOf(error) !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw error;
    throw new LineFault("the UTF-16 text is cut off or damaged here or further on. Copy or save the file again.");
  }
}

/** What a code page's bytes hardly ever spell by chance in UTF-8: accents in words, common signs, other scripts. */
const PLAINLY_UTF8 = /[a-z][À-ɏ]|[À-ɏ][a-z]|[\xa0£§©«®°»½×à\u2010-\u2122]|[\u0100-\u07ff]{4}|[\u0800-\ufffc]{2}/;

function decoded(decoder: TextDecoder, bytes: Buffer): string | undefined {
  try {
    return decoder.decode(bytes);
  } catch {
    return undefined;
  }
}

function invalidLine(decoder: TextDecoder, bytes: Buffer): never {
  const lines = bytes.toString("latin1").split("\n");
  const valid = lines.findIndex((line) => decoded(decoder, Buffer.from(line, "latin1")) === undefined);
  throw new LineFault(`this line is not valid ${decoder.encoding.toUpperCase()}. ${REMEDY}`, "\n".repeat(valid));
}

/** Turns blocks of whole lines into text. The first that is not ASCII settles the encoding, and the rest keep to it. */
function lineDecoder(name: string, named: TextDecoder | undefined, options: TextOptions): EncodedText["decode"] {
  let settled: TextDecoder | undefined;

  function obey(decoder: TextDecoder, bytes: Buffer): TextDecoder {
    if (decoder === UTF8 || !isUtf8(bytes) || !PLAINLY_UTF8.test(bytes.toString())) return decoder;
    const used = options.isSoleFile ? decoder : UTF8;
    options.onNotice?.(
      `${name} looks like UTF-8, though ${decoder.encoding} is named. It is read as ${used.encoding}.`,
    );
    return used;
  }

  async function guess(bytes: Buffer): Promise<TextDecoder> {
    const text = bytes.toString();
    const [valid] = text.split("\ufffd", 1);
    if (isUtf8(bytes) || PLAINLY_UTF8.test(valid)) return UTF8;
    // Western languages scatter their accents; Cyrillic, Greek and Asian code pages fill whole words with high bytes.
    const invalid = count(text, /\ufffd/g);
    if (invalid >= 8 && count(text, /\ufffd[\x80-\uffff]{3}/g) * 4 > invalid / 2) {
      throw new LineFault(`the encoding is not UTF-8, UTF-16 or Windows-1252. ${REMEDY}`, valid);
    }
    options.onNotice?.(guessed(name, "Windows-1252"));
    return decoderFor("windows-1252");
  }

  return async (bytes) => {
    if (isAscii(bytes)) return bytes.toString("latin1");
    settled ??= named ? obey(named, bytes) : await guess(bytes);
    const mixed = !named && settled !== UTF8 && PLAINLY_UTF8.exec(bytes.toString());
    if (!mixed) return decoded(settled, bytes) ?? invalidLine(settled, bytes);
    throw new LineFault(`this line is UTF-8, but earlier text is not. ${REMEDY}`, mixed.input.slice(0, mixed.index));
  };
}
