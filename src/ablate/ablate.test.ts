import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { generatePairs } from "../../demo/grammar.ts";
import { scratchFolder } from "../../test/support/folders.ts";
import { marianFolder } from "../../test/support/marian.ts";
import { logOf, PAIRS, refusal, suiteFolder, weightsOf } from "../../test/support/runs.ts";
import { extrasFor } from "../train/recipe/extras.ts";
import { evaluate } from "../translate/evaluate.ts";
import { Translator } from "../translate/translator.ts";
import { ablate } from "./ablate.ts";

vi.mock("../train/recipe/extras.ts", { spy: true });

const valid = generatePairs(6, 2);
// The recipe is left open, and there is too little text for that many subwords.
const REQUEST = {
  ...{ corpus: PAIRS, valid, pair: "en-de", threads: 1, rows: ["C4"], seeds: 2 },
  ...{ layers: 1, dModel: 16, dFF: 32, heads: 2, steps: 12, batchTokens: 128, vocabSize: 3000 },
};
const settingsOf = ({ model }) => JSON.parse(readFileSync(join(model, "run.json"), "utf8")).settings;

const out = join(suiteFolder(), "table");
let table: Awaited<ReturnType<typeof ablate>>;
beforeAll(async () => {
  table = await ablate({ ...REQUEST, out });
}, 120_000);

test("a run differs from the base's first in its row's change and its seed alone", () => {
  const [first] = table.rows[0].runs;
  expect(table.rows.map(({ name, runs }) => [name, runs.map(({ seed }) => seed)])).toEqual([
    ["base", [1, 2]],
    ["C4", [1, 2]],
  ]);
  for (const { change, runs } of table.rows) {
    for (const run of runs) {
      expect(settingsOf(run)).toEqual({ ...settingsOf(first), ...change, seed: run.seed });
      const [ours, firsts] = [run, first].map(({ model }) => readFileSync(join(model, "subwords.spm")));
      expect(ours.equals(firsts)).toBe(true);
    }
  }
  expect(table.rows[1].runs[0].parameters).toBeLessThan(first.parameters);
});

test("scores are those of the last step's weights, with their mean and deviation", async () => {
  const { runs, perplexity } = table.rows[1];
  const [a, b] = runs.map((run) => run.perplexity);
  expect(a).not.toBe(b);
  expect(perplexity).toEqual({ mean: (a + b) / 2, deviation: expect.closeTo(Math.abs(a - b) / Math.SQRT2, 9) });
  const { model, bleu, signature } = runs[0];
  expect(weightsOf(model).equals(weightsOf(join(model, "checkpoints/step-00000012")))).toBe(true);
  const translator = await Translator.load(model);
  expect(await evaluate(translator, valid, { beam: 4, split: false })).toMatchObject({ bleu, signature });
  await translator.dispose();
});

test("a stopped ablation goes on to the same scores, and trains nothing twice", async () => {
  rmSync(table.rows[1].runs[1].model, { recursive: true });
  const controller = new AbortController();
  let steps = 0;
  const onProgress = () => ++steps === 5 && controller.abort();
  await expect(ablate({ ...REQUEST, out, onProgress, signal: controller.signal })).rejects.toThrow("aborted");
  expect(await ablate({ ...REQUEST, out, onProgress })).toEqual(table);
  expect(steps).toBe(12);
});

test("another budget, text or meaning of a row is refused", async () => {
  const again = (changes) => refusal(ablate({ ...REQUEST, out, ...changes }));
  expect(await again({ steps: 13 })).toContain('a row "base" with steps 12, not 13');
  expect(await again({ dropout: 0.2 })).toContain("dropout unset, not 0.2");
  expect(await again({ corpus: PAIRS.slice(1) })).toContain("other training text");
  expect(await again({ valid: valid.slice(1) })).toContain("other validation text");
  expect(await again({ rows: { C4: { dModel: 4 } } })).toContain('a row "C4" with dModel 8, not 4');
});

