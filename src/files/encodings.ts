import { codeOf, DragomanError } from "../errors.ts";
import { peek } from "./bytes.ts";
import { count, type DecodeLines, LineFault, lineDecoder } from "./line-decoder.ts";

const UTF8_BOM = Buffer.from("\ufeff");

interface EncodedText {
  /** Roughly the first characters, by which to tell the format. */
  start: string;
  /** They have no byte-order mark, and end their lines as ASCII does. */
  chunks: AsyncGenerator<Buffer>;
  decode: DecodeLines;
}

/** Finds a stream's encoding. `fallback` names the one to take if it is not Unicode. */
export async function detectEncoding(stream: AsyncGenerator<Buffer>, fallback?: string): Promise<EncodedText> {
  if (fallback !== undefined && !decoderCalled(fallback)) {
    throw new DragomanError(
      `--encoding "${fallback}" is not known. Give a name such as windows-1251, iso-8859-2, shift_jis or gbk.`,
    );
  }
  const { head, chunks } = await peek(stream);
  const utf16 = utf16Order(head);
  const start = new TextDecoder(utf16).decode(head);
  const fault = binaryFault(utf16 ? start : head.toString("latin1"));
  if (fault) {
    await stream.return(undefined);
    throw fault;
  }
  if (utf16) return { start, chunks: utf16ToUtf8(chunks, utf16), decode: lineDecoder(true) };
  if (head.subarray(0, 3).equals(UTF8_BOM)) return { start, chunks: skip(chunks, 3), decode: lineDecoder(true) };
  const declared = /^\s*<\?xml[^>]*encoding\s*=\s*["']([\w-]+)/.exec(start)?.[1];
  const codePage = [fallback, declared]
    .map(decoderCalled)
    .find((decoder) => decoder?.encoding.startsWith("utf") === false);
  return { start, chunks, decode: lineDecoder(false, codePage) };
}

function decoderCalled(name: string | undefined): TextDecoder | undefined {
  try {
    const decoder = new TextDecoder(name);
    // This one shifts state and uses no high byte, so it would pass for ASCII.
    return decoder.encoding === "iso-2022-jp" ? undefined : decoder;
  } catch {
    return undefined;
  }
}

type Utf16 = "utf-16le" | "utf-16be";

function utf16Order(head: Buffer): Utf16 | undefined {
  if (head[0] === 0xff && head[1] === 0xfe) return "utf-16le";
  if (head[0] === 0xfe && head[1] === 0xff) return "utf-16be";
  if (!head.includes(0)) return undefined;
  // A few NULs among bytes that otherwise make sense are strays in 8-bit text.
  if (count(head.toString("latin1"), /\0/g) < Math.max(2, head.length / 10) && isMostlyPlain(head)) return undefined;
  // With no mark, the right byte order shows ASCII spaces and line ends, whatever the script.
  const [little, big] = [asciiScore(head, "utf-16le"), asciiScore(head, "utf-16be")];
  if (little === big) return undefined;
  return little > big ? "utf-16le" : "utf-16be";
}

function isMostlyPlain(head: Buffer): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being counted
  return count(head.toString("utf8"), /[\x01-\x08\x0e-\x1f\ufffd]/g) <= head.length / 10;
}

/** How much ASCII a reading as UTF-16 gives; none if it meets unpaired surrogates, as in random bytes. */
function asciiScore(head: Buffer, order: Utf16): number {
  const text = new TextDecoder(order).decode(head, { stream: true });
  if (text.includes("\ufffd")) return 0;
  // White space outweighs letters, which the wrong order also yields: U+4E00, a common Han character, turns into N.
  return count(text, /[\t\n\r ]/g) * head.length + count(text, /[!-~]/g);
}

function binaryFault(start: string): LineFault | undefined {
  if (start.startsWith("PK\x03\x04")) {
    return new LineFault("this is a zip archive or an office document, not text. Unpack it, or save it as UTF-8 text.");
  }
  // Real corpora hold the odd control character; a tenth of compressed or random bytes are such.
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being counted
  const controls = count(start, /[\x00-\x08\x0e-\x1a\x1c-\x1f]/g);
  if (controls < 4 || controls < start.length / 25) return undefined;
  return new LineFault("this is a binary file, not text. Unpack it, or save it as UTF-8 text.");
}

async function* skip(chunks: AsyncGenerator<Buffer>, bytes: number): AsyncGenerator<Buffer> {
  let start = bytes;
  for await (const chunk of chunks) {
    yield chunk.subarray(start);
    start = 0;
  }
}

async function* utf16ToUtf8(chunks: AsyncGenerator<Buffer>, order: Utf16): AsyncGenerator<Buffer> {
  const decoder = new TextDecoder(order, { fatal: true });
  try {
    for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
    decoder.decode();
  } catch (error) {
    if (codeOf(error) !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw error;
    throw new LineFault("the UTF-16 text is cut off or damaged here or further on. Copy or save the file again.");
  }
}
