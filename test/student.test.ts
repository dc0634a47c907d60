import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { generatePairs } from "../demo/grammar.ts";
import { exportModel } from "../src/store/export.ts";
import { train } from "../src/train/train.ts";
import { Translator } from "../src/translate/translator.ts";
import { scratchFolder } from "./support/folders.ts";
import { PAIRS, refusal, SMALL, suiteFolder } from "./support/runs.ts";

const RUN = {
  ...SMALL,
  preset: "student",
  corpus: PAIRS,
  valid: generatePairs(6, 2),
  pair: "en-de",
  threads: 1,
} as const;
const out = join(suiteFolder(), "student");
let trained: Awaited<ReturnType<typeof train>>;

beforeAll(async () => {
  trained = await train({ ...RUN, out, decoderLayers: 2 });
}, 120_000);

test("a student's translations keep their tags, and have attention to the source but none to themselves", async () => {
  const translator = await Translator.load(out, { threads: 1 });
  onTestFinished(() => translator.dispose());
  const { attention } = await translator.translate(PAIRS[0][0], { attention: true });
  const [{ source, target, decoder, cross }] = attention;
  expect(decoder).toEqual([]);
  const size = source.length * target.length;
  expect(cross.map((heads) => heads.map((map) => map.length))).toEqual(Array(2).fill([size, size]));
  expect((await translator.translate("The <b>dog</b> sees the cat.", { format: "html" })).text).toMatch(/<b>.*<\/b>/);
});

test("a student is fine-tuned from where it ended", async () => {
  const { corpus, valid, threads } = RUN;
  const tuned = await train({ corpus, valid, threads, from: out, out: scratchFolder(), steps: 2 });
  expect(tuned.settings).toMatchObject({ ssru: true, encoderLayers: 1, decoderLayers: 2 });
  expect(tuned.validationBefore.loss).toBeCloseTo(trained.validation.loss, 5);
});

test.each(["marian", "huggingface"] as const)("the format %s refuses a student", async (format) => {
  const refused = await refusal(exportModel({ model: out, out: join(scratchFolder(), "exported"), format }));
  expect(refused).toMatch(/has an SSRU decoder/);
});
