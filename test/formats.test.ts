/** Runs saved in each format version. They are never made again: users' folders are not either. */
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { ablate, Translator, train } from "../src/index.ts";
import { scratchFolder } from "./support/folders.ts";
import { numbersOf, stepsOf } from "./support/runs.ts";

const fixture = (path: string): string => fileURLToPath(new URL(`fixtures/${path}`, import.meta.url));
const recordedIn = (name: string) => JSON.parse(readFileSync(fixture(`${name}/recorded.json`), "utf8"));

function copyOf(path: string): string {
  const folder = scratchFolder();
  cpSync(fixture(path), folder, { recursive: true });
  return folder;
}

async function expectTranslations(model: string, recorded, device = "auto", digits = 3): Promise<void> {
  const translator = await Translator.load(fixture(model), { device, threads: 1 });
  const sources = recorded.map(({ source }) => source);
  expect(await translator.translate(sources, { split: false }).finally(() => translator.dispose())).toMatchObject(
    recorded.map(({ text, score }) => ({ text, score: expect.closeTo(score, digits) })),
  );
}

describe("a finished run saved in format 1", () => {
  const recorded = recordedIn("format-1");

  it("translates as it did", () => expectTranslations("format-1/run", recorded.translations));

  it("resumes as it did", async () => {
    const out = copyOf("format-1/run");
    const steps = recorded.nextSteps.at(-1).step;
    await train({ corpus: fixture("format-1/generated.tsv"), out, steps, threads: 1 });
    expect(stepsOf(out)).toMatchObject(
      recorded.nextSteps.map(({ step, loss }) => ({ step, loss: expect.closeTo(loss, 3) })),
    );
  });
});

/**
 * The release made these from generated text, and stopped each run part of the way. `ends` and recorded.json hold what
 * it reached when it resumed them, with AVX2. Only the reports were deleted. WebAssembly rounds as another CPU might.
 */
describe.each(["auto", "wasm"])("what release 0.1.0 stored, on the device %s", (device) => {
  const recorded = recordedIn("release-0.1");
  const [generated, words] = ["generated.tsv", "words.tsv"].map((name) => fixture(`release-0.1/${name}`));
  const common = { pair: "en-de", device, threads: 1 };

  it("an int8 export translates as it did", () => expectTranslations("release-0.1/int8", recorded.int8, device, 1));

  it.each([
    ["run", "with dropout and both extras", { corpus: generated }],
    ["tuning", "of a Marian model with a language tag", { corpus: words, valid: words }],
  ])("an unfinished %s %s reaches the release's weights", async (name, _, text) => {
    const out = copyOf(`release-0.1/${name}`);
    const { validation, ...totals } = recorded[name];
    expect(await train({ ...common, ...text, out })).toMatchObject({
      ...totals,
      validation: { loss: expect.closeTo(validation.loss, 3) },
    });
    const expected = Array.from(numbersOf(fixture(`release-0.1/ends/${name}`)), (weight) => expect.closeTo(weight, 4));
    expect([...numbersOf(out)]).toEqual(expected);
  });

  it("an unfinished ablation goes on to the release's table", async () => {
    const out = copyOf("release-0.1/ablation");
    const asked = JSON.parse(readFileSync(join(out, "ablation.json"), "utf8")).rows.base;
    const notices: string[] = [];
    const onNotice = (notice: string) => notices.push(notice);
    const { rows } = await ablate({ ...asked, ...common, corpus: generated, rows: ["C6"], out, onNotice });
    expect(notices).toContain("Resuming after step 3.");
    expect(rows).toMatchObject(
      recorded.ablation.map(({ name, change, perplexity, parameters }) => ({
        ...{ name, change },
        runs: [{ parameters, perplexity: expect.closeTo(perplexity, 1) }],
      })),
    );
  });
});
