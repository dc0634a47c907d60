import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/support/folders.ts";
import { AWKWARD_PAIRS, reportDataOf, reportOf } from "../../test/support/reports.ts";
import { PAIRS, stepsOf, trainSmall } from "../../test/support/runs.ts";

test("a run leaves a report when it is stopped and when it ends, with its text as it was", async () => {
  const out = scratchFolder();
  const controller = new AbortController();
  const onProgress = ({ step }) => step === 25 && controller.abort();
  await expect(trainSmall(out, { valid: AWKWARD_PAIRS, onProgress, signal: controller.signal })).rejects.toThrow(
    "aborted",
  );
  expect(reportDataOf(out)).toMatchObject({ status: { state: "stopped" }, curves: { validation: [{ step: 20 }] } });

  const { validation } = await trainSmall(out, { valid: AWKWARD_PAIRS });
  const { status, curves, samples, samplesFrom } = reportDataOf(out);
  expect([status, samplesFrom]).toEqual([{ state: "finished", validation }, "validation"]);
  expect(curves.training.map(({ loss }) => loss)).toEqual(stepsOf(out).map(({ loss }) => expect.closeTo(loss, 2)));
  expect(samples.map(({ source, reference }) => [source, reference]).sort()).toEqual(AWKWARD_PAIRS.toSorted());
  expect(reportOf(out).match(/<\/script|<!--/gi)).toEqual(["</script", "</script"]);
});

test("it names the corpus's files, without their folders", async () => {
  const [out, corpus] = [scratchFolder(), join(scratchFolder(), "everyday.tsv")];
  writeFileSync(corpus, PAIRS.map((pair) => `${pair.join("\t")}\n`).join(""));
  await trainSmall(out, { corpus, steps: 2, valid: AWKWARD_PAIRS });
  expect(reportDataOf(out)).toMatchObject({
    corpus: { files: ["everyday.tsv"], pairs: new Set(PAIRS.map(String)).size },
    validationText: { files: [], pairs: 3, isHeldOut: false },
  });
});

test("with no validation the samples are training pairs", async () => {
  const out = scratchFolder();
  await trainSmall(out, { steps: 2, validation: false });
  const { samples, samplesFrom } = reportDataOf(out);
  expect([samples.length, samplesFrom]).toEqual([6, "training"]);
  for (const { source, reference } of samples) expect(PAIRS).toContainEqual([source, reference]);
});

test("a run ends well though its report cannot be written", async () => {
  const out = scratchFolder();
  const onProgress = () => mkdirSync(join(out, "report.html/inner"), { recursive: true });
  expect(await trainSmall(out, { steps: 2, onProgress })).toMatchObject({
    steps: 2,
    notices: expect.stringContaining("The report was not written"),
  });
});
