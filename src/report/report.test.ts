import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { scratchFolder } from "../../test/support/folders.ts";
import { randomExamples, TOY, toyLearner } from "../../test/support/models.ts";
import { reportDataOf } from "../../test/support/reports.ts";
import { RunReport } from "./report.ts";
import { chooseExamples } from "./samples.ts";

const letter = (token: number) => String.fromCharCode(96 + token);
const letters = { endToken: 0, bannedTokens: [], piece: letter, decode: (tokens) => tokens.map(letter).join("") };

function toyReport() {
  const [folder, notices] = [scratchFolder(), [] as string[]];
  writeFileSync(join(folder, "log.jsonl"), "");
  const run = {
    ...{ folder, model: toyLearner().model, subwords: { source: letters, target: letters }, settings: TOY },
    ...{ examples: randomExamples(1, 2), samplesFrom: "validation", notify: (notice) => notices.push(notice) },
  };
  return { report: new RunReport(run), folder, notices, model: run.model };
}

afterEach(() => vi.restoreAllMocks());

test("a sample has a map for every layer and head, as large as its labels, with rows that sum to 1", async () => {
  const { report, folder } = toyReport();
  await report.finish({ loss: 2, bleu: 30 });
  const { status, samples } = reportDataOf(folder);
  expect(status).toEqual({ state: "finished", validation: { loss: 2, bleu: 30 } });
  expect(samples).toHaveLength(2);
  for (const { source, output, attention } of samples) {
    const { sourcePieces, outputPieces, encoder, decoder, cross } = attention;
    expect(sourcePieces.join("")).toBe(`${source}\``);
    expect(outputPieces.join("").replace(/`$/, "")).toBe(output);
    const [n, m] = [sourcePieces.length, outputPieces.length];
    for (const [maps, layers, queries, keys] of [
      [encoder, 2, n, n],
      [decoder, 3, m, m],
      [cross, 3, m, n],
    ]) {
      expect(maps.map((heads) => heads.length)).toEqual(Array(layers).fill(TOY.heads));
      for (const bytes of maps.flat().map((map) => Buffer.from(map, "base64"))) {
        expect(bytes).toHaveLength(queries * keys);
        expect(Math.abs(bytes.subarray(-keys).reduce((sum, byte) => sum + byte, 0) - 255)).toBeLessThanOrEqual(
          keys / 2,
        );
      }
    }
  }
});

test("reports take under 1% of the time, however often they are asked for", async () => {
  let now = 0;
  vi.spyOn(performance, "now").mockImplementation(() => now);
  const { report, folder, model } = toyReport();
  let written = 0;
  // Each report reads the name of the device once, and here that takes a second.
  vi.spyOn(model.backend, "description", "get").mockImplementation(() => {
    written++;
    now += 1000;
    return "slow";
  });
  await report.update();
  expect(existsSync(join(folder, "report.html"))).toBe(false);
  for (; now < 600_000; now += 500) await report.update();
  expect(written).toBeGreaterThan(2);
  expect(1000 * written).toBeLessThan(0.01 * now);
  expect(reportDataOf(folder).status.state).toBe("training");
  await report.stop();
  expect(reportDataOf(folder)).toMatchObject({ status: { state: "stopped" }, samples: [{}, {}] });
});

test("a report that cannot be written is mentioned once, and tried again", async () => {
  const { report, folder, notices } = toyReport();
  mkdirSync(join(folder, "report.html/inner"), { recursive: true });
  await report.stop();
  await report.finish(undefined);
  expect(notices).toEqual([expect.stringContaining("report.html could not be written")]);
  rmSync(join(folder, "report.html"), { recursive: true });
  await report.finish(undefined);
  expect(reportDataOf(folder).status.state).toBe("finished");
});

test("samples are distinct sentences of middling length that fit the model", () => {
  const examples = [3, 14, 14, 60, 12, 30].map((length) => ({
    source: new Int32Array(length),
    target: Int32Array.of(0),
  }));
  expect(chooseExamples(examples, 48).map(({ source }) => source.length)).toEqual([14, 12, 3, 30]);
  expect(chooseExamples([], 48)).toEqual([]);
});
