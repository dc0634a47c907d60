import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { MODEL_FILE, OTHER_VOCABULARY, seededFiles, VOCABULARY, withFiles } from "../../../test/support/bergamot.ts";
import { fileOf } from "../../../test/support/corpora.ts";
import { scratchFolder } from "../../../test/support/folders.ts";
import { largestDifference, storedLogits } from "../../../test/support/parameters.ts";
import { refusal, trainSmall } from "../../../test/support/runs.ts";
import { exportModel } from "../export.ts";
import { openModel } from "../open.ts";
import { readItems } from "./items.ts";

const calibration = () => fileOf("sample.txt", "\nWe see the dog.\tWir sehen den Hund.\nDo you work?\n");

async function exported(model: string | undefined, options = {}) {
  const [out, notices] = [join(scratchFolder(), "out"), []];
  await exportModel({
    model,
    out,
    format: "bergamot",
    calibration: calibration(),
    onNotice: (line) => notices.push(line),
    ...options,
  });
  return { out, notices: notices.join("\n") };
}

it("writes a model of Firefox's again with the same integers, and an alpha for each product", async () => {
  const files = seededFiles({ type: "intgemm8", width: 64, vocabularies: [VOCABULARY, OTHER_VOCABULARY] });
  const { out, notices } = await exported(withFiles(scratchFolder(), files));
  expect(readdirSync(out).sort()).toEqual([...Object.keys(files), "metadata.json"].sort());
  expect(notices).toMatch(/^\S+ has no shortlist[^\n]*$/);
  const [before, after] = [files[MODEL_FILE], readFileSync(join(out, MODEL_FILE))].map(readItems);
  const matrices = [...before.values()].filter(({ shape }) => shape.length === 2 && shape[0] > 1);
  for (const { name, shape, data } of matrices) {
    const count = shape[0] * shape[1];
    expect(Buffer.compare(after.get(name).data.subarray(0, count), data.subarray(0, count)), name).toBe(0);
  }
  const products = [...matrices.map(({ name }) => name).filter((name) => name !== "encoder_Wemb"), "none"];
  const alphas = [...after.keys()].filter((name) => name.endsWith("_QuantMultA"));
  expect(alphas.sort()).toEqual(products.map((name) => `${name}_QuantMultA`).sort());
  // The largest of a few hundred outputs of a norm.
  const largest = 127 / Buffer.from(after.get("encoder_l2_self_Wq_QuantMultA").data).readFloatLE();
  expect(largest).toBeGreaterThan(2);
  expect(largest).toBeLessThan(5);
});

it.each([false, true])("moves interleaved sines into halves, with ssru %s, and pads the vocabulary", async (ssru) => {
  const run = scratchFolder();
  await trainSmall(run, { norm: "post", ssru, dModel: 64, dFF: 64, vocabSize: 403, steps: 10 });
  const { out, notices } = await exported(run, { precision: "float32" });
  expect(notices).toMatch(/position signals/);
  const [before, after] = [await openModel(run), await openModel(out)];
  expect(after).toMatchObject({ precision: "float32", languages: before.languages, config: { vocabSize: 408 } });
  expect(after.subwords.target.bannedTokens).toEqual([...before.subwords.target.bannedTokens, 403, 404, 405, 406, 407]);
  // With the paper's frequencies, it must be the same model.
  const config = { ...after.config, positions: "sinusoidal-halves", normEpsilon: 1e-5 } as const;
  const examples = [{ source: [300, 301, 350, 0], target: [310, 320, 390, 0] }];
  const [expected, found] = [await storedLogits(before, examples), await storedLogits({ ...after, config }, examples)];
  for (const [i, row] of expected.entries())
    expect(largestDifference(row.slice(300), found[i].slice(300, 403))).toBeLessThan(1e-4);
});

it("names all that the engine cannot run, and the preset that it can", async () => {
  expect(await refusal(exported(undefined))).toMatch(
    /cannot run the bundled model, which has pre-norm\. .*--preset student/,
  );
  const [run, out] = [scratchFolder(), join(scratchFolder(), "out")];
  await trainSmall(run, { positions: "learned", subwords: "wordpiece", norm: "post", steps: 1, warmupSteps: 1 });
  expect(await refusal(exportModel({ model: run, out, format: "bergamot" }))).toMatch(
    /has learned positions, a dModel or dFF that is no multiple of 64, and ids that are not a SentencePiece model's own/,
  );
  expect(existsSync(out)).toBe(false);
});

it("refuses a calibration that has no text, or that no other format would use", async () => {
  const model = withFiles(scratchFolder(), seededFiles({ width: 64 }));
  expect(await refusal(exported(model, { calibration: fileOf("empty.txt", "\n \n") }))).toMatch(
    /empty.txt has no text/,
  );
  expect(await refusal(exported(model, { format: "dragoman" }))).toMatch(/Only the format bergamot is calibrated/);
});

it("calibrates a model whose sentences are shorter than the engine's", async () => {
  const run = scratchFolder();
  await trainSmall(run, { norm: "post", dModel: 64, dFF: 64, maxPositions: 20, steps: 1, warmupSteps: 1 });
  const { out } = await exported(run, { calibration: fileOf("long.txt", "We see the dog. ".repeat(9)) });
  expect(readdirSync(out)).toContain("metadata.json");
});
