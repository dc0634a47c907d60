import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/support/folders.ts";
import { CurveReader } from "./curves.ts";

const stepLine = (step: number, loss: number | null = step) =>
  `${JSON.stringify({ step, loss, learningRate: 0.5, targetTokens: 100 * step, seconds: step / 4 })}\n`;
const validationLine = (step: number) => `${JSON.stringify({ step, validation: { loss: 1, bleu: step } })}\n`;

test("a long log is thinned to even runs of steps, however it is read", async () => {
  const log = join(scratchFolder(), "log.jsonl");
  const text = Array.from({ length: 5003 }, (_, i) => stepLine(i + 1) + validationLine(i + 1)).join("");
  const follower = new CurveReader(log);
  for (let at = 0; at < text.length; at += 100_001) {
    appendFileSync(log, text.slice(at, at + 100_001)); // these end within a line
    await follower.read();
  }
  const curves = await follower.read();
  expect(curves).toEqual(await new CurveReader(log).read());
  expect(curves).toMatchObject({ targetTokens: 500_300, seconds: 5003 / 4 });
  expect(curves.training).toHaveLength(Math.ceil(5003 / 16));
  expect(curves.training[1]).toEqual({ step: 32, loss: (17 + 32) / 2, learningRate: 0.5, tokensPerSecond: 400 });
  expect(curves.training.at(-1)?.step).toBe(5003);
  expect(curves.validation.length).toBeLessThanOrEqual(600);
  expect(curves.validation.at(-1)).toEqual({ step: 5003, loss: 1, bleu: 5003 });
});

test("a loss that is not finite leaves a gap, and a damaged line is passed over", async () => {
  const log = join(scratchFolder(), "log.jsonl");
  appendFileSync(log, `${stepLine(1)}${stepLine(2, null)}{"step":3,"lo\0\0\nnull\n${stepLine(4)}`);
  const { training } = await new CurveReader(log).read();
  expect(training.map(({ loss }) => loss)).toEqual([1, null, 4]);
});
