import { Random } from "../../base/random.ts";

/** An even sample of a stream of any length. The same stream gives the same sample. */
export class Reservoir<Item> {
  readonly items: Item[] = [];
  offered = 0;
  private readonly random = new Random(1);

  constructor(private readonly size: number) {}

  /** Returns the item that is left out, which may be this one. */
  offer(item: Item): Item | undefined {
    const place = this.offered++ < this.size ? this.items.length : this.random.below(this.offered);
    if (place >= this.size) return item;
    const displaced = this.items.at(place);
    this.items[place] = item;
    return displaced;
  }
}
