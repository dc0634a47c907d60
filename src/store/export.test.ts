import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { scratchFolder } from "../../test/support/folders.ts";
import { parametersOf } from "../../test/support/parameters.ts";
import { changeFile, contentsOf, flipLastBit, refusal, weightsOf } from "../../test/support/runs.ts";
import { Translator } from "../translate/translator.ts";
import { exportModel } from "./export.ts";
import { openModel } from "./open.ts";

const model = fileURLToPath(new URL("../../test/fixtures/format-1/run", import.meta.url));

async function exported(options = {}) {
  const out = join(scratchFolder(), "new", "model");
  await exportModel({ model, out, ...options });
  return out;
}

it("keeps float32 weights as they are, and leaves the run behind", async () => {
  const out = await exported({ precision: "float32" });
  expect(readdirSync(out).sort()).toEqual(["config.json", "model.safetensors", "subwords.spm"]);
  expect(weightsOf(out).equals(weightsOf(model))).toBe(true);
});

it("rounds matrices to int8 by default, each row on its own scale, and keeps vectors whole", async () => {
  const [before, after] = [await openModel(model), await openModel(await exported())];
  expect(after).toMatchObject({ precision: "int8", config: before.config, languages: before.languages });
  const rounded = await parametersOf(after);
  for (const [name, { shape, numbers }] of Object.entries(await parametersOf(before))) {
    const columns = shape[1] ?? numbers.length;
    for (let first = 0; first < numbers.length; first += columns) {
      const row = numbers.slice(first, first + columns);
      const errors = row.map((x, i) => Math.abs(x - rounded[name].numbers[first + i]));
      const halfStep = shape.length === 2 ? Math.max(...row.map(Math.abs)) / 253.9 : 0;
      expect(Math.max(...errors), name).toBeLessThanOrEqual(halfStep);
    }
  }
});

it("translates from int8 as from float32, and exports int8 again unchanged", async () => {
  const out = await exported();
  const texts = [];
  for (const folder of [model, out]) {
    const translator = await Translator.load(folder, { threads: 1 });
    texts.push((await translator.translate("Do we work behind the house?").finally(() => translator.dispose())).text);
  }
  expect(texts[1]).toBe(texts[0]);
  expect(contentsOf(await exported({ model: out }))).toEqual(contentsOf(out));
});

it("fills an empty folder, but never one that holds something", async () => {
  const out = join(scratchFolder(), "out");
  mkdirSync(out);
  await exportModel({ model, out: `${out}/` });
  const before = contentsOf(out);
  expect(await refusal(exportModel({ model, out, precision: "float32" }))).toMatch(/already holds/);
  expect(contentsOf(out)).toEqual(before);
  writeFileSync(`${out}.txt`, "mine");
  expect(await refusal(exportModel({ model, out: `${out}.txt` }))).toMatch(/is not a folder/);
});

it("keeps the very folder it is given, in spite of what the Finder or a killed export left there", async () => {
  const out = scratchFolder();
  writeFileSync(join(out, ".DS_Store"), "");
  mkdirSync(join(out, ".unfinished"));
  writeFileSync(join(out, ".unfinished", "vocab.json"), "{");
  const { ino } = statSync(out);
  await exportModel({ model, out });
  expect(statSync(out).ino).toBe(ino);
  expect(readdirSync(out).sort()).toEqual([
    ".DS_Store",
    ".unfinished",
    "config.json",
    "model.safetensors",
    "subwords.spm",
  ]);
});

it("leaves nothing behind when the model turns out to be damaged", async () => {
  const [damaged, parent] = [await exported(), scratchFolder()];
  changeFile(join(damaged, "model.safetensors"), flipLastBit);
  for (const out of [join(parent, "out"), parent]) {
    expect(await refusal(exportModel({ model: damaged, out }))).toMatch(/checksum/);
    expect(readdirSync(parent)).toEqual([]);
  }
});

it("stops when it is aborted", async () => {
  const [out, controller] = [join(scratchFolder(), "out"), new AbortController()];
  const exporting = exportModel({ model, out, signal: controller.signal });
  setImmediate(() => setImmediate(() => controller.abort()));
  await expect(exporting).rejects.toMatchObject({ name: "AbortError" });
  expect(existsSync(out)).toBe(false);
});

it("refuses an unknown precision", async () => {
  expect(await refusal(exported({ precision: "int4" }))).toMatch(/"precision" must be "int8" or "float32"/);
});
