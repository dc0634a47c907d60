/** The ids of a made-up corpus the size of the paper's English-French: 36M pairs, over 2^31 tokens and over 4 GiB. */
import { deepStrictEqual } from "node:assert";
import { formatNumber } from "../../src/base/wording.ts";
import type { Pair } from "../../src/corpus/pair.ts";
import { openSubwords, SENTENCEPIECE_FILE } from "../../src/subwords/files.ts";
import { learnBpe } from "../../src/subwords/learn-bpe.ts";
import { Batches } from "../../src/train/data/batches.ts";
import { CorpusCache, entryName } from "../../src/train/data/cache.ts";
import { encodePair } from "../../src/train/data/encode-pair.ts";
import { EncodedCorpus, encodeBlock } from "../../src/train/data/encoded-corpus.ts";
import { secondsSince } from "./setup.ts";

const BLOCK_PAIRS = 1000;
const BLOCKS = 36_000;

export async function limits(): Promise<void> {
  const subwords = openSubwords({ [SENTENCEPIECE_FILE]: await learnBpe(["a b"], { size: 300 }) }, ".");
  const pairs = Array.from(
    { length: BLOCK_PAIRS },
    (_, i): Pair => [`${"a ".repeat(28)}${i}`, `${"b ".repeat(28)}${i}`],
  );
  const cache = new CorpusCache(console.log);
  await cache.keep(entryName("ids"), Array(BLOCKS).fill(encodeBlock(pairs, subwords, Infinity)));

  let started = performance.now();
  const file = await cache.open(entryName("ids"));
  if (!file) throw new Error("the ids were not kept");
  const corpus = await EncodedCorpus.of(file);
  const batches = new Batches(corpus, 25_000, 1);
  let { next } = batches.from({ epoch: 0, index: 0 });
  const size = `${formatNumber(corpus.length)} pairs, ${formatNumber(corpus.sourceTokens + corpus.targetTokens)} tokens`;
  console.log(
    `${size}, ${formatNumber(file.bytes / 2 ** 20)} MiB: first batch after ${secondsSince(started).toFixed(1)} s.`,
  );
  for (let i = corpus.length - 1; i >= 0; i -= 9973)
    deepStrictEqual(corpus.at(i), encodePair(pairs[i % BLOCK_PAIRS], subwords));

  started = performance.now();
  for (let i = 0; i < 100; i++) ({ next } = batches.from(next));
  const peak = `${formatNumber(process.resourceUsage().maxRSS / 1024)} MiB`;
  console.log(
    `Batches: ${formatNumber((100 * 25_000) / secondsSince(started))} target tokens/s. Peak memory: ${peak}.`,
  );
  file.close();
}
