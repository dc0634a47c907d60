/** Lists that the host works out from indices, so that kernels need neither searches nor atomic additions. */
import { type Indices, powerOfTwoFrom } from "../matrix.ts";
import type { Card } from "./card.ts";
import type { Graphs } from "./graphs.ts";
import type { Transfers } from "./transfers.ts";

/** As in attention.cuh. */
const TILE = 16;
/** Spans longer than this go first: a warp's time grows with its span, and the kernel ends with its last warp. */
const LONG_SPAN = 48;
const FIRST_CAPACITY = 4 * 2 ** 20;

export interface List {
  readonly count: number;
  readonly values: Int32Array;
}

function tilesOf({ values: spans }: Indices, lengthOf: (queries: number, keys: number) => number): List {
  const [long, short]: number[][] = [[], []];
  for (let at = 0; at < spans.length; at += 4) {
    const tiles = Math.max(spans[at + 1], spans[at + 3]) > LONG_SPAN ? long : short;
    for (let position = 0; position < lengthOf(spans[at + 1], spans[at + 3]); position += TILE) {
      tiles.push(spans[at], spans[at + 1], spans[at + 2], spans[at + 3], position);
    }
  }
  const values = new Int32Array(long.concat(short));
  return { count: values.length / 5, values };
}

export const queryTiles = (spans: Indices): List => tilesOf(spans, (queries) => queries);

export const queryAndKeyTiles = (spans: Indices): List => tilesOf(spans, Math.max);

/** A counting sort of the rows by their index, leaving out -1. See AddGroups in embedding.cu. */
export function rowsByIndex({ values: indices }: Indices): List {
  let largest = -1;
  for (let row = 0; row < indices.length; row++) largest = Math.max(largest, indices[row]);
  const places = new Int32Array(largest + 1);
  let count = 0;
  for (let row = 0; row < indices.length; row++) if (indices[row] >= 0 && places[indices[row]]++ === 0) count++;

  const values = new Int32Array(3 * count + indices.length);
  for (let index = 0, group = 0, end = 3 * count; index <= largest; index++) {
    if (places[index] === 0) continue;
    const begin = end;
    end += places[index];
    values[group++] = index;
    values[group++] = begin;
    values[group++] = end;
    places[index] = begin;
  }
  for (let row = 0; row < indices.length; row++) if (indices[row] >= 0) values[places[indices[row]]++] = row;
  return { count, values };
}

export interface ListOnCard {
  readonly count: number;
  readonly address: number;
}

type Maker = (indices: Indices) => List;

/** Keeps lists on the card, in a ring. Every layer uses the same spans, so each list is made once. */
export class WorkLists {
  private readonly known = new Map<Maker, WeakMap<Indices, ListOnCard>>();
  private ring = 0;
  private capacity = 0;
  private used = 0;

  constructor(
    private readonly card: Card,
    private readonly transfers: Transfers,
    private readonly graphs: Graphs,
  ) {}

  /** The address holds for the next kernel queued. Later lists overwrite it only after that kernel has run. */
  of(indices: Indices, make: Maker): ListOnCard {
    const found = this.known.get(make)?.get(indices);
    if (found) return found;
    const { count, values } = make(indices);
    const list = { count, address: this.reserve(powerOfTwoFrom(values.byteLength)) };
    this.transfers.upload(list.address, values);
    this.known.set(make, (this.known.get(make) ?? new WeakMap()).set(indices, list));
    return list;
  }

  /** Forgets every list, so that batches of like size have theirs at the same addresses. */
  restart(): void {
    this.known.clear();
    this.used = 0;
  }

  private reserve(bytes: number): number {
    if (this.used + bytes > this.capacity) {
      this.graphs.flush();
      this.restart();
    }
    if (bytes > this.capacity) {
      const capacity = Math.max(FIRST_CAPACITY, 8 * bytes);
      const ring = this.card.allocate(capacity);
      this.card.free(this.ring);
      [this.ring, this.capacity] = [ring, capacity];
    }
    this.used += bytes;
    return this.ring + this.used - bytes;
  }
}
