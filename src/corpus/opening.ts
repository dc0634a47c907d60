const OPENING_ITEMS = 1000;
const OPENING_CHARACTERS = 2 ** 20;

/**
 * Reads ahead, so that a file's first lines or units can show how to read all of it. `read` gets those and then every
 * batch from the start. A file is opened only once, because it may be a pipe.
 */
export async function* withOpening<Item, Result>(
  batches: AsyncGenerator<Item[]>,
  lengthOf: (item: Item) => number,
  read: (opening: Item[], all: AsyncGenerator<Item[]>) => AsyncIterable<Result>,
): AsyncGenerator<Result> {
  try {
    let ahead: Item[] = [];
    let characters = 0;
    while (ahead.length < OPENING_ITEMS && characters < OPENING_CHARACTERS) {
      const next = await batches.next();
      if (next.done) break;
      ahead = ahead.concat(next.value);
      for (const item of next.value) characters += lengthOf(item);
    }
    async function* all(): AsyncGenerator<Item[]> {
      yield ahead;
      yield* batches;
    }
    yield* read(ahead.slice(0, OPENING_ITEMS), all());
  } finally {
    await batches.return([]);
  }
}

/** The number of cells that most rows have, among those with two or more; the smallest if that leaves a choice. */
export function usualWidth(widths: readonly number[]): number {
  const rows = new Map<number, number>();
  for (const width of widths) if (width >= 2) rows.set(width, (rows.get(width) ?? 0) + 1);
  return [...rows].sort((a, b) => b[1] - a[1] || a[0] - b[0])[0]?.[0] ?? 2;
}
