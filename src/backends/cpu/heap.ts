const ALIGNMENT = 64;

const aligned = (bytes: number): number => Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;

/** First-fit bookkeeping for a memory that can only grow. Allocations are few and large, since arenas sit on top. */
export class Heap {
  /** In order of address. */
  private readonly blocks: { start: number; end: number }[] = [];

  /** `reach` makes the memory at least so many bytes long, or throws. */
  constructor(
    private readonly base: number,
    private readonly reach: (bytes: number) => void,
  ) {}

  allocate(bytes: number): number {
    const size = aligned(Math.max(bytes, 1));
    let start = aligned(this.base);
    let index = 0;
    while (index < this.blocks.length && start + size > this.blocks[index].start) start = this.blocks[index++].end;
    this.reach(start + size);
    this.blocks.splice(index, 0, { start, end: start + size });
    return start;
  }

  free(address: number): void {
    const index = this.blocks.findIndex((block) => block.start === address);
    if (index >= 0) this.blocks.splice(index, 1);
  }
}
