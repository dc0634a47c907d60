import { characterEnd } from "./spelling.ts";

// Far above NFKC's rules. They keep the work and the result in proportion to the text, whatever the map holds.
const MAX_RULE_LENGTH = 64;
const LONG_REPLACEMENT = /(?:^|\0)[^\0]{65}/;

// A unit of a darts-clone double array is a value (top bit set) or a node: a label, a flag and an offset to its children.
const isValue = (unit: number): boolean => unit < 0;
const valueIn = (unit: number): number => unit & 0x7fffffff;
const labelIn = (unit: number): number => unit & 0x800000ff;
const hasValue = (unit: number): boolean => (unit & 0x100) !== 0;
const offsetIn = (unit: number): number => (unit >>> 10) << (unit & 0x200 ? 8 : 0);

const NO_NODE = -1;

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/**
 * SentencePiece's precompiled rules for replacing text. The bytes hold the trie's size, a trie over the UTF-8 of what
 * is replaced, and the replacements, each ending in a zero. The trie's values say where those start.
 */
export class NormalizationMap {
  private readonly units: Int32Array;
  private readonly replacements: Uint8Array;

  /** Throws unless every way through the trie stays inside the bytes. */
  constructor(bytes: Uint8Array) {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const trieSize = bytes.length < 4 ? 0 : view.getUint32(0, true);
    if (trieSize === 0 || trieSize % 4 !== 0 || 4 + trieSize >= bytes.length || bytes.at(-1) !== 0) {
      throw new Error("its normalisation map is cut off");
    }
    this.units = new Int32Array(trieSize / 4);
    for (let i = 0; i < this.units.length; i++) this.units[i] = view.getInt32(4 + 4 * i, true);
    this.replacements = bytes.subarray(4 + trieSize);
    if (!this.trieIsSound() || !this.replacementsAreSound()) throw new Error("its normalisation map is malformed");
  }

  /** Replaces the longest match at each place, except where `keptLength` finds something to be kept as it is. */
  apply(text: string, keptLength: (text: string, start: number) => number): string {
    let result = "";
    let copied = 0;
    for (let start = 0; start < text.length; ) {
      const kept = keptLength(text, start);
      const match = kept > 0 ? undefined : this.longestMatch(text, start);
      if (match !== undefined) {
        const { replacements } = this;
        result += text.slice(copied, start);
        result += utf8.decode(replacements.subarray(match.value, replacements.indexOf(0, match.value)));
        copied = match.end;
      }
      start = kept > 0 ? start + kept : (match?.end ?? characterEnd(text, start));
    }
    return result + text.slice(copied);
  }

  private longestMatch(text: string, start: number): { end: number; value: number } | undefined {
    const { units } = this;
    let match: { end: number; value: number } | undefined;
    for (let node = 0, end = start; end < text.length && end - start < MAX_RULE_LENGTH; ) {
      node = this.afterCharacter(node, text.codePointAt(end) ?? 0);
      if (node === NO_NODE) break;
      end = characterEnd(text, end);
      if (hasValue(units[node])) match = { end, value: valueIn(units[node ^ offsetIn(units[node])]) };
    }
    return match;
  }

  /** Follows the UTF-8 bytes of a code point: a first byte that tells how many follow, then six bits in each. */
  private afterCharacter(from: number, code: number): number {
    if (code < 0x80) return this.afterByte(from, code);
    let following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    let node = this.afterByte(from, ((0xff80 >> following) & 0xff) | (code >> (6 * following)));
    while (node !== NO_NODE && following-- > 0) node = this.afterByte(node, 0x80 | ((code >> (6 * following)) & 0x3f));
    return node;
  }

  private afterByte(node: number, byte: number): number {
    const child = node ^ offsetIn(this.units[node]) ^ byte;
    return labelIn(this.units[child]) === byte ? child : NO_NODE;
  }

  private trieIsSound(): boolean {
    const { units, replacements } = this;
    return units.every((unit, node) => {
      if (isValue(unit)) {
        const start = valueIn(unit);
        const startsCharacter = start < replacements.length && (replacements[start] & 0xc0) !== 0x80;
        return node > 0 && startsCharacter;
      }
      const children = node ^ offsetIn(unit);
      return (children | 0xff) < units.length && (!hasValue(unit) || isValue(units[children]));
    });
  }

  /** Two spaces within one replacement would stay two in SentencePiece, though any other run becomes one. */
  private replacementsAreSound(): boolean {
    const all = utf8.decode(this.replacements);
    return !all.includes("  ") && !LONG_REPLACEMENT.test(all);
  }
}
