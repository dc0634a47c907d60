import { ABSENT } from "./string-table.ts";

export const ROOT = 0;
/** A little more than real vocabularies have, since their pieces share their starts. */
const NODES_A_PIECE = 3;

/** Finds the pieces that start at a place in a text, in one step for each UTF-16 unit. */
export class PieceTrie {
  // A hash table of edges, at most three quarters full. A node is the slot of the edge that leads to it.
  private parents = new Int32Array();
  private units = new Uint16Array();
  private ids = new Int32Array();
  private shift = 0;
  /** A text that an earlier one equals, or ABSENT. */
  repeated = ABSENT;

  /** `texts` is by id. Empty ones are left out. */
  constructor(texts: readonly string[]) {
    for (let nodes = NODES_A_PIECE * texts.length + 2; !this.fill(texts, nodes); ) nodes *= 2;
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

  /** The id of text[start .. end], or ABSENT. */
  find(text: string, start: number, end: number): number {
    let node = ROOT;
    for (let i = start; i < end && node !== ABSENT; i++) node = this.child(node, text.charCodeAt(i));
    return node === ABSENT ? ABSENT : this.ids[node];
  }

  /** False if the table, which holds at least so many nodes, is too small. */
  private fill(texts: readonly string[], nodes: number): boolean {
    this.shift = Math.clz32((4 / 3) * nodes);
    const slots = 2 ** (32 - this.shift);
    const [parents, units, ids] = [new Int32Array(slots).fill(ABSENT), new Uint16Array(slots), new Int32Array(slots)];
    [this.parents, this.units, this.ids] = [parents, units, ids.fill(ABSENT)];
    parents[ROOT] = slots; // taken, but no node's child
    let room = Math.floor((3 / 4) * slots) - 1;
    for (let id = 0; id < texts.length; id++) {
      const text = texts[id];
      let node = ROOT;
      for (let i = 0; i < text.length; i++) {
        const unit = text.charCodeAt(i);
        const slot = this.slotOf(node, unit);
        if (parents[slot] === ABSENT && room-- === 0) return false;
        parents[slot] = node;
        units[slot] = unit;
        node = slot;
      }
      if (ids[node] !== ABSENT) this.repeated = id;
      if (node !== ROOT) ids[node] = id;
    }
    return true;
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
