import { CachedEncoder } from "./cached-encoder.ts";
import { blamingDamage } from "./damage.ts";
import { PieceTrie } from "./piece-trie.ts";
import { breaksOutput, bytesOf, characterEnd, entryOf, type Surface, spell } from "./spelling.ts";
import { BYTE_PIECES } from "./spm-file.ts";
import { ABSENT } from "./string-table.ts";
import type { Subwords } from "./subwords.ts";
import { FIRST_BYTE_ID, readWordPieces, SPECIAL_PIECES } from "./wordpiece-file.ts";
import { WORD_MARK } from "./words.ts";

const UNKNOWN_TOKEN = 0;
const END_TOKEN = 1;

/** What each byte stands for in a word: a visible ASCII character or the word mark, or else only itself. */
const BYTE_SURFACES: readonly Surface[] = BYTE_PIECES.map((_, byte) => {
  if (byte === 0x20) return WORD_MARK;
  return byte > 0x20 && byte < 0x7f ? String.fromCharCode(byte) : byte;
});

/** Opens a tokenizer.json that Dragoman wrote. */
export function openWordPieces(bytes: Uint8Array, fileName: string): Subwords {
  const learned = blamingDamage(fileName, "a word-piece tokenizer", () => readWordPieces(bytes, fileName));
  const surfaces = [...SPECIAL_PIECES.map(() => ""), ...BYTE_SURFACES, ...learned];
  const texts = surfaces.map((surface) => (typeof surface === "string" ? surface : ""));
  const trie = new PieceTrie(texts);
  const encoder = new CachedEncoder((word) => splitLongestFirst(word, trie, texts));
  const spaced = (surface: Surface): Surface =>
    typeof surface === "string" ? surface.replace(WORD_MARK, " ") : surface;
  return {
    size: surfaces.length,
    endToken: END_TOKEN,
    bannedTokens: [...surfaces.keys()].filter((id) => id === UNKNOWN_TOKEN || breaksOutput(surfaces[id])),
    piece: (token) => SPECIAL_PIECES[token] ?? (texts[token] || BYTE_PIECES[token - FIRST_BYTE_ID]),
    rank: (token) => token,
    encode: (text) => encoder.encode(text),
    decode: (tokens) => spell(tokens.map((token) => spaced(entryOf(surfaces, token)))).replace(/^ +/, ""),
  };
}

/** Takes the longest piece that fits, again and again. Where none does, a character is spelt in bytes. */
function splitLongestFirst(word: string, trie: PieceTrie, texts: readonly string[]): number[] {
  const tokens: number[] = [];
  for (let start = 0, end = 0; start < word.length; start = end) {
    const id = trie.longestAt(word, start);
    end = id === ABSENT ? characterEnd(word, start) : start + texts[id].length;
    if (id !== ABSENT) tokens.push(id);
    else for (const byte of bytesOf(word.slice(start, end))) tokens.push(FIRST_BYTE_ID + byte);
  }
  return tokens;
}
