import { compact } from "../base/compact.ts";
import { PieceTrie } from "./piece-trie.ts";
import { breaksOutput, bytesOf, entryOf, type Surface, spell } from "./spelling.ts";
import { BYTE_PIECES, type Piece, PieceType, type SpmFile } from "./spm-file.ts";
import { ABSENT } from "./string-table.ts";
import { WORD_MARK } from "./words.ts";

/** The most that SentencePiece's trainer allows. It bounds the work for each character of a text. */
export const MAX_PIECE_LENGTH = 512;

/** The pieces of a SentencePiece model: which id a stretch of text has, and which text a list of ids has. */
export class Vocabulary {
  readonly pieces: readonly Piece[];
  /** Of the pieces of every type. */
  readonly trie: PieceTrie;
  readonly endToken: number;
  readonly unknownToken: number;
  private readonly unknownSurface: string;
  /** By byte; empty without byte fallback. */
  private readonly byteTokens: readonly number[];
  private readonly bytesByToken: ReadonlyMap<number, number>;
  private readonly spacedSurfaces = new Map<number, Surface>();

  /** Throws if the pieces do not make a whole vocabulary. */
  constructor({ pieces, byteFallback, endPiece, unknownSurface }: SpmFile) {
    this.pieces = pieces;
    this.unknownSurface = unknownSurface;
    const types: number[] = Object.values(PieceType);
    const texts = pieces.map(({ text, score, type }, id) => {
      if (text === "" || !Number.isFinite(score) || !types.includes(type)) throw new Error(`piece ${id} is malformed`);
      if (text.length > MAX_PIECE_LENGTH) throw new Error(`piece ${id} has over ${MAX_PIECE_LENGTH} characters`);
      return text;
    });
    this.trie = new PieceTrie(texts);
    if (this.trie.repeated !== ABSENT) throw new Error(`piece ${this.trie.repeated} repeats an earlier one`);
    this.unknownToken = pieces.findIndex(({ type }) => type === PieceType.unknown);
    if (this.unknownToken < 0) throw new Error("it lacks the unknown token");
    this.endToken = this.requiredId(endPiece, PieceType.control);
    this.requiredId(WORD_MARK, PieceType.normal);
    this.byteTokens = byteFallback ? BYTE_PIECES.map((name) => this.requiredId(name, PieceType.byte)) : [];
    this.bytesByToken = new Map(this.byteTokens.map((token, byte) => [token, byte]));
    if (pieces.some(({ type }, id) => type === PieceType.byte && !this.bytesByToken.has(id))) {
      throw new Error("it has a stray byte piece");
    }
  }

  /** The id of text[start .. end], or ABSENT. The names of special tokens and bytes are ordinary text, and have none. */
  find(text: string, start: number, end: number): number {
    const id = this.trie.find(text, start, end);
    return id !== ABSENT && this.pieces[id].type === PieceType.normal ? id : ABSENT;
  }

  /** Appends what stands for a character that has no piece: its bytes, or else ~unit for each of its UTF-16 units. */
  appendFallback(character: string, tokens: number[]): void {
    if (this.byteTokens.length > 0) for (const byte of bytesOf(character)) tokens.push(this.byteTokens[byte]);
    else for (let i = 0; i < character.length; i++) tokens.push(~character.charCodeAt(i));
  }

  /** Every special token but the end token, and every piece or byte that would break a line or a terminal. */
  bannedTokens(): number[] {
    return [...this.pieces.keys()].filter((id) => {
      const { type } = this.pieces[id];
      const isSpecial = type === PieceType.control || type === PieceType.unknown;
      return isSpecial ? id !== this.endToken : breaksOutput(this.surfaceOf(id));
    });
  }

  decode(tokens: readonly number[]): string {
    let atStart = true;
    const surfaces = tokens.map((token) => {
      let surface = this.spacedSurfaceOf(token);
      const opensWithMark = atStart && String(this.surfaceOf(token)).startsWith(WORD_MARK);
      if (opensWithMark) surface = String(surface).slice(1);
      atStart &&= surface === "";
      return surface;
    });
    return spell(surfaces);
  }

  /** The surface of a piece given by name, with its word marks. A name that is no piece stands for itself. */
  surfaceOfName(name: string): Surface {
    const id = this.idOf(name);
    return id === ABSENT ? name : this.surfaceOf(id);
  }

  /** The id of a piece of any type, or ABSENT. */
  idOf(name: string): number {
    return this.trie.find(name, 0, name.length);
  }

  surfaceOf(token: number): Surface {
    const { text, type } = entryOf(this.pieces, token);
    if (type === PieceType.unknown) return this.unknownSurface;
    return type === PieceType.control ? "" : (this.bytesByToken.get(token) ?? text);
  }

  private spacedSurfaceOf(token: number): Surface {
    let spaced = this.spacedSurfaces.get(token);
    if (spaced === undefined) {
      const surface = this.surfaceOf(token);
      spaced = typeof surface === "string" ? compact(surface.replaceAll(WORD_MARK, " ")) : surface;
      this.spacedSurfaces.set(token, spaced);
    }
    return spaced;
  }

  private requiredId(text: string, type: number): number {
    const id = this.idOf(text);
    if (id === ABSENT || this.pieces[id].type !== type) throw new Error(`it lacks the piece ${JSON.stringify(text)}`);
    return id;
  }
}
