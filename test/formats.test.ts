/** Runs saved in each format version. They are never made again: users' folders are not either. */
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { Translator, train } from "../src/index.ts";
import { scratchFolder } from "./support/folders.ts";
import { stepsOf } from "./support/runs.ts";

describe.each(["format-1"])("a run saved in %s", (name) => {
  const fixture = fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
  const recorded = JSON.parse(readFileSync(join(fixture, "recorded.json"), "utf8"));

  it("translates as it did", async () => {
    const translator = await Translator.load(join(fixture, "run"), { threads: 1 });
    const sources = recorded.translations.map(({ source }) => source);
    expect(await translator.translate(sources, { split: false }).finally(() => translator.dispose())).toMatchObject(
      recorded.translations.map(({ text, score }) => ({ text, score: expect.closeTo(score, 3) })),
    );
  });

  it("resumes as it did", async () => {
    const out = scratchFolder();
    cpSync(join(fixture, "run"), out, { recursive: true });
    const steps = recorded.nextSteps.at(-1).step;
    await train({ corpus: join(fixture, "generated.tsv"), out, steps, threads: 1 });
    expect(stepsOf(out)).toMatchObject(
      recorded.nextSteps.map(({ step, loss }) => ({ step, loss: expect.closeTo(loss, 3) })),
    );
  });
});
