import { BYTE_PIECES, type Piece, PieceType, type SpmFile } from "./spm-file.ts";
import { ABSENT, StringTable } from "./string-table.ts";
import { WORD_MARK } from "./words.ts";

/** Control characters other than the tab, and the line and paragraph separators. */
const BREAKS_OUTPUT = /(?!\t)[\p{Control}\u2028\u2029]/u;

const utf8Encoder = new TextEncoder();
const utf8Decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** The pieces of a SentencePiece model: which id a stretch of text has, and which text a list of ids has. */
export class Vocabulary {
  readonly pieces: readonly Piece[];
  readonly endToken: number;
  private readonly unknownToken: number;
  /** By byte; empty without byte fallback. */
  private readonly byteTokens: readonly number[];
  private readonly bytesByToken: ReadonlyMap<number, number>;
  private readonly ids = new StringTable();
  /** What each id other than a byte adds to a decoded text. */
  private readonly surfaces: readonly string[];

  /** Throws if the pieces do not make a whole vocabulary. */
  constructor({ pieces, byteFallback, endPiece, unknownSurface }: SpmFile) {
    this.pieces = pieces;
    const types: number[] = Object.values(PieceType);
    for (const [id, { text, score, type }] of pieces.entries()) {
      if (text === "" || Number.isNaN(score) || !types.includes(type)) throw new Error(`piece ${id} is malformed`);
      if (this.ids.add(text, 0, text.length) !== id) throw new Error(`piece ${id} repeats an earlier one`);
    }
    this.unknownToken = pieces.findIndex(({ type }) => type === PieceType.unknown);
    if (this.unknownToken < 0) throw new Error("it lacks the unknown token");
    this.endToken = this.requiredId(endPiece, PieceType.control);
    this.requiredId(WORD_MARK, PieceType.normal);
    this.byteTokens = byteFallback ? BYTE_PIECES.map((name) => this.requiredId(name, PieceType.byte)) : [];
    this.bytesByToken = new Map(this.byteTokens.map((token, byte) => [token, byte]));
    if (pieces.some(({ type }, id) => type === PieceType.byte && !this.bytesByToken.has(id))) {
      throw new Error("it has a stray byte piece");
    }
    this.surfaces = pieces.map(({ text, type }) => {
      if (type === PieceType.unknown) return unknownSurface;
      return type === PieceType.normal ? text.replaceAll(WORD_MARK, " ") : "";
    });
  }

  /** The id of text[start .. end], or ABSENT. The names of special tokens and bytes are ordinary text, and have none. */
  find(text: string, start: number, end: number): number {
    const id = this.ids.find(text, start, end);
    return id !== ABSENT && this.pieces[id].type === PieceType.normal ? id : ABSENT;
  }

  /** Appends the tokens for a character that has no piece: its bytes, or one unknown token for a whole run. */
  appendFallback(character: string, tokens: number[]): void {
    if (this.byteTokens.length > 0)
      for (const byte of utf8Encoder.encode(character)) tokens.push(this.byteTokens[byte]);
    else if (tokens.at(-1) !== this.unknownToken) tokens.push(this.unknownToken);
  }

  /** Every special token but the end token, and every piece or byte that would break a line or a terminal. */
  bannedTokens(): number[] {
    return [...this.pieces.keys()].filter((id) => {
      const { text, type } = this.pieces[id];
      if (type === PieceType.normal) return BREAKS_OUTPUT.test(text);
      return type === PieceType.byte ? BREAKS_OUTPUT.test(this.decode([id])) : id !== this.endToken;
    });
  }

  decode(tokens: readonly number[]): string {
    let text = "";
    let bytes: number[] = [];
    for (const token of tokens) {
      const byte = this.bytesByToken.get(token);
      if (byte !== undefined) {
        bytes.push(byte);
        continue;
      }
      const surface = this.surfaces[token];
      if (surface === undefined) throw new RangeError(`${token} is not one of the ${this.pieces.length} subword ids`);
      if (bytes.length > 0) {
        text += decodeBytes(bytes);
        bytes = [];
      }
      const marksFirstWord = text === "" && this.pieces[token].text.startsWith(WORD_MARK);
      text += marksFirstWord ? surface.slice(1) : surface;
    }
    return text + decodeBytes(bytes);
  }

  private requiredId(text: string, type: number): number {
    const id = this.ids.find(text, 0, text.length);
    if (id === ABSENT || this.pieces[id].type !== type) throw new Error(`it lacks the piece ${JSON.stringify(text)}`);
    return id;
  }
}

/** UTF-8 with one U+FFFD for each bad byte, as in SentencePiece. `TextDecoder` gives one for a whole cut-off character. */
function decodeBytes(bytes: readonly number[]): string {
  let text = "";
  for (let start = 0; start < bytes.length; ) {
    const leadingOnes = Math.clz32(~bytes[start] << 24);
    const sequence = Uint8Array.from(bytes.slice(start, start + Math.max(1, leadingOnes)));
    const character = utf8Decoder.decode(sequence);
    const isWhole = !character.includes("\ufffd") || sequence.join() === utf8Encoder.encode("\ufffd").join();
    text += isWhole ? character : "\ufffd";
    start += isWhole ? sequence.length : 1;
  }
  return text;
}
