import { describe, expect, it } from "vitest";
import { cpuVariants } from "../../test/support/backends.ts";
import { END, forThisTest, packedCopy, randomExamples, TOY, toyLearner } from "../../test/support/models.ts";
import { OutOfMemory } from "../backends/backend.ts";
import { openBackend } from "../backends/devices.ts";
import { PAPER_SEARCH } from "../search/beam.ts";
import { Scheduler, searchAll } from "./scheduler.ts";
import { Searcher } from "./searcher.ts";
import { SentenceQueue } from "./sentence-queue.ts";

const SUBWORDS = { endToken: END, bannedTokens: [5] };
const SEARCH = { ...PAPER_SEARCH, nBest: 2, maxLength: 9 };
const SOURCES = randomExamples(1, 30).map(({ source }) => source);

/** A sentence of even length may use its own tokens only. */
const OWN_TOKENS = {
  candidates: (source) => (source.length % 2 ? undefined : Int32Array.from(new Set(source.slice(0, -1))).sort()),
};

const COMMON = Int32Array.of(2, 3, 5);
const OWN_AND_COMMON = {
  common: COMMON,
  candidates(source) {
    const own = OWN_TOKENS.candidates(source);
    return own && Int32Array.from(new Set([...own, ...COMMON])).sort();
  },
};

/** With heads that suit a narrow cache. */
const packedModel = (backend, precision, ssru = false) =>
  packedCopy(toyLearner({ dK: 8, dV: 12, ssru }), backend, precision);

describe.each(await cpuVariants())("on $name", ({ open }) => {
  describe.each(["float32", "int8"])("in %s", (precision) => {
    it.each([false, true])(
      "translates exactly alike alone and admitted into a running batch, SSRU: %s",
      async (ssru) => {
        const model = await packedModel(forThisTest(await open(2)), precision, ssru);
        const searcher = new Searcher(model, SUBWORDS, ssru ? OWN_TOKENS : OWN_AND_COMMON);
        const searches = SOURCES.map((_, i) => ({ ...SEARCH, beam: 1 + (i % 5) }));
        const alone = [];
        for (const [i, source] of SOURCES.entries()) alone.push(...(await searchAll(searcher, [source], searches[i])));

        searcher.rows = 24;
        const scheduler = new Scheduler();
        const [long, short] = [new SentenceQueue(searcher), new SentenceQueue(searcher)];
        for (const queue of [long, short]) scheduler.take(queue);
        const found = SOURCES.slice(3).map((source, i) => long.search(source, searches[i + 3]));
        await Promise.race(found);
        found.unshift(...SOURCES.slice(0, 3).map((source, i) => short.search(source, searches[i])));
        expect(await Promise.all(found)).toEqual(alone);
      },
    );

    it("keeps to a shortlist, and with every token listed finds what it does without one", async () => {
      const model = await packedModel(forThisTest(await open(1)), precision);
      const search = (shortlist) => searchAll(new Searcher(model, SUBWORDS, shortlist), SOURCES, SEARCH);
      const isOwn = (found) => found.map(([{ tokens }], i) => tokens.every((token) => SOURCES[i].includes(token)));
      const [free, listed] = [await search(undefined), await search(OWN_TOKENS)];
      expect(isOwn(listed)).toEqual(isOwn(free).map((was, i) => was || SOURCES[i].length % 2 === 0));
      expect(isOwn(listed)).not.toEqual(isOwn(free));

      const all = Int32Array.from({ length: TOY.vocabSize }, (_, i) => i);
      for (const common of [undefined, all.filter((token) => token % 2 === 0), all]) {
        expect(await search({ common, candidates: () => all })).toMatchObject(
          free.map((each) => each.map(({ tokens, score }) => ({ tokens, score: expect.closeTo(score, 2) }))),
        );
      }
    });
  });
});

it.each([false, true])("finds the same and leaks nothing, whichever allocation fails, SSRU: %s", async (ssru) => {
  const backend = forThisTest(await openBackend({ device: "wasm", threads: 1 }));
  const held = new Set<number>();
  let [made, failing] = [0, -1];
  const allocate = (bytes: number) => {
    if (made++ === failing) throw new OutOfMemory(bytes);
    const address = backend.allocate(bytes);
    held.add(address);
    return address;
  };
  const free = (address: number) => {
    expect(held.delete(address)).toBe(true);
    backend.free(address);
  };
  const model = await packedModel({ ...backend, allocate, free }, "int8", ssru);
  const searcher = new Searcher(model, SUBWORDS, OWN_AND_COMMON);
  function search() {
    made = 0;
    return searchAll(searcher, SOURCES.slice(0, 12), SEARCH);
  }
  const [expected, count, weights] = [await search(), made, held.size];
  expect(count).toBeGreaterThan(10);
  for (failing = 0; failing < count; failing++) expect([await search(), held.size]).toEqual([expected, weights]);
});
