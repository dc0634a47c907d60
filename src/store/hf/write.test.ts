import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratchFolder } from "../../../test/support/folders.ts";
import { marianFolder } from "../../../test/support/marian.ts";
import { TOY } from "../../../test/support/models.ts";
import { largestDifference, parametersOf, storedLogits } from "../../../test/support/parameters.ts";
import { refusal, trainSmall } from "../../../test/support/runs.ts";
import { exportModel } from "../export.ts";
import { openModel } from "../open.ts";
import { refuseInexpressible, typeFor } from "./expressible.ts";

async function exported(model, options) {
  const out = join(scratchFolder(), "out");
  await exportModel({ model, out, ...options });
  return openModel(out);
}

it.each([
  [16, 2],
  [9, 3],
])("keeps the logits of a model of width %i, and gives banned tokens no chance", async (dModel, heads) => {
  const { model } = await trainSmall(scratchFolder(), { norm: "post", dModel, heads, steps: 10, validation: false });
  const [before, after] = [await openModel(model), await exported(model, { format: "marian" })];
  expect(after).toMatchObject({ languages: before.languages, config: { positions: "sinusoidal-halves" } });
  const examples = [{ source: [300, 301, 302, 303, 1], target: [310, 311, 312, 1] }];
  const [ours, theirs] = [await storedLogits(before, examples), await storedLogits(after, examples)];
  const banned = new Set([...before.subwords.target.bannedTokens, before.config.vocabSize]);
  const allowed = (rows) => rows.flatMap((row) => row.filter((_, token) => !banned.has(token)));
  expect(largestDifference(allowed(ours), allowed(theirs))).toBeLessThan(1e-4);
  for (const token of banned) expect(theirs[0][token]).toBeLessThan(-50);
});

it.each([{ format: "marian" }, { precision: "float32" }])("keeps all of a Marian model with %o", async (options) => {
  const folder = marianFolder("zip");
  const [before, after] = [await openModel(folder), await exported(folder, options)];
  for (const key of ["config", "languages", "search", "subwordFiles"]) expect(after[key], key).toEqual(before[key]);
  expect(await parametersOf(after)).toEqual(await parametersOf(before));
});

it("leaves behind the tokenizer.json that a converter put beside Marian's files", async () => {
  const folder = marianFolder();
  writeFileSync(join(folder, "tokenizer.json"), "{}");
  const { name, subwordFiles } = await exported(folder, { format: "marian" });
  expect(subwordFiles).toEqual((await openModel(marianFolder())).subwordFiles);
  expect(readdirSync(name)).not.toContain("tokenizer.json");
});

it.each([
  [{ norm: "pre" }, /has pre-norm, which.*Train with --set norm=post,/],
  [{ positions: "learned" }, /learned positions.*--set positions=sinusoidal/],
  [{ ssru: true }, /has an SSRU decoder, which.*--set ssru=false, or export with --format dragoman/],
  [{ positions: "sinusoidal-tensor2tensor" }, /tensor2tensor's sinusoids.*--set positions=sinusoidal/],
  [{ normEpsilon: 1e-6 }, /normEpsilon of 0\.000001.*--set normEpsilon=0\.00001/],
  [{ dK: 3 }, /dK or dV.*--set dK=5 --set dV=5/],
  [{ heads: 3 }, /--set heads=N/],
  [{ norm: "pre", dV: 4 }, /pre-norm and heads.*--set norm=post --set dK/],
])("refuses %o by name, with the option that avoids it", (changes, message) => {
  expect(() => refuseInexpressible("m", { ...TOY, dK: 5, dV: 5, ...changes }, "marian")).toThrow(message);
});

it.each([
  ["bart", { positions: "learned" }],
  ["mbart", { positions: "learned", norm: "pre" }],
  ["m2m_100", { positions: "sinusoidal-fairseq", norm: "pre" }],
])("refuses a %s that was tuned with another normEpsilon, since its config has none", (family, changes) => {
  const typeWith = (normEpsilon) => typeFor("m", { ...TOY, ...changes, normEpsilon }, family, "huggingface");
  expect(typeWith(1e-5)).toBe(family);
  expect(() => typeWith(1e-6)).toThrow(/normEpsilon of 0\.000001.*--set normEpsilon=0\.00001/);
});

it("writes nothing for a model or a precision that the format lacks", async () => {
  const { model } = await trainSmall(scratchFolder(), { norm: "pre", steps: 1, validation: false });
  const parent = scratchFolder();
  const options = { model, out: join(parent, "out"), format: "marian" } as const;
  expect(await refusal(exportModel(options))).toMatch(/pre-norm/);
  expect(await refusal(exportModel({ ...options, precision: "int8" }))).toMatch(/no int8/);
  expect(readdirSync(parent)).toEqual([]);
});
