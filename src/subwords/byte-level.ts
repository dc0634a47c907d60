/** GPT-2's BPE, which BART uses: it merges the bytes of UTF-8, each written as a visible character. */
import { BpeSplitter, NO_MERGE } from "./bpe-splitter.ts";
import { blamingDamage } from "./damage.ts";
import { quoted, textOf } from "./json-vocabulary.ts";
import type { NamedFile } from "./named-ids.ts";
import { NamedIds } from "./named-ids.ts";
import { FAIRSEQ_SPECIALS, type IsReserved, type Pieces } from "./pieces.ts";
import { bytesOf } from "./spelling.ts";
import { ABSENT } from "./string-table.ts";

/** No merge crosses the ends of these: a contraction, or a run of letters, digits, signs or spaces. */
const STRETCH =
  /'(?:[stmd]|re|ve|ll)| ?\p{L}+| ?\p{N}+| ?[^\p{White_Space}\p{L}\p{N}]+|\p{White_Space}+(?!\P{White_Space})|\p{White_Space}+/gu;

const isVisible = (byte: number): boolean => (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte !== 0xad);
const BYTES = Array.from({ length: 256 }, (_, byte) => byte);
const INVISIBLE = BYTES.filter((byte) => !isVisible(byte));

/** By byte. Those that Latin-1 does not show take the characters from U+0100 on, so that a space is "Ġ". */
export const BYTE_CHARACTERS: readonly string[] = BYTES.map((byte) =>
  String.fromCharCode(isVisible(byte) ? byte : 0x100 + INVISIBLE.indexOf(byte)),
);

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

function byteOf(character: string): number {
  const code = character.charCodeAt(0);
  return code < 0x100 ? code : INVISIBLE[code - 0x100];
}

const shown = (name: string): string => utf8.decode(Uint8Array.from(name, byteOf));
const spelt = (text: string): string => Array.from(bytesOf(text), (byte) => BYTE_CHARACTERS[byte]).join("");

/** The lines of merges.txt, each two pieces with a space between, earliest first. */
const mergesIn = (bytes: Uint8Array): string[] =>
  textOf(bytes)
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line, i) => line !== "" && !(i === 0 && line.startsWith("#version")));

export function byteLevelPieces(idsFile: NamedFile, mergesFile: NamedFile, isReserved: IsReserved): Pieces {
  const [ids, [, , endToken, unknownToken]] = blamingDamage(idsFile.name, "a vocabulary of bytes", () => {
    const named = new NamedIds(idsFile.bytes);
    for (const character of BYTE_CHARACTERS) named.required(character);
    return [named, FAIRSEQ_SPECIALS.map((name) => named.required(name))] as const;
  });
  const { names, table } = ids;
  const ranks = new Map<number, number>();
  blamingDamage(mergesFile.name, `the merges of ${idsFile.name}`, () => {
    for (const merge of mergesIn(mergesFile.bytes)) {
      const [left, right, ...more] = merge.split(" ").map((part) => ids.find(part));
      if (right === undefined || more.length > 0 || [left, right, ids.find(merge.replace(" ", ""))].includes(ABSENT)) {
        throw new Error(`${quoted(merge)} does not join two of its pieces into a third`);
      }
      ranks.set(left * names.length + right, ranks.size);
    }
    if (2 * ranks.size < names.length - 512) throw new Error("it has too few for so many pieces");
  });
  const splitter = new BpeSplitter(
    {
      find: (word, start, end) => table.find(word, start, end),
      appendFallback: (_, tokens) => tokens.push(unknownToken),
    },
    (word, start, middle, end) =>
      -(ranks.get(table.find(word, start, middle) * names.length + table.find(word, middle, end)) ?? NO_MERGE),
  );
  return {
    ...{ names, endToken, unknownToken, spellsAll: true },
    surfaceOf: (token) =>
      FAIRSEQ_SPECIALS.includes(names[token]) || isReserved(names[token]) ? undefined : names[token],
    encode: (text) => (text.match(STRETCH) ?? []).flatMap((stretch) => splitter.split(spelt(stretch))),
    join: (surfaces) => shown(surfaces.join("")),
    shown,
    spelt,
  };
}
