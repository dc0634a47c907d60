import { stripEnd, stripStart } from "../metrics/whitespace.ts";
import { WORD_MARK } from "./words.ts";

/** What an id adds to a decoded text: characters, or one byte of UTF-8. */
export type Surface = string | number;

/**
 * Control characters other than the tab, and the line and paragraph separators. Those above ASCII can still be
 * spelt in bytes, which other characters share.
 */
const BREAKS_OUTPUT = /(?!\t)[\p{Control}\u2028\u2029]/u;

const utf8Encoder = new TextEncoder();
const utf8Decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export const bytesOf = (text: string): Uint8Array => utf8Encoder.encode(text);

/** Where the character that starts at `start` ends. */
export function characterEnd(text: string, start: number): number {
  return start + ((text.codePointAt(start) ?? 0) > 0xffff ? 2 : 1);
}

/** Whether it would break a line or a terminal. */
export function breaksOutput(surface: Surface): boolean {
  return BREAKS_OUTPUT.test(typeof surface === "string" ? surface : decodeBytes([surface]));
}

/** The entry for an id, which must be in the vocabulary. */
export function entryOf<Entry>(entries: readonly Entry[], token: number): Entry {
  const entry = entries[token];
  if (entry === undefined) throw new RangeError(`${token} is not one of the ${entries.length} subword ids`);
  return entry;
}

export function spell(surfaces: readonly Surface[]): string {
  let text = "";
  let bytes: number[] = [];
  for (const surface of surfaces) {
    if (typeof surface === "number") bytes.push(surface);
    else {
      text += decodeBytes(bytes) + surface;
      bytes = [];
    }
  }
  return text + decodeBytes(bytes);
}

/** With spaces for word marks, and none at either end. */
export const joinWords = (surfaces: readonly Surface[]): string =>
  stripStart(stripEnd(spell(surfaces).replaceAll(WORD_MARK, " ")));

/** UTF-8 with one U+FFFD for each bad byte, as in SentencePiece. `TextDecoder` gives one for a whole cut-off character. */
function decodeBytes(bytes: readonly number[]): string {
  let text = "";
  for (let start = 0; start < bytes.length; ) {
    const leadingOnes = Math.clz32(~bytes[start] << 24);
    const sequence = Uint8Array.from(bytes.slice(start, start + Math.max(1, leadingOnes)));
    const character = utf8Decoder.decode(sequence);
    const isWhole = !character.includes("\ufffd") || sequence.join() === bytesOf("\ufffd").join();
    text += isWhole ? character : "\ufffd";
    start += isWhole ? sequence.length : 1;
  }
  return text;
}