test("minutes bind the first run, and the others take as many steps; text is held out; a row that fails stops no other", async () => {
  const request = {
    ...REQUEST,
    out: join(scratchFolder(), "table"),
    seeds: 1,
    valid: undefined,
    steps: undefined,
    minutes: 0.001,
  };
  await refusal(ablate({ ...request, corpus: "no-such-file", dropout: 0.3 })); // a false start binds nothing
  const rows = {
    huge: { dModel: 16_384, dFF: 65_536, layers: 48, dK: 8, dV: 8 },
    same: { heads: 2 },
    thin: { dFF: 8 },
  };
  const [base, huge, thin] = (await ablate({ ...request, rows })).rows;
  expect(huge).toMatchObject({ runs: [], error: expect.stringContaining("too large for the memory") });
  expect(thin.name).toBe("thin");
  expect(settingsOf(thin.runs[0])).not.toHaveProperty("minutes");
  expect(logOf(thin.runs[0].model).at(-1).step).toBe(logOf(base.runs[0].model).at(-1).step);
});

test("a row is not set beside a base that was made again with other steps", async () => {
  const request = { ...REQUEST, out: join(scratchFolder(), "table"), seeds: 1, minutes: 60 };
  const [base, row] = (await ablate(request)).rows;
  rmSync(base.runs[0].model, { recursive: true });
  // This time the hour is over after three steps.
  const now = performance.now.bind(performance);
  let lost = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now() + lost);
  onTestFinished(() => clock.mockRestore());
  const onProgress = ({ step }) => {
    if (step === 3) lost += 3_600_000;
  };
  const { settings, rows } = await ablate({ ...request, onProgress });
  expect(settings.steps).toBeLessThan(12);
  expect(rows[1]).toMatchObject({ runs: [], error: expect.stringContaining(`${row.runs[0].model} had 12 steps`) });
});

test("a row has the base's extras, unless it turns them on or off", async () => {
  // So that a run this short gets some.
  vi.mocked(extrasFor).mockImplementation((_, steps) => (steps > 2 ? { weightDecay: 0.1 } : {}));
  onTestFinished(() => void vi.mocked(extrasFor).mockReset());
  const decaysOf = async (changes) => {
    const { rows } = await ablate({ ...REQUEST, out: join(scratchFolder(), "table"), seeds: 1, ...changes });
    return rows.map(({ runs }) => settingsOf(runs[0]).weightDecay);
  };
  const rows = { off: { extras: false }, thin: { dFF: 8 } };
  expect(await decaysOf({ extras: true, steps: 3, rows })).toEqual([0.1, undefined, 0.1]);
  expect(await decaysOf({ extras: true, steps: 2, rows: { long: { steps: 3 } } })).toEqual([undefined, undefined]);
  expect(await decaysOf({ steps: 3, rows: { on: { extras: true } } })).toEqual([undefined, 0.1]);
});

test("rows may fine-tune a model whose shape could not be chosen, but may not change that shape", async () => {
  const corpus = [["the cat", "die Katze"]];
  const { rows } = await ablate({
    ...{ corpus, valid: corpus, from: marianFolder(), target: "deu", steps: 1, threads: 1, out: scratchFolder() },
    rows: { fast: { learningRate: 0.1 }, thin: { dFF: 4 } },
  });
  expect(settingsOf(rows[1].runs[0])).toMatchObject({ learningRate: 0.1, vocabSize: 13 });
  expect(rows[2].error).toContain("Leave out dFF 4");
});

test("a folder that holds something else is left alone", async () => {
  const folder = scratchFolder();
  for (const name of ["desktop.ini", "notes.txt"]) writeFileSync(join(folder, name), "");
  expect(await refusal(ablate({ ...REQUEST, out: folder }))).toContain("holds notes.txt");
  expect(existsSync(join(folder, "ablation.json"))).toBe(false);
});
