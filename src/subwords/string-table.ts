import { scramble } from "../base/random.ts";

export const ABSENT = -1;

/**
 * Numbers distinct strings 0, 1, 2, ... Unlike a Map, it looks up a stretch of a text without cutting it out, keeps
 * no sentence alive through a slice of it, and holds more than 2^24 entries.
 */
export class StringTable {
  size = 0;
  /** String i is units[starts[i] .. starts[i + 1]], in UTF-16. */
  private units = new Uint16Array(1024);
  private starts = new Uint32Array(256);
  /** Open addressing, at most half full. A slot is two numbers: a hash, and an index or ABSENT. */
  private slots = new Int32Array(2 * 256).fill(ABSENT);

  /** The index of text[start .. end], or ABSENT. */
  find(text: string, start: number, end: number): number {
    return this.slots[this.slotOf(hashOf(text, start, end), text, start, end) + 1];
  }

  /** The index of text[start .. end]. A new string gets the next one. */
  add(text: string, start: number, end: number): number {
    const hash = hashOf(text, start, end);
    const slot = this.slotOf(hash, text, start, end);
    if (this.slots[slot + 1] !== ABSENT) return this.slots[slot + 1];

    this.slots[slot] = hash;
    this.slots[slot + 1] = this.size;
    let used = this.starts[this.size];
    this.units = withRoom(this.units, used + end - start, Uint16Array);
    this.starts = withRoom(this.starts, this.size + 2, Uint32Array);
    for (let i = start; i < end; i++) this.units[used++] = text.charCodeAt(i);
    this.starts[++this.size] = used;
    if (4 * this.size > this.slots.length) this.doubleSlots();
    return this.size - 1;
  }

  at(index: number): string {
    let text = "";
    for (let i = this.starts[index]; i < this.starts[index + 1]; i++) text += String.fromCharCode(this.units[i]);
    return text;
  }

  lengthAt(index: number): number {
    return this.starts[index + 1] - this.starts[index];
  }

  /** The slot that holds the string, or the empty one where it belongs. */
  private slotOf(hash: number, text: string, start: number, end: number): number {
    const { slots } = this;
    const mask = slots.length - 2;
    for (let slot = hash & mask; ; slot = (slot + 2) & mask) {
      const index = slots[slot + 1];
      if (index === ABSENT || (slots[slot] === hash && this.equals(index, text, start, end))) return slot;
    }
  }

  private equals(index: number, text: string, start: number, end: number): boolean {
    const { units, starts } = this;
    let unit = starts[index];
    if (starts[index + 1] - unit !== end - start) return false;
    for (let i = start; i < end; i++) if (units[unit++] !== text.charCodeAt(i)) return false;
    return true;
  }

  private doubleSlots(): void {
    const old = this.slots;
    const slots = new Int32Array(2 * old.length).fill(ABSENT);
    const mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === ABSENT) continue;
      let slot = old[from] & mask;
      while (slots[slot + 1] !== ABSENT) slot = (slot + 2) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    this.slots = slots;
  }
}

/** FNV-1a over UTF-16 units, scrambled because only the low bits choose the slot. */
export function hashOf(text: string, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let i = start; i < end; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return scramble(hash) | 0;
}

/** The array itself if it has `length` elements, otherwise a copy with room to spare. */
function withRoom<List extends Uint16Array | Uint32Array>(
  list: List,
  length: number,
  Kind: new (length: number) => List,
): List {
  if (length <= list.length) return list;
  const longer = new Kind(2 * length);
  longer.set(list);
  return longer;
}
