import { DragomanError } from "../base/errors.ts";
import { counted } from "../base/wording.ts";

interface SideFile<Item> {
  name: string;
  batches: AsyncGenerator<Item[]>;
}

/** One file of the two, with the items that wait for their partners. */
interface Side<Item> extends SideFile<Item> {
  waiting: Item[];
  count: number;
}

/** Streams two files in batches of equal length. Only blank items may be left over; `noun` is what messages call one. */
export async function* aligned<Item>(
  files: readonly SideFile<Item>[],
  noun: string,
  isBlank: (item: Item) => boolean,
): AsyncGenerator<[sources: Item[], targets: Item[]]> {
  const [source, target] = files.map((file): Side<Item> => ({ ...file, waiting: [], count: 0 }));
  try {
    while ((await refill(source)) && (await refill(target))) {
      const count = Math.min(source.waiting.length, target.waiting.length);
      yield [source.waiting.splice(0, count), target.waiting.splice(0, count)];
    }
    let blankRests = true;
    for (const side of [source, target]) {
      while (await refill(side)) if (!side.waiting.splice(0).every(isBlank)) blankRests = false;
    }
    if (blankRests) return;
    throw new DragomanError(
      `${source.name} has ${counted(source.count, noun)}, but ${target.name} has ${counted(target.count, noun)}. ` +
        `Each ${noun} must translate the same ${noun} of the other file: look for a cut-off file or a missing ${noun}.`,
    );
  } finally {
    await source.batches.return([]);
    await target.batches.return([]);
  }
}

/** Makes sure that an item is waiting; false at the end of the file. */
async function refill<Item>(side: Side<Item>): Promise<boolean> {
  while (side.waiting.length === 0) {
    const next = await side.batches.next();
    if (next.done) return false;
    side.waiting = next.value;
    side.count += next.value.length;
  }
  return true;
}
