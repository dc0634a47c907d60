import { expect, it, onTestFinished } from "vitest";
import { scratchFolder } from "../../../test/support/folders.ts";
import { BlockFile } from "../../files/block-file.ts";
import { encodePair } from "./encode-pair.ts";
import { EncodedCorpus, encodeBlock } from "./encoded-corpus.ts";

/** Reads a sentence as a list of ids. */
const numbers = (size) => ({ size, endToken: size - 1, encode: (text) => text.split(" ").map(Number) });

it.each([
  [2 ** 16, 2, 0],
  [2 ** 16 + 1, 4, 0],
  [2 ** 16 + 1, 4, Infinity],
])("stores ids below %d in %d bytes, and gives them back (holding %d bytes)", async (size, idBytes, held) => {
  const subwords = { source: numbers(size), target: numbers(9) };
  const tooLong = ["1 2 3 4", "1"];
  const blocks = [[tooLong], [["65534 2", "3"], tooLong, ["4", "5 6 7"]], [tooLong], [["8", "0"]], [tooLong]];
  const file = BlockFile.scratch(scratchFolder());
  onTestFinished(() => file.close());
  for (const pairs of blocks) file.append(encodeBlock(pairs, subwords, 4));

  const corpus = await EncodedCorpus.of(file, undefined, held);
  expect(corpus).toMatchObject({ length: 3, tooLong: 4, sourceTokens: 7, targetTokens: 8 });
  const kept = blocks.flat().filter((pair) => pair !== tooLong);
  expect(kept.map((_, i) => corpus.at(i))).toEqual(kept.map((pair) => encodePair(pair, subwords)));
  expect(file.read(3).length).toBe(6 * 4 + 4 * idBytes);
});
