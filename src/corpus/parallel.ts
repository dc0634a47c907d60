import { nameOf, type Source } from "../files/bytes.ts";
import { readLines, type TextOptions } from "../files/lines.ts";
import { aligned } from "./aligned.ts";
import { normalPair, type Pair } from "./pair.ts";

/** Streams the pairs of two files in which each line translates the same line of the other. */
export async function* readParallel(sides: readonly Source[], options: TextOptions): AsyncGenerator<Pair[]> {
  const files = sides.map((side) => ({ name: nameOf(side), batches: readLines(side, options) }));
  // Blank lines that an editor left at the end displace no sentence.
  for await (const [sources, targets] of aligned(files, "line", (line) => line.trim() === "")) {
    yield sources.map((source, index) => normalPair(source, targets[index]));
  }
}
