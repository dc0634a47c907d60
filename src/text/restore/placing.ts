/** Puts tags and symbols into a translation, well nested, at the words that correspond to theirs. */
import { type Alignment, matchingGap, shareOf } from "../alignment.ts";
import type { Draft, Insert } from "../parts.ts";

/** An insert, and the number of words before it. */
export interface Placed {
  readonly insert: Insert;
  readonly gap: number;
}

/** Source words first to last - 1. */
interface Range {
  readonly first: number;
  readonly last: number;
}

/** An element needs `room` words, so that none inside it is left empty. */
interface Element extends Range {
  readonly open: Insert;
  readonly close: Insert;
  readonly room: number;
  readonly children: readonly Node[];
}

/** Elements move freely between the other inserts, which keep their order. */
type Node = Placed | Element;

const roomFor = (nodes: readonly Node[]): number =>
  nodes.reduce((sum, node) => sum + ("room" in node ? node.room : 0), 0);

/** Tags make an element if they match and hold a word. One whose partner is in another sentence stays on its own. */
function treeOf(inserts: Draft["inserts"], { source }: Alignment): Node[] {
  const nodes: Node[] = [];
  let opened: number[] = [];
  for (const { insert, at } of inserts) {
    const gap = source.filter(({ end }) => end <= at).length;
    const index = insert.kind === "close" ? opened.pop() : undefined;
    const open = index === undefined ? undefined : (nodes[index] as Placed);
    const matches = open?.insert.element === insert.element;
    const last = source.filter(({ start }) => start < at).length;
    if (open && index !== undefined && matches && last > open.gap) {
      const children = nodes.splice(index).slice(1);
      const room = Math.max(1, roomFor(children));
      nodes.push({ open: open.insert, close: insert, first: open.gap, last, room, children });
      continue;
    }
    if (insert.kind === "close" && !matches) opened = [];
    if (insert.kind === "open") opened.push(nodes.length);
    nodes.push({ insert, gap });
  }
  return nodes;
}

/** The inserts in the order of the translation. Undefined if it has too few words to give each element one. */
export function place(inserts: Draft["inserts"], alignment: Alignment): Placed[] | undefined {
  const { source, target, shares } = alignment;
  const placed: Placed[] = [];

  /** Positive if target word t belongs to these source words. A slot's stand-in outweighs any other words. */
  function gain(t: number, { first, last }: Range): number {
    if (target[t].isPunctuation && !source[first].isPunctuation && !source[last - 1].isPunctuation) return -0.01;
    return (shareOf(shares[t], first, last) - 0.5) * (target[t].slot === undefined ? 1 : 100);
  }

  function peakOf(words: Range, from: number, to: number): number {
    const merit = (t: number): number => gain(t, words) - Number(target[t].isPunctuation);
    let peak = from;
    for (let t = from; t < to; t++) if (merit(t) > merit(peak)) peak = t;
    return peak;
  }

  /** The target words round `peak` with the greatest gain. */
  function stretch(words: Range, peak: number, from: number, to: number): [number, number] {
    const reach = (step: 1 | -1): number => {
      let [best, bestSum, sum] = [peak, 0, 0];
      for (let t = peak + step; t >= from && t < to; t += step) {
        sum += gain(t, words);
        if (sum > bestSum) [best, bestSum] = [t, sum];
      }
      return best;
    };
    return [reach(-1), reach(1) + 1];
  }

  function gapFor({ insert, gap }: Placed, least: number, most: number): number {
    if (gap === 0 || gap === source.length) return gap === 0 ? least : most;
    const touches = insert.kind === "symbol" && (insert.before === "word") !== (insert.after === "word");
    if (!touches) return matchingGap(alignment, gap, least, most);
    const first = insert.before === "word" ? gap - 1 : gap;
    const word = { first, last: first + 1 };
    const [start, end] = stretch(word, peakOf(word, 0, target.length), 0, target.length);
    return Math.max(least, Math.min(most, insert.before === "word" ? end : start));
  }

  function placeElements(elements: readonly Element[], from: number, to: number): void {
    const ordered = elements.map((element) => ({ element, peak: peakOf(element, from, to) }));
    ordered.sort((a, b) => a.peak - b.peak);
    let [free, wanted] = [from, roomFor(elements)];
    for (const [i, { element, peak }] of ordered.entries()) {
      wanted -= element.room;
      const limit = Math.max(free + element.room, Math.min(to - wanted, ordered[i + 1]?.peak ?? to));
      let [start, end] = stretch(
        element,
        peak >= free && peak < limit ? peak : peakOf(element, free, limit),
        free,
        limit,
      );
      end = Math.min(limit, Math.max(end, start + element.room));
      start = Math.min(start, end - element.room);
      placed.push({ insert: element.open, gap: start });
      placeAll(element.children, start, end);
      placed.push({ insert: element.close, gap: end });
      free = end;
    }
  }

  function placeAll(nodes: readonly Node[], from: number, to: number): void {
    let waiting: Element[] = [];
    let [free, wanted] = [from, roomFor(nodes)];
    let previous: Placed | undefined;
    for (const node of nodes) {
      if ("room" in node) {
        waiting.push(node);
        continue;
      }
      wanted -= roomFor(waiting);
      const staysBeside = waiting.length === 0 && previous?.gap === node.gap;
      const gap = staysBeside ? free : gapFor(node, free + roomFor(waiting), to - wanted);
      placeElements(waiting, free, gap);
      placed.push({ insert: node.insert, gap });
      [waiting, free, previous] = [[], gap, node];
    }
    placeElements(waiting, free, to);
  }

  const tree = treeOf(inserts, alignment);
  if (roomFor(tree) > target.length) return undefined;
  placeAll(tree, 0, target.length);
  return placed;
}
