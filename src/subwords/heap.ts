/** A binary heap of whole numbers, highest priority first. Priorities stand in an array of their own to stay unboxed. */
export class Heap {
  size = 0;
  private readonly items: number[] = [];
  private readonly priorities: number[] = [];

  /** `winsTie` orders items of equal priority. */
  constructor(private readonly winsTie: (a: number, b: number) => boolean) {}

  /** The priority of the item that `pop` will give. */
  get topPriority(): number {
    return this.priorities[0];
  }

  push(item: number, priority: number): void {
    this.rise(this.size++, item, priority);
  }

  /** The heap must not be empty. */
  pop(): number {
    const { items, priorities } = this;
    const top = items[0];
    const last = --this.size;
    // The last item usually belongs near the bottom, so sinking the hole all the way first saves comparisons.
    let hole = 0;
    for (let child = 1; child < last; child = 2 * hole + 1) {
      if (child + 1 < last && this.outranks(items[child + 1], priorities[child + 1], child)) child++;
      items[hole] = items[child];
      priorities[hole] = priorities[child];
      hole = child;
    }
    this.rise(hole, items[last], priorities[last]);
    return top;
  }

  /** Puts an item in the free place `from`, or as far above it as it belongs. */
  private rise(from: number, item: number, priority: number): void {
    const { items, priorities } = this;
    let hole = from;
    while (hole > 0) {
      const parent = (hole - 1) >> 1;
      if (!this.outranks(item, priority, parent)) break;
      items[hole] = items[parent];
      priorities[hole] = priorities[parent];
      hole = parent;
    }
    items[hole] = item;
    priorities[hole] = priority;
  }

  private outranks(item: number, priority: number, place: number): boolean {
    const other = this.priorities[place];
    return priority > other || (priority === other && this.winsTie(item, this.items[place]));
  }
}
