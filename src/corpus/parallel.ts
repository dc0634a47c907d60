import { DragomanError } from "../errors.ts";
import { readLines } from "../files/lines.ts";
import { normalPair, type Pair } from "./pair.ts";

/** One file of the two, with the lines that wait for their partners. */
interface Side {
  batches: AsyncGenerator<string[]>;
  waiting: string[];
  lineCount: number;
}

/** Streams the pairs of two files in which each line translates the same line of the other. */
export async function* readParallel(sourcePath: string, targetPath: string): AsyncGenerator<Pair[]> {
  const open = (path: string): Side => ({ batches: readLines(path), waiting: [], lineCount: 0 });
  const [source, target] = [open(sourcePath), open(targetPath)];
  try {
    while ((await refill(source)) && (await refill(target))) {
      const count = Math.min(source.waiting.length, target.waiting.length);
      const targets = target.waiting.splice(0, count);
      yield source.waiting.splice(0, count).map((line, index) => normalPair(line, targets[index]));
    }
    const blankRests = [await restIsBlank(source), await restIsBlank(target)];
    if (blankRests.includes(false)) {
      throw new DragomanError(
        `${sourcePath} has ${lines(source.lineCount)}, but ${targetPath} has ${lines(target.lineCount)}. ` +
          "Each line must translate the same line of the other file: look for a cut-off file or a missing line.",
      );
    }
  } finally {
    await source.batches.return(undefined);
    await target.batches.return(undefined);
  }
}

/** Makes sure that a line is waiting; false at the end of the file. */
async function refill(side: Side): Promise<boolean> {
  if (side.waiting.length > 0) return true;
  const next = await side.batches.next();
  if (next.done) return false;
  side.waiting = next.value;
  side.lineCount += next.value.length;
  return true;
}

/** Reads to the end. Blank lines that an editor left there displace no sentence. */
async function restIsBlank(side: Side): Promise<boolean> {
  let blank = true;
  while (await refill(side)) {
    const rest = side.waiting.splice(0);
    blank &&= rest.every((line) => line.trim() === "");
  }
  return blank;
}

function lines(count: number): string {
  return `${count.toLocaleString("en")} ${count === 1 ? "line" : "lines"}`;
}
