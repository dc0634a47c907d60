/** What a large memory costs. Its sources are real sentences with words exchanged, so that many are alike. */
import { join } from "node:path";
import { Random } from "../../src/base/random.ts";
import { readAllPairs } from "../../src/corpus/corpus.ts";
import { TranslationMemory } from "../../src/memory/memory.ts";
import { DATA_FOLDER } from "../workloads.ts";

const LOOKUPS = 2000;
const real = await readAllPairs(join(DATA_FOLDER, "tatoeba", "train.tsv.gz"), {});
const random = new Random(1);
const oneOf = <Item>(items: readonly Item[]): Item => items[Math.floor(random.next() * items.length)];

function invented(): [string, string] {
  const [source, target] = oneOf(real);
  const word = oneOf(oneOf(real)[0].split(" "));
  return [source.replace(oneOf(source.split(" ")), () => word), `${target} ${word}`];
}

/** Of the processor, in milliseconds. */
function timeOf(work: () => unknown): number {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

for (const size of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10_000, 100_000, 1_000_000]) {
  const [pairs, wanted] = [size, LOOKUPS].map((length) => Array.from({ length }, invented));
  const memory = new TranslationMemory([], "de");
  const building = timeOf(() => memory.add(pairs).similar("Hello"));
  const looking = timeOf(() => wanted.map(([source]) => memory.match(source) ?? memory.similar(source)));
  const peak = Math.round(process.resourceUsage().maxRSS / 1024);
  console.log(
    `${memory.size} sources: built in ${(building / 1000).toFixed(1)} s, ` +
      `${(looking / LOOKUPS).toFixed(2)} ms a lookup, ${peak} MiB at the process's peak`,
  );
}
