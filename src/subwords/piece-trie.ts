import { ABSENT } from "./string-table.ts";

export const ROOT = 0;

/** Finds the pieces that start at a place in a text, in one step for each UTF-16 unit. */
export class PieceTrie {
  // A hash table of edges, at most three quarters full. A node is the slot of the edge that leads to it.
  private readonly parents: Int32Array;
  private readonly units: Uint16Array;
  private readonly ids: Int32Array;
  private readonly shift: number;

  /** `texts` is by id. Empty ones are left out. */
  constructor(texts: readonly string[]) {
    const mostNodes = texts.reduce((sum, text) => sum + text.length, 2);
    this.shift = Math.clz32((4 / 3) * mostNodes);
    const slots = 2 ** (32 - this.shift);
    this.parents = new Int32Array(slots).fill(ABSENT);
    this.units = new Uint16Array(slots);
    this.ids = new Int32Array(slots).fill(ABSENT);
    this.parents[ROOT] = slots; // taken, but no node's child
    texts.forEach((text, id) => {
      if (text !== "") this.ids[this.add(text)] = id;
    });
  }

  /** The node one unit further, or ABSENT. */
  child(node: number, unit: number): number {
    const slot = this.slotOf(node, unit);
    return this.parents[slot] === ABSENT ? ABSENT : slot;
  }

  /** The piece that ends at a node, or ABSENT. */
  idAt(node: number): number {
    return this.ids[node];
  }

  /** The longest piece that the text has at `start`, or ABSENT. */
  longestAt(text: string, start: number): number {
    let longest = ABSENT;
    for (let node = ROOT, i = start; i < text.length; i++) {
      node = this.child(node, text.charCodeAt(i));
      if (node === ABSENT) break;
      if (this.ids[node] !== ABSENT) longest = this.ids[node];
    }
    return longest;
  }

  private add(text: string): number {
    let node = ROOT;
    for (let i = 0; i < text.length; i++) {
      const unit = text.charCodeAt(i);
      const slot = this.slotOf(node, unit);
      this.parents[slot] = node;
      this.units[slot] = unit;
      node = slot;
    }
    return node;
  }

  /** The slot that holds the edge, or the empty one where it belongs. */
  private slotOf(node: number, unit: number): number {
    const { parents, units } = this;
    let slot = (Math.imul(node, 0x7feb352d) + Math.imul(unit, 0x46ca68b3)) >>> this.shift;
    while (parents[slot] !== ABSENT && (parents[slot] !== node || units[slot] !== unit)) {
      slot = (slot + 1) & (parents.length - 1);
    }
    return slot;
  }
}
