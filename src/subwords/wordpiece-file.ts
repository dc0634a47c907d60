/**
 * Word-pieces as a tokenizer.json of Hugging Face's `tokenizers`. Its WordPiece model has no byte fallback, so the file
 * works on bytes throughout: every byte is a piece, and the learned pieces are the UTF-8 of whole characters.
 */
import { DragomanError } from "../base/errors.ts";
import { idsAsJson, namesById, textOf } from "./json-vocabulary.ts";
import { bytesOf } from "./spelling.ts";
import { MAX_PIECE_LENGTH } from "./vocabulary.ts";
import { WORD_MARK } from "./words.ts";

export const SPECIAL_PIECES: readonly string[] = ["<unk>", "</s>"];
export const FIRST_BYTE_ID = SPECIAL_PIECES.length;
export const FIRST_LEARNED_ID = FIRST_BYTE_ID + 256;

/** An ASCII character needs no piece besides its byte, and the word mark is the byte of a space. */
export const isByte = (piece: string): boolean => piece === WORD_MARK || bytesOf(piece).length === 1;

/** The letter for each byte in a byte-level file: itself in Latin-1 if that is visible, or else the next from U+0100. */
const BYTE_LETTERS = byteLetters();
const BYTES_BY_LETTER = new Map(BYTE_LETTERS.map((letter, byte) => [letter, byte]));
const FIXED_NAMES = [...SPECIAL_PIECES, ...BYTE_LETTERS];

function byteLetters(): string[] {
  let spare = 0x100;
  const isVisible = (byte: number): boolean => (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte !== 0xad);
  return Array.from({ length: 256 }, (_, byte) => String.fromCharCode(isVisible(byte) ? byte : spare++));
}

const replacing = (pattern: string, content: string): object => ({
  type: "Replace",
  pattern: { Regex: pattern },
  content,
});
const BYTE_LEVEL = { type: "ByteLevel", add_prefix_space: false, trim_offsets: false, use_regex: false };

const STEPS = {
  // None, so that "</s>" in a text is ordinary text.
  added_tokens: [],
  // The rules of `forEachWord`, with a space as the word mark.
  normalizer: {
    type: "Sequence",
    normalizers: [
      replacing(" +", " "),
      replacing(`\\A |[ ${WORD_MARK}]+\\z`, ""),
      { type: "Prepend", prepend: " " },
      replacing(WORD_MARK, " "),
    ],
  },
  pre_tokenizer: {
    type: "Sequence",
    pretokenizers: [
      // Cuts before each word, and inside the names of the special tokens, where no piece spans the change of script.
      { type: "Split", pattern: { Regex: " |(?<=<)u|(?<=</)s" }, behavior: "MergedWithNext", invert: false },
      BYTE_LEVEL,
    ],
  },
  post_processor: null,
  decoder: {
    type: "Sequence",
    decoders: [replacing(SPECIAL_PIECES.join("|"), ""), BYTE_LEVEL, replacing("\\A +", "")],
  },
};

const MODEL = {
  type: "WordPiece",
  unk_token: SPECIAL_PIECES[0],
  continuing_subword_prefix: "",
  max_input_chars_per_word: 2 ** 31 - 1,
};

/** `learned` holds the pieces from FIRST_LEARNED_ID on. */
export function writeWordPieces(learned: readonly string[]): Uint8Array {
  const nameOf = (piece: string): string =>
    Array.from(bytesOf(piece.replace(WORD_MARK, " ")), (byte) => BYTE_LETTERS[byte]).join("");
  const outline = JSON.stringify({ version: "1.0", ...STEPS, model: { ...MODEL, vocab: "VOCAB" } }, undefined, 2);
  const ids = idsAsJson([...FIXED_NAMES, ...learned.map(nameOf)]).trimEnd();
  return bytesOf(`${outline.replace('"VOCAB"', () => ids)}\n`);
}

/** The pieces from FIRST_LEARNED_ID on. Throws if the file is damaged, or would split text in another way. */
export function readWordPieces(bytes: Uint8Array, fileName: string): string[] {
  const file: unknown = JSON.parse(textOf(bytes));
  if (!isObject(file) || !isObject(file.model)) throw new Error("it has no model");
  const differing = differingKey(MODEL, file.model) ?? differingKey(STEPS, file);
  if (differing !== undefined) {
    throw new DragomanError(
      `${fileName} is not a word-piece tokenizer as Dragoman writes them: its "${differing}" differs. ` +
        "Use the file that `dragoman train` wrote.",
    );
  }
  const names = namesById(Object.entries(file.model.vocab ?? {}).flat());
  if (FIXED_NAMES.some((name, id) => names[id] !== name)) throw new Error("it lacks a special token or a byte");
  return names.slice(FIRST_LEARNED_ID).map((name, index) => {
    const piece = pieceNamed(name);
    if (piece === undefined) throw new Error(`piece ${FIRST_LEARNED_ID + index} is malformed`);
    return piece;
  });
}

function isObject(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === "object" && value !== null;
}

function differingKey(expected: object, actual: Readonly<Record<string, unknown>>): string | undefined {
  return Object.entries(expected).find(([key, value]) => JSON.stringify(value) !== JSON.stringify(actual[key]))?.[0];
}

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
/** A space anywhere but first, the word mark itself, or a place where the pre-tokenizer cuts. */
const NEVER_IN_A_WORD = /. |\u2581|<u|<\/s/s;

function pieceNamed(name: string): string | undefined {
  const bytes = new Uint8Array(name.length);
  for (let i = 0; i < name.length; i++) {
    const byte = BYTES_BY_LETTER.get(name[i]);
    if (byte === undefined) return undefined;
    bytes[i] = byte;
  }
  const text = utf8.decode(bytes);
  const isSound = text !== "" && text.length <= MAX_PIECE_LENGTH && !NEVER_IN_A_WORD.test(text);
  return isSound ? text.replace(" ", WORD_MARK) : undefined;
}
